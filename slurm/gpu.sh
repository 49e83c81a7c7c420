#!/bin/bash
# Submits run.sbatch to GPU nodes, with one rank for each GPU. See docs/gpu.md.
set -euo pipefail

if [[ $# -lt 4 || ! $3 =~ ^[1-9][0-9]*$ || ! $4 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SCENE OUTPUT NODES GPUS_PER_NODE [RUN OPTION]..." >&2
    exit 2
fi
# Every rank sees all of its node's GPUs, and takes the one with its own number on that node.
here=$(dirname "$0")
exec "$here/submit.sh" --nodes="$3" --ntasks-per-node="$4" --gpus-per-node="$4" "$here/run.sbatch" "$1" "$2" \
    --backend cuda "${@:5}"
