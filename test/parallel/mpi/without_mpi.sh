#!/bin/sh
# Usage: without_mpi.sh PROGRAM_WITH_MPI PROGRAM_WITHOUT
# The second must not link to MPI, must give the first one's digest, and must refuse to be one of two ranks.
set -eu

with=$1 without=$2
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

fail() {
    echo "$without $1" >&2
    exit 1
}

digest_by() {
    "$1" run examples/milk.yaml -n 2000 -o "$folder/alone.h5" --force --quiet --json | grep -o '"digest": *"[0-9a-f]*"'
}

if ldd "$without" | grep -q libmpi; then fail "links to MPI"; fi

expected=$(digest_by "$with")
found=$(digest_by "$without")
[ "$found" = "$expected" ] || fail "gives $found, not $expected"

status=0
OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout -k 5 120 mpirun --oversubscribe -np 2 \
    "$without" run examples/milk.yaml -n 2000 -o "$folder/ranks.h5" 2>"$folder/log" || status=$?
if [ $status -ne 2 ] || [ -e "$folder/ranks.h5" ] || ! grep -q 'built without MPI' "$folder/log"; then
    cat "$folder/log" >&2
    fail "did not refuse two ranks (exit status $status)"
fi
echo "$without: $found alone, and refuses two ranks"
