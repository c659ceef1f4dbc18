# lw_llvm: LLVM's headers, and the static archives that compiling for this machine needs.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)

function(lw_ask_llvm result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer)
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

lw_ask_llvm(LLVM_VERSION --version)
if(LLVM_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Lanewise needs LLVM 22 or later, and ${LLVM_CONFIG} is ${LLVM_VERSION}.")
endif()
lw_ask_llvm(LLVM_INCLUDE_DIR --includedir)
lw_ask_llvm(LLVM_BIN_DIR --bindir)
lw_ask_llvm(LLVM_ARCHIVES --link-static --libfiles nativecodegen passes coroutines)

add_library(lw_llvm INTERFACE)
target_include_directories(lw_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_libraries(lw_llvm INTERFACE ${LLVM_ARCHIVES} z zstd)
