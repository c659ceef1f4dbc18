#!/bin/bash
# Installs llama.cpp, ffmpeg and wgpu, and checks their results on the driver.
#   usage: run.sh [llama] [wgpu] [ffmpeg]
# LANEWISE_CLIENTS names the folder for the programs and models (default: build/clients).
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export LANEWISE_BUILD=${LANEWISE_BUILD:-$here/../../build}
export LANEWISE_CLIENTS=${LANEWISE_CLIENTS:-$LANEWISE_BUILD/clients}
programs=$LANEWISE_CLIENTS/env

(($#)) || set -- wgpu ffmpeg llama
for client; do
    if [[ ! -f $here/check_$client.py ]]; then
        echo "usage: ./dev clients [llama] [wgpu] [ffmpeg]" >&2
        exit 2
    fi
done

if [[ ! -f $programs/installed ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "The clients come from conda-forge: install micromamba first." >&2
        exit 1
    fi
    micromamba create -q -y -p "$programs" -c conda-forge llama.cpp=9222 ffmpeg=9.0 python=3.12 pip
    # Debian 12's lavapipe gets most of ffmpeg's filters wrong, so it cannot be the measure.
    micromamba create -q -y -p "$LANEWISE_CLIENTS/lavapipe" -c conda-forge 'mesa-lavapipe>=26'
    "$programs/bin/pip" install -q 'wgpu==0.31.*' 'gguf==0.19.*' huggingface_hub safetensors numpy
    touch "$programs/installed"
fi

export PATH=$programs/bin:$PATH PYTHONDONTWRITEBYTECODE=1
export VK_DRIVER_FILES=${VK_DRIVER_FILES:-$LANEWISE_BUILD/lanewise_icd.json}
failed=0
for client; do
    python "$here/check_$client.py" || failed=1
done
exit $failed
