"""Kernels that the compiler was not tuned on, each in GLSL and in C."""
