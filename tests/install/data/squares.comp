#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_WorkGroupID.x] = gl_WorkGroupID.x * gl_WorkGroupID.x; }
