pkg_check_modules(LW_CLI_LIBRARIES REQUIRED IMPORTED_TARGET libpng libzip json-c)

# All but main, so that the fuzzers can link the readers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(lw_cli STATIC ${sources})
target_link_libraries(lw_cli PUBLIC lanewise lw_glsl PkgConfig::LW_CLI_LIBRARIES ${CMAKE_DL_LIBS})

file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
target_compile_definitions(lw_cli PRIVATE CLI_BIN_TO_DATA="${bin_to_data}")
target_compile_options(lw_cli PRIVATE -fopenmp-simd)

add_executable(lanewise_cli main.c)
target_link_libraries(lanewise_cli PRIVATE lw_cli)
set_target_properties(lanewise_cli PROPERTIES OUTPUT_NAME lanewise)

if(LANEWISE_INSTALL)
  install(TARGETS lanewise_cli)
  install(FILES lanewise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
