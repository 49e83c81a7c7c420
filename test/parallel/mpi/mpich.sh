#!/bin/sh
# Usage: mpich.sh PROGRAM_WITH_OPEN_MPI PROGRAM_WITH_MPICH MPIEXEC
# Under MPICH's launcher the second must give the first one's digest. Each must refuse the other's launcher.
set -eu

open_mpi=$(realpath "$1") mpich=$(realpath "$2") mpiexec=$3
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp test/scenes/matched.yaml "$folder/scene.yaml"
cd "$folder"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1

fail() {
    cat log >&2
    echo "test-mpich: $1" >&2
    exit 1
}

# expect STATUSES COMMAND...
expect() {
    wanted=$1 status=0
    shift
    timeout -k 5 120 "$@" >log 2>&1 </dev/null || status=$?
    echo $status | grep -qxE "$wanted" || fail "$* exited with $status, not $wanted"
}

field() { "$open_mpi" info --json "$1" | grep -oE "\"$2\": \"?[^\",]*" | sed -nE '1s/.*: "?//p'; }

# agrees RESULT RANKS
agrees() {
    [ "$(field "$1" digest)" = "$(field alone.h5 digest)" ] || fail "$1 has another digest"
    [ "$(field "$1" ranks)" = "$2" ] || fail "$1 was not run by $2 ranks"
}

refuses() {
    words=$1
    shift
    expect 2 "$@" run scene.yaml -o refused.h5
    grep -q "$words" log || fail "$* did not name the cause"
    if [ -e refused.h5 ] || [ -e refused.h5.checkpoint ]; then fail "$* wrote output"; fi
}

ldd "$mpich" >log
grep -q libmpich log || fail "$mpich does not link to MPICH"

expect 0 "$open_mpi" run scene.yaml -n 20000 -o alone.h5
for scoring in histogram events; do
    expect 0 "$mpiexec" -n 3 "$mpich" run scene.yaml -n 20000 --scoring $scoring -o $scoring.h5
    agrees $scoring.h5 3
done

# The run grows until it is stopped part of the way, however fast the machine. Other ranks then resume it.
for scoring in histogram events; do
    set -- run scene.yaml --scoring $scoring -o resumed-$scoring.h5
    photons=200000
    until [ "$(field resumed-$scoring.h5.checkpoint photons 2>/dev/null)" -gt 0 ] 2>/dev/null; do
        photons=$((photons * 2))
        [ $photons -lt 100000000 ] || fail "no run was stopped"
        rm -rf resumed-$scoring.h5*
        expect '0|75' "$mpiexec" -n 2 "$mpich" "$@" -n $photons --max-time 0.4
    done
    expect 0 "$mpiexec" -n 3 "$mpich" "$@" -n $photons
    [ "$(field resumed-$scoring.h5 photons_resumed)" -gt 0 ] || fail "nothing was resumed"
    expect 0 "$open_mpi" run scene.yaml -n $photons -o alone.h5 --force
    agrees resumed-$scoring.h5 3
done

refuses "built with Open MPI" "$mpiexec" -n 3 "$open_mpi"
refuses "built with MPICH" mpirun --oversubscribe -np 3 "$mpich"
echo "$mpich: the same digests under $mpiexec, and each MPI refuses the other's launcher"
