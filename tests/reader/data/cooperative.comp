#version 460
// D = 2 (A B + C) + 1, with B by columns and rows that are longer than the matrices.
// Built by build.sh, as cooperative_NAME.spv for each pair of types.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 16;
layout(constant_id = 2) const uint N = 16;
layout(constant_id = 3) const uint K = 16;
const uint STRIDE = 40, SIZE = 32 * STRIDE;

layout(binding = 0) buffer Data { int a[SIZE], b[SIZE], c[SIZE]; };
shared FACTOR left[SIZE], right[SIZE];
shared SUM sums[SIZE];

void main()
{
    for (uint i = gl_LocalInvocationIndex; i < SIZE; i += gl_WorkGroupSize.x) {
        left[i] = FACTOR(a[i]);
        right[i] = FACTOR(b[i]);
        sums[i] = SUM(c[i]);
    }
    barrier();

    coopmat<FACTOR, gl_ScopeSubgroup, M, K, gl_MatrixUseA> x;
    coopmat<FACTOR, gl_ScopeSubgroup, K, N, gl_MatrixUseB> y;
    coopmat<SUM, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator> z;
    coopMatLoad(x, left, 0, STRIDE, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(y, right, 0, STRIDE, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatLoad(z, sums, 0, STRIDE, gl_CooperativeMatrixLayoutRowMajor);
    z = coopMatMulAdd(x, y, z) * SUM(2);
    for (int i = 0; i < z.length(); i++)
        z[i] += SUM(1);
    coopMatStore(coopmat<int, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(z), c, 0, STRIDE,
                 gl_CooperativeMatrixLayoutRowMajor);
}
