#!/bin/bash
# Runs the scripts of slurm/ on a two-node Slurm, which lives and dies in namespaces of its own.
#   run.sh TURBID [CASE]...
set -euo pipefail
PATH=$PATH:/usr/sbin

fail() {
    echo "test-slurm: $1" >&2
    exit 1
}

if [ $$ != 1 ]; then
    [ "$(id -u)" = 0 ] || fail "this needs root"
    hash slurmctld slurmd sbatch ip || fail "install slurmctld, slurmd, slurm-client and iproute2"
    # Each node hides /tmp, where the source may be.
    work=$(mktemp -d /var/tmp/turbid-slurm.XXXXXX) source=$(realpath "$(dirname "$0")/../..")
    cp "$1" "$work/turbid"
    cp -r "$source/slurm" "$work"
    cp "$source/test/scenes/matched.yaml" "$work/scene.yaml"
    env -C "$work" unshare --net --mount --uts --pid --mount-proc --kill-child \
        "$source/test/slurm/run.sh" "${@:2}" || fail "the logs are in $work"
    rm -r "$work"
    exit
fi

# shellcheck source=test/slurm/cluster.sh
. "$(dirname "$0")/cluster.sh"
export TURBID=$PWD/turbid OMP_NUM_THREADS=1

field() { grep -oE "\"$1\": \"?[^\",]*" | sed -nE '1s/.*: "?//p'; }
summary() { "$TURBID" info --json "$1" 2>/dev/null | field "$2"; }
has_saved() { [[ $(summary "$1.checkpoint" photons) =~ ^[1-9] ]]; }
job_has() { [[ $(scontrol --oneliner show job "$1") =~ $2 ]] || fail "job $1 does not have $2"; }

expect_recovered() {
    [ "$(summary "$1" digest)" = "$clean" ] || fail "$1 does not have the clean run's digest"
    # A surviving rank 0 may finish the run before Slurm notices a dead node.
    (($(summary "$1" photons_resumed) + $(summary "$1" ranks_lost) > 0)) || fail "$1 was never interrupted"
}

# The margin leaves 2 s of each minute.
run_in_turns() {
    job=$(TURBID_MARGIN=58 sbatch --parsable --nodes=2 --time=1 slurm/run.sbatch scene.yaml "$1" -n "$photons")
    await "job $job" queue_is_empty
    job_has "$job" "JobState=COMPLETED .* Restarts=[1-9]"
    expect_recovered "$1"
}
# Each of these variables would hide the job from its own squeue.
time_limit() {
    local -x SQUEUE_STATES=PENDING SQUEUE_PARTITION=other SQUEUE_NAMES=other SQUEUE_FORMAT2=name
    run_in_turns "time limit.h5"
}
# This launcher exits 0 whatever its ranks do.
silent_launcher() {
    TURBID_LAUNCHER="mpirun --allow-run-as-root --enable-recovery --map-by ppr:1:node --bind-to none" \
        run_in_turns silent.h5
}

# Puts before the jobs' squeue one that fails its first so many calls.
break_squeue() {
    mkdir -p broken
    : >broken/calls
    cat >broken/squeue <<END
#!/bin/bash
echo >>$PWD/broken/calls
[ "\$(wc -l <$PWD/broken/calls)" -gt $1 ] && exec $(command -v squeue) "\$@"
END
    chmod +x broken/squeue
}
failed_squeue() {
    break_squeue 1
    job=$(PATH=$PWD/broken:$PATH TURBID_MARGIN=57 sbatch --parsable --time=1 \
        slurm/run.sbatch scene.yaml once.h5 -n 1e12)
    await "a requeue" grep -qs requeueing "slurm-$job.out"
    scancel "$job"
    break_squeue 1000
    job=$(PATH=$PWD/broken:$PATH sbatch --parsable --time=5 slurm/run.sbatch scene.yaml always.h5 -n 1e4)
    await "job $job" queue_is_empty
    job_has "$job" JobState=COMPLETED
}

whole_nodes() {
    unset OMP_NUM_THREADS
    job=$(SBATCH_EXPORT=NONE slurm/submit.sh --parsable --nodes=2 slurm/run.sbatch scene.yaml whole.h5 -n 1e4)
    await "job $job" queue_is_empty
    job_has "$job" "JobState=COMPLETED .* MinMemoryNode=0 "
    [ "$(summary whole.h5 ranks) $(summary whole.h5 threads)" = "2 $(nproc)" ] ||
        fail "a rank lacks some of its node's cores"
    export OMP_NUM_THREADS=1
}

# The job stays on its nodes, and supervise starts srun again.
lost_rank() {
    job=$(sbatch --parsable --nodes=2 slurm/run.sbatch scene.yaml rank.h5 -n "$photons" --checkpoint-every 0.3)
    await "a checkpoint" has_saved rank.h5
    kill_rank
    await "job $job" queue_is_empty
    job_has "$job" "JobState=COMPLETED .* Restarts=0 "
    expect_recovered rank.h5
}

cancel() {
    job=$(sbatch --parsable --nodes=2 slurm/run.sbatch scene.yaml cancel.h5 -n 1e12 --checkpoint-every 0.3)
    await "a checkpoint" has_saved cancel.h5
    scancel "$job"
    await "job $job" queue_is_empty
    job_has "$job" "JobState=CANCELLED .* Restarts=0 "
    [ -z "$(ranks)" ] || fail "ranks outlived their job"
}

# lose NODE PATTERN, which the ended job must match.
lose() {
    job=$(sbatch --parsable --nodes=1-2 slurm/run.sbatch scene.yaml "$1.h5" -n "$photons" --checkpoint-every 0.3)
    await "a checkpoint" has_saved "$1.h5"
    job_has "$job" "JobState=RUNNING .* NumNodes=2 "
    kill_node "$1"
    await "job $job" queue_is_empty
    job_has "$job" "JobState=COMPLETED .* $2"
    expect_recovered "$1.h5"
    start_node "$1"
    await "$1" node_is_idle "$1"
}
# Rank 0 goes on alone, unless Slurm notices first.
lost_node() { lose node2 ""; }
lost_first_node() { lose node1 "Restarts=[1-9].* NumNodes=1 "; } # it has the job script and rank 0

# The pieces are of unequal sizes, and requeue themselves. They inherit no environment.
array() {
    SBATCH_EXPORT=NONE TURBID_MARGIN=58 SBATCH_TIMELIMIT=1 slurm/array.sh scene.yaml array.h5 "$photons" 2 >/dev/null
    await "the array" queue_is_empty
    expect_recovered array.h5
}

scaling() {
    job=$(sbatch --parsable --nodes=2 slurm/scaling.sbatch scene.yaml scaling.csv 1e4)
    await "job $job" queue_is_empty
    job_has "$job" JobState=COMPLETED
    one=$("$TURBID" run scene.yaml -n 1e4 -o one.h5 --json | field digest)
    two=$("$TURBID" run scene.yaml -n 2e4 -o two.h5 --json | field digest)
    printf '%s\n' scaling,ranks,photons,digest "strong,1,10000,$one" "weak,1,10000,$one" \
        "strong,2,10000,$one" "weak,2,20000,$two" | diff - <(cut -d, -f1,2,4,8 scaling.csv)
}

bad_input() {
    job=$(sbatch --parsable slurm/run.sbatch scene.yaml bad.h5 --set media.milk.g=2)
    await "job $job" queue_is_empty
    job_has "$job" "JobState=FAILED .* Restarts=0 .* ExitCode=2:0"
}

# An odd count of photons that takes one core about 8 s.
speed=$("$TURBID" run scene.yaml -n 1e6 -o speed.h5 --json --quiet | field photons_per_second)
photons=$(LC_ALL=C printf '%.0f' "$speed")
photons=$((8 * photons + 1))
clean=$("$TURBID" run scene.yaml -n "$photons" -o clean.h5 --threads 2 --json --quiet | field digest)

start_cluster "$(dirname "$0")/slurm.conf"
[ $# -gt 0 ] || set -- scaling bad_input whole_nodes failed_squeue time_limit silent_launcher array cancel lost_rank \
    lost_node lost_first_node
for case in "$@"; do
    "$case"
    echo "$case: passed"
done
