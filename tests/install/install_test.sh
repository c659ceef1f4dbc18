#!/bin/bash
# Installs the build, moves the installation, and uses each part of it as a new user would.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND"' ERR

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$LANEWISE_BUILD" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv "$work/first" "$prefix"
cp -r tests/install/data "$work/user"
checkout=$PWD
cd "$work/user"

libraries=$(dirname "$(find "$prefix" -name liblanewise.so)")
needed=$(ldd "$prefix/bin/lanewise" "$libraries"/*.so)
if grep -E "LLVM|not found|$checkout" <<<"$needed" || grep -rlF "$checkout" "$libraries"/{cmake,pkgconfig} "$prefix/share/vulkan"; then
    echo "the installation needs the above"
    exit 1
fi
[[ -f $prefix/share/man/man1/lanewise.1 && -f $prefix/share/doc/Lanewise/LICENSE ]]
# Only the header's functions are exported.
diff <(nm -D --defined-only "$libraries/liblanewise.so" | cut -d ' ' -f 3 | sort) \
    <(grep -oP '^LW_API .*?\Klw_\w+(?=\()' "$prefix/include/lanewise.h" | sort)

"$prefix/bin/lanewise" run squares.comp --groups 4 --buffer 0=u32x4 --save 0=squares.bin
[[ $(od -An -tu4 squares.bin | xargs) == "0 1 4 9" ]]

glslangValidator -V --quiet squares.comp -o squares.spv
read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs lanewise)
cc -std=c11 -Wall -Wpedantic -Werror user.c "${flags[@]}" -o user
[[ $(LD_LIBRARY_PATH=$libraries ./user <squares.spv) == "0 1 4 9" ]]
c++ -fsyntax-only -Wall -Wpedantic -Werror -x c++ "$prefix/include/lanewise.h"

cmake -G Ninja -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null
[[ $(build/user <squares.spv) == "0 1 4 9" ]]

summary=$(VK_DRIVER_FILES=$prefix/share/vulkan/icd.d/lanewise_icd.json vulkaninfo --summary 2>/dev/null)
grep -q "deviceName.*Lanewise" <<<"$summary"
