#!/bin/sh
# A CI job for a machine with no GPU. It fails if the shader does something undefined, or if it no longer
# gives what a GPU gave. After changing the shader or its inputs, record it again where there is a GPU:
#
#     lanewise diff matmul.amber --record matmul.npz --device 0
set -eu
cd "$(dirname "$0")"
lanewise check matmul.amber
lanewise diff matmul.amber --against matmul.npz --rel 1e-5
