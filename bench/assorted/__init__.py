"""Further kernels of everyday kinds, each in GLSL and in C."""
