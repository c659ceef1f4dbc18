file(GLOB parts CONFIGURE_DEPENDS *.c)
list(FILTER parts EXCLUDE REGEX "/(main|[a-z_]*_test)\\.c$")
add_library(lw_generator STATIC ${parts})
target_link_libraries(lw_generator PUBLIC lanewise lw_glsl)

add_executable(generate main.c)
target_link_libraries(generate PRIVATE lw_generator)

add_executable(test_generator generator_test.c)
target_link_libraries(test_generator PRIVATE lw_test_support lw_generator)
lw_add_test(generator test_generator)

lw_add_test(generator.command generate 1000 10 --runs 2)
set_tests_properties(generator.command PROPERTIES LABELS sanitize)
