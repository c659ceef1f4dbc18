# A libFuzzer program for each NAME_fuzzer.c, for search.sh. They link only in the build that ./dev fuzz
# makes, and are declared in every build so that the linter knows their flags.
add_executable(write_seeds EXCLUDE_FROM_ALL write_seeds.c)
target_link_libraries(write_seeds PRIVATE lw_cli)
add_custom_target(fuzzers DEPENDS write_seeds)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE lw_cli)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()

target_sources(module_fuzzer PRIVATE mutate_module.c)
target_sources(kernel_fuzzer PRIVATE mutate_module.c)
target_link_options(script_fuzzer PRIVATE LINKER:--wrap=cli_shader_compile)

# Tracing comparisons would take a quarter of the time, and mutate_module.c makes no use of it.
if(LANEWISE_SANITIZE MATCHES fuzzer)
  target_compile_options(lw_frontend PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(lw_codegen PRIVATE -fno-sanitize-coverage=trace-cmp)
endif()
