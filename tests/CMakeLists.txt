# Each folder here is a suite. One with a CMakeLists.txt of its own says how it runs. In the others:
#   *.c         make one Check program, build/test_FOLDER, if any is named *_test.c (see support/test.h)
#   *_test.py   and *_test.sh are each a test
#   *.amber     at any depth, but not under data/, run in every mode below
# The tests labelled `sanitize` run a second time, under sanitizers.
pkg_check_modules(LW_CHECK REQUIRED IMPORTED_TARGET check)
find_program(LANEWISE_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)

set(suites_of_internals ir codegen reader library debug pool)
set(lanewise ${CMAKE_CROSSCOMPILING_EMULATOR} ${PROJECT_BINARY_DIR}/lanewise)

# lw_add_test(NAME COMMAND...) runs in the project's root, apart from the user's cache folder.
# The command finds the build folder in LANEWISE_BUILD, and exits with 77 to say that it was skipped.
function(lw_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "LANEWISE_BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;PYTHONDONTWRITEBYTECODE=1")
endfunction()

string(REPLACE "," "+" sanitizers "${LANEWISE_SANITIZE}")
add_library(lw_test_support STATIC support/main.c support/shaders.c support/kernels.c)
target_link_libraries(lw_test_support PUBLIC PkgConfig::LW_CHECK lw_glsl)
target_compile_definitions(lw_test_support PUBLIC LW_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  LW_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                  TEST_SANITIZED=$<BOOL:${sanitizers}>
                                                  TEST_THREAD_SANITIZER=$<STREQUAL:${sanitizers},thread>)

function(lw_add_check_suite suite)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${suite}/*.c)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE lw_test_support ${ARGN})
  lw_add_test(${suite} test_${suite})
  set_tests_properties(${suite} PROPERTIES LABELS sanitize)
endfunction()

function(lw_add_amber_modes name)
  set(run ${lanewise} run ${ARGN})
  lw_add_test(${name}.tuned ${run})
  lw_add_test(${name}.plain ${run} --plain)
  set_tests_properties(${name}.tuned PROPERTIES LABELS sanitize)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    lw_add_test(${name}.v2.width4 ${CMAKE_COMMAND} -E env LANEWISE_CPU=x86-64-v2 ${run} --gang-width 4)
    lw_add_test(${name}.v3.width16 ${CMAKE_COMMAND} -E env LANEWISE_CPU=x86-64-v3 ${run} --gang-width 16)
  endif()
  lw_add_test(${name}.width64 ${run} --gang-width 64)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt support)
foreach(suite ${folders})
  file(GLOB own_rules CONFIGURE_DEPENDS ${suite}/CMakeLists.txt)
  if(own_rules)
    add_subdirectory(${suite})
    continue()
  endif()

  file(GLOB checks CONFIGURE_DEPENDS ${suite}/*_test.c)
  if(checks AND suite IN_LIST suites_of_internals)
    lw_add_check_suite(${suite} lw_internals)
  elseif(checks)
    lw_add_check_suite(${suite} lanewise)
  endif()

  file(GLOB scripts CONFIGURE_DEPENDS ${suite}/*_test.py ${suite}/*_test.sh)
  foreach(script ${scripts})
    string(REGEX REPLACE ".*/(.*)_test\\..*" "${suite}.\\1" name ${script})
    if(script MATCHES "py$")
      lw_add_test(${name} ${LANEWISE_PYTHON} ${script})
    else()
      lw_add_test(${name} bash ${script})
    endif()
  endforeach()

  file(GLOB_RECURSE ambers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${suite}/*.amber)
  list(FILTER ambers EXCLUDE REGEX "/data/")
  if(ambers)
    lw_add_amber_modes(${suite} ${ambers})
  endif()
endforeach()

lw_add_test(conformance bash tests/support/conformance.sh)
