# The programs land in build/examples, and tests/cli/examples_test.py runs them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(OUTPUT scale.h DEPENDS scale.comp
  COMMAND glslangValidator --quiet -V --vn scale_spv ${CMAKE_CURRENT_SOURCE_DIR}/scale.comp -o scale.h)
add_custom_command(OUTPUT host_function.spv DEPENDS host_function.spvasm
  COMMAND spirv-as --target-env spv1.3 ${CMAKE_CURRENT_SOURCE_DIR}/host_function.spvasm -o host_function.spv)
add_custom_target(example_shaders DEPENDS scale.h host_function.spv)

foreach(name embed host_function fallback)
  add_executable(example_${name} ${name}.c)
  add_dependencies(example_${name} example_shaders)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
target_link_libraries(example_embed PRIVATE Lanewise::lanewise)
target_link_libraries(example_host_function PRIVATE Lanewise::lanewise m)
target_link_libraries(example_fallback PRIVATE vulkan)
