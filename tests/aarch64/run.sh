#!/bin/bash
# Builds Lanewise for AArch64 against Debian 12's arm64 packages, and runs tests under qemu-user.
# usage: run.sh FOLDER "PACKAGE..." [CTEST OPTION]...
set -euo pipefail
cd "$(dirname "$0")/../.."

mkdir -p "$1"
folder=$(realpath "$1")
root=$folder/root
if [[ ! -d $root ]]; then
    rm -rf "$root.new"
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$2 libstdc++-12-dev" bookworm "$root.new"
    # Absolute links would lead out of the folder.
    find "$root.new" -lname '/*' -printf '%p\0%l\0' | while IFS= read -rd '' link && IFS= read -rd '' target; do
        ln -sfn "$root$target" "$link"
    done
    mv "$root.new" "$root"
fi
shift 2

cat >"$folder/llvm-config" <<TEXT
#!/bin/sh
[ "\$1" = --bindir ] && exec llvm-config-22 --bindir
exec qemu-aarch64 -L "$root" "$root/usr/lib/llvm-22/bin/llvm-config" "\$@"
TEXT
chmod +x "$folder/llvm-config"

export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig
cmake -G Ninja --log-level=WARNING -B "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_SYSROOT="$root" -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DLLVM_CONFIG="$folder/llvm-config" \
    -DCMAKE_{C,CXX}_COMPILER_TARGET=aarch64-linux-gnu -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
    -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;$root"
cmake --build "$folder" -j "$(nproc)"
(($#)) || set -- -R '\.(tuned|plain)$'
ctest --test-dir "$folder" -j "$(nproc)" --output-on-failure --no-tests=error "$@"
