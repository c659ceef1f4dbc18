#!/bin/bash
# Runs the fuzzers of a build, from seeds that the project's own tests give. The corpus grows from run to run.
# usage: search.sh FOLDER [RUNS] [NAME [LIBFUZZER OPTION]...]
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=$1
runs=${2:-1000000}
names=${3:-npy cache recording script module kernel}
shift $(($# < 3 ? $# : 3))
corpus=$folder/corpus
export LANEWISE_CACHE=off
# LLVM allocates so often that recording each stack is costly. Replaying an input shows them.
export ASAN_OPTIONS=malloc_context_size=0

if [[ ! -d $corpus ]]; then
    seeds=$folder/seeds
    mkdir -p "$seeds"/{npy,cache,recording,script,module}
    mapfile -t scripts < <(find tests -name '*.amber' | sort)
    "$folder/write_seeds" "$seeds/module" "$seeds/cache" "${scripts[@]}"
    find tests -name '*.spv' -exec cp -t "$seeds/module" --backup=numbered {} +
    cp -r "$seeds/module" "$seeds/kernel"
    cp -t "$seeds/script" --backup=numbered "${scripts[@]}"
    /usr/bin/python3 -B tests/fuzz/write_arrays.py "$seeds/npy" "$seeds/recording"
    mv "$seeds" "$corpus"
fi

for name in $names; do
    echo "== $name"
    "$folder/${name}_fuzzer" "$corpus/$name" -runs="$runs" -seed=1 -timeout=60 -max_len=8192 -verbosity=0 \
        -entropic_scale_per_exec_time=1 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$folder/$name-" "$@"
done
