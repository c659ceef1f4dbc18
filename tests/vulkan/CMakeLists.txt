lw_add_check_suite(vulkan vulkan ${CMAKE_DL_LIBS} Threads::Threads)
add_dependencies(test_vulkan vulkan_lanewise)
lw_add_test(vulkan.guest bash ${CMAKE_CURRENT_SOURCE_DIR}/guest_test.sh)
