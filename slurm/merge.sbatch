#!/bin/bash
# The last step of array.sh.
#   sbatch merge.sbatch OUTPUT PIECES
#SBATCH --job-name=turbid-merge
#SBATCH --ntasks=1
#SBATCH --mem=0
#SBATCH --kill-on-invalid-dep=yes
set -eu

output=${1:?usage: sbatch merge.sbatch OUTPUT PIECES} count=${2:?the count of pieces is missing}
# Each is named, since a wildcard would pass over a missing piece.
pieces=()
for ((piece = 0; piece < count; piece++)); do pieces+=("$output.pieces/$piece.h5"); done
exec "${TURBID:-turbid}" merge --output "$output" -- "${pieces[@]}"
