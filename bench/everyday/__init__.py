"""More kernels, in the styles that GPU programmers use, each in GLSL and in C."""
