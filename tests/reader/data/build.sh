#!/bin/bash
# Rebuilds the binaries here. It needs glslang 16 and SPIRV-Tools 2026 or later on the PATH.
set -euo pipefail
cd "$(dirname "$0")"

cooperative() {
    glslang --quiet -g0 --target-env vulkan1.3 -DFACTOR="$2" -DSUM="$3" cooperative.comp -o "cooperative_$1.spv"
}

cooperative f16 float16_t float16_t
cooperative f16_f32 float16_t float
cooperative f32 float float
cooperative i8 int8_t int
glslang --quiet -g0 --target-env vulkan1.3 abort.comp -o abort.spv
glslang --quiet -g0 --target-env vulkan1.3 saturating.comp -o saturating.spv
spirv-as --target-env vulkan1.3 newer.spvasm -o newer.spv
spirv-as --target-env vulkan1.3 untyped_matrix.spvasm -o untyped_matrix.spv
for module in *.spv; do
    spirv-val --target-env vulkan1.3 "$module"
done
