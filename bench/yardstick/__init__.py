"""Sixteen ordinary kernels, each in GLSL and in C."""
