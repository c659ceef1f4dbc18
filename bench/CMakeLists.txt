add_executable(vkrun vkrun.c)
target_link_libraries(vkrun PRIVATE vulkan)
