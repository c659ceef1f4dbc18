# lw_glsl: shaderc and SPIRV-Tools. Debian 12's shared shaderc has undefined symbols, so the archives are used.
add_library(lw_glsl INTERFACE)
target_link_libraries(lw_glsl INTERFACE shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent
                                        OGLCompiler SPIRV SPIRV-Tools-opt SPIRV-Tools stdc++ m Threads::Threads)
