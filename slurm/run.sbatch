#!/bin/bash
# A run that saves before the time limit and requeues itself until it is done. See docs/slurm.md.
#   sbatch [SBATCH OPTION]... run.sbatch SCENE OUTPUT [RUN OPTION]...
# One task a node is the default. With --ntasks-per-node, a range of nodes may get only its least.
#SBATCH --job-name=turbid
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
# Otherwise srun inherits sbatch's --export=NONE, and the ranks lack this script's environment.
export SLURM_EXPORT_ENV=ALL

stop() {
    echo "run.sbatch: $2" >&2
    exit "$1"
}

[ $# -ge 2 ] || stop 2 "usage: sbatch run.sbatch SCENE OUTPUT [RUN OPTION]..."
scene=$1 output=$2
shift 2
for option; do
    [[ $option != --fo* ]] || stop 2 "--force would run a finished job again after a requeue; remove $output instead"
done
turbid=${TURBID:-turbid}
read -ra launcher <<<"${TURBID_LAUNCHER:-srun --mpi=pmix --cpu-bind=none --kill-on-bad-exit}"
job=$SLURM_JOB_ID

if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    # One task has the array's own number, which alone would requeue them all.
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    piece=$SLURM_ARRAY_TASK_ID pieces=${TURBID_PIECES:?submit arrays with array.sh}
    size=$((${TURBID_PHOTONS:?} / pieces)) larger=$((TURBID_PHOTONS % pieces))
    set -- "$@" --photons $((size + (piece < larger))) \
        --first-photon $((piece * size + (piece < larger ? piece : larger)))
    output=$output.pieces/$piece.h5
fi
checkpoint=$output.checkpoint

# A busy controller fails now and then.
retry() { "$@" || { sleep 1 && "$@"; } || { sleep 5 && "$@"; }; }

# Variables such as SQUEUE_STATES would hide this job. With SLURM_CLUSTERS, a heading comes first.
unset "${!SQUEUE_@}"
end=$(SLURM_TIME_FORMAT=%s retry squeue --noheader --jobs "$job" --format %e) || end=${SLURM_JOB_END_TIME:-unknown}
end=${end##*$'\n'}
# Slurm's --signal is not used: it comes up to a minute early, and is lost if no step is running yet.
if [[ $end =~ ^[0-9]+$ ]]; then
    seconds=$((end - $(date +%s) - ${TURBID_MARGIN:-120}))
    set -- --max-time $((seconds > 1 ? seconds : 1)) "$@"
elif [ "$end" = unknown ]; then
    echo "run.sbatch: warning: squeue failed; if the job meets its time limit, submit it again" >&2
fi

# Prints how many photons the checkpoint holds if its run is unfinished, and otherwise 0.
unfinished_photons() {
    local summary status=0
    summary=$("$turbid" info --json -- "$checkpoint" 2>/dev/null) || status=$?
    if [[ $status = 75 && $summary =~ \"photons\":\ ([0-9]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

before=$(unfinished_photons)
status=0
"$turbid" supervise "${launcher[@]}" "$turbid" run --output "$output" --checkpoint "$checkpoint" "$@" -- "$scene" ||
    status=$?
[[ $status != 0 && $status != 2 ]] || exit "$status"

# Only progress earns another turn, so that a lasting fault cannot loop. After a node's failure it is Slurm that
# requeues the job.
after=$(unfinished_photons)
[ "$after" -gt "$before" ] || stop "$status" "no new photons were saved in $checkpoint, so the job ends"
echo "run.sbatch: $after photons are saved; requeueing job $job" >&2
retry scontrol requeue "$job"
