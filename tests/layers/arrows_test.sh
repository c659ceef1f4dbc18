#!/bin/bash
# Includes point one way: cli, vulkan, bench, examples -> the public header; runtime -> codegen -> frontend.
set -euo pipefail
cd "$(dirname "$0")/../.."

failed=0

# forbid FOLDER PATTERN: no file of the folder includes a path that starts with the pattern.
forbid() {
    [[ -d $1 ]] || return 0
    if grep -rnE --include='*.[ch]' "^\s*#\s*include\s*[\"<](\.\./)*($2)" "$1"; then
        echo "$1/ may not include the above" >&2
        failed=1
    fi
}

inner='frontend/|codegen/|runtime/|llvm'
forbid include "$inner|cli/|bench/|tests/|vulkan/"
forbid frontend 'codegen/|runtime/|cli/|bench/|tests/|llvm|vulkan/[^v]'
forbid codegen 'runtime/|cli/|bench/|tests/|vulkan/'
forbid runtime 'cli/|bench/|tests/|llvm|vulkan/'
forbid vulkan "$inner|cli/|bench/|tests/"
forbid cli "$inner|bench/|tests/"
forbid bench "$inner|cli/|tests/"
forbid examples "$inner|cli/|bench/|tests/"
exit $failed
