#!/bin/bash
# Submits a run as an array of one-node jobs, and a job that merges their pieces. See docs/slurm.md.
set -euo pipefail

if [[ $# -lt 4 || ! $4 =~ ^[1-9][0-9]{0,6}$ ]]; then
    echo "usage: $0 SCENE OUTPUT PHOTONS PIECES [RUN OPTION]..." >&2
    exit 2
fi
scene=$1 output=$2 here=$(dirname "$0")
# turbid reads a count such as 2.5e9 exactly, and refuses a bad scene before anything is queued.
TURBID_PHOTONS=$("${TURBID:-turbid}" check --photons "$3" -- "$scene" | sed -n 's/^photons: //p')
if [[ ! $TURBID_PHOTONS =~ ^[0-9]+$ ]]; then
    echo "$0: $scene holds several runs; give it one" >&2
    exit 2
fi
export TURBID_PHOTONS TURBID_PIECES=$4
shift 4
if [ "$TURBID_PIECES" -gt "$TURBID_PHOTONS" ]; then
    echo "$0: $TURBID_PHOTONS photons are too few for $TURBID_PIECES pieces" >&2
    exit 2
fi
if [ -e "$output" ]; then
    echo "$0: $output exists; choose another name" >&2
    exit 2
fi

mkdir -p -- "$output.pieces"
array=$("$here/submit.sh" --parsable --nodes=1 --array="0-$((TURBID_PIECES - 1))" \
    "$here/run.sbatch" "$scene" "$output" "$@")
# --parsable may add ";CLUSTER".
"$here/submit.sh" --dependency="afterok:${array%%;*}" "$here/merge.sbatch" "$output" "$TURBID_PIECES"
