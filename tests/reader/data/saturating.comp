#version 460
// C = A B + C with saturation, once on signed and once on unsigned integers. Built by build.sh.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint8_t a[256], b[256]; uint signed_sums[256], unsigned_sums[256]; };

#define ACCUMULATE(FACTOR, SUM, sums) {                                                                 \
    coopmat<FACTOR, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> x;                                         \
    coopmat<FACTOR, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> y;                                         \
    coopmat<SUM, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> z;                                  \
    coopMatLoad(x, a, 0, 16, gl_CooperativeMatrixLayoutRowMajor);                                       \
    coopMatLoad(y, b, 0, 16, gl_CooperativeMatrixLayoutRowMajor);                                       \
    coopMatLoad(z, sums, 0, 16, gl_CooperativeMatrixLayoutRowMajor);                                    \
    z = coopMatMulAdd(x, y, z, gl_MatrixOperandsSaturatingAccumulation);                                \
    coopMatStore(z, sums, 0, 16, gl_CooperativeMatrixLayoutRowMajor);                                   \
}

void main()
{
    ACCUMULATE(int8_t, int, signed_sums)
    ACCUMULATE(uint8_t, uint, unsigned_sums)
}
