cmake_minimum_required(VERSION 4.4)
project(Lanewise VERSION 0.1.0 DESCRIPTION "Runs SPIR-V compute shaders on the CPU's SIMD lanes" LANGUAGES C CXX)

option(LANEWISE_BUILD_CLI "Build the lanewise program" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_BUILD_DRIVER "Build the Vulkan driver" ON)
option(LANEWISE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Make warnings errors" ${PROJECT_IS_TOP_LEVEL})
set(LANEWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/llvm.cmake)
include(cmake/flags.cmake)
include(frontend/spirv/grammar.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LW_FFI REQUIRED IMPORTED_TARGET libffi)

foreach(layer frontend codegen runtime)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c ${layer}/*.h)
  add_library(lw_${layer} OBJECT ${sources})
  set_target_properties(lw_${layer} PROPERTIES LINKER_LANGUAGE C)
  list(APPEND objects $<TARGET_OBJECTS:lw_${layer}>)
endforeach()
target_link_libraries(lw_codegen PRIVATE lw_llvm)
target_link_libraries(lw_runtime PRIVATE PkgConfig::LW_FFI)
target_compile_definitions(lw_runtime PRIVATE LW_VERSION="${PROJECT_VERSION}")
set(libraries lw_llvm PkgConfig::LW_FFI Threads::Threads m)

add_library(lanewise SHARED ${objects})
add_library(Lanewise::lanewise ALIAS lanewise)
target_link_libraries(lanewise PRIVATE ${libraries})
target_include_directories(lanewise PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Hosts often hold another LLVM, so ours and its C++ library stay hidden.
target_link_options(lanewise PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL,-Bsymbolic)
set_target_properties(lanewise PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The same code with its inner functions in reach, for tests.
add_library(lw_internals STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(lw_internals PUBLIC ${libraries} stdc++)
set_target_properties(lw_internals PROPERTIES LINKER_LANGUAGE C)

if(LANEWISE_BUILD_CLI OR LANEWISE_BUILD_TESTS)
  include(cmake/glsl.cmake)
  list(APPEND parts cli)
endif()
if(LANEWISE_BUILD_DRIVER OR LANEWISE_BUILD_TESTS)
  list(APPEND parts vulkan)
endif()
if(LANEWISE_BUILD_TESTS)
  enable_testing()
  list(APPEND parts examples bench tests)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()

if(LANEWISE_INSTALL)
  include(cmake/install.cmake)
endif()
