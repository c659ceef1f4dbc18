#!/bin/bash
# Runs the Vulkan conformance suite's compute scripts, where a copy lies beside the checkout:
# those that its index marks as passing elsewhere, and that use no multisampled image.
set -euo pipefail

folder=../shared/cts-amber
if [[ ! -f $folder/INDEX.tsv ]]; then
    echo "skipped: there is no $folder"
    exit 77
fi

scripts=()
while IFS=$'\t' read -r path result _; do
    if [[ $result == pass ]] && ! grep -qw SAMPLES "$folder/$path"; then
        scripts+=("$folder/$path")
    fi
done <"$folder/INDEX.tsv"
exec "$LANEWISE_BUILD/lanewise" run "${scripts[@]}" "$@"
