#!/bin/bash
# Strong and weak scaling on 1, 2, 4, ... and all of the job's tasks, as CSV. See docs/slurm.md.
#   sbatch --nodes=N scaling.sbatch SCENE CSV PHOTONS [RUN OPTION]...
#SBATCH --job-name=turbid-scaling
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-requeue
set -euo pipefail
# Otherwise srun inherits sbatch's --export=NONE, and the ranks lack this script's environment.
export SLURM_EXPORT_ENV=ALL

if [ $# -lt 3 ]; then
    echo "usage: sbatch scaling.sbatch SCENE CSV PHOTONS [RUN OPTION]..." >&2
    exit 2
fi
scene=$1 table=$2 turbid=${TURBID:-turbid}
photons=$("$turbid" check --photons "$3" -- "$scene" | sed -n 's/^photons: //p')
if [[ ! $photons =~ ^[0-9]+$ ]]; then
    echo "scaling.sbatch: $scene holds several runs; give it one" >&2
    exit 2
fi
options=("${@:4}")
per_node=${SLURM_NTASKS_PER_NODE:-1}
tasks=$((SLURM_JOB_NUM_NODES * per_node)) single=

set -o noclobber
echo "scaling,ranks,threads,photons,seconds,photons_per_second,efficiency,digest" >"$table"
scratch=$(mktemp -d -- "$table.XXXXXX")
trap 'rm -r -- "$scratch"' EXIT

# A scene's names may equal the summary's keys. All come after those keys, except a sweep's "point", so this
# drops that and takes the first match. Of a sweep it reads the last point.
field() {
    local line pattern="\"$1\": \"?([^\",]*)"
    line=$(LC_ALL=C sed -nE '$ { s/^\{ "point": \{("([^"\\]|\\.)*"|[^"}])*\}//; p; }' <<<"$summary")
    [[ $line =~ $pattern ]] && echo "${BASH_REMATCH[1]}"
}

# measure SCALING RANKS PHOTONS adds a row. The first call gives the speed of one rank.
measure() {
    summary=$(srun --mpi=pmix --cpu-bind=none --kill-on-bad-exit --ntasks="$2" \
        --nodes=$((($2 + per_node - 1) / per_node)) "$turbid" run "${options[@]}" \
        --photons "$3" --output "$scratch/$1-$2.h5" --json --quiet -- "$scene")
    rm -- "$scratch/$1-$2.h5"
    local speed efficiency
    speed=$(field photons_per_second)
    single=${single:-$speed}
    efficiency=$(LC_ALL=C awk -v speed="$speed" -v ranks="$2" -v single="$single" \
        'BEGIN { printf "%.3f", speed / (ranks * single) }')
    echo "$1,$(field ranks),$(field threads),$3,$(field seconds),$speed,$efficiency,$(field digest)" >>"$table"
}

for ((power = 1; power < 2 * tasks; power *= 2)); do
    ranks=$((power < tasks ? power : tasks))
    measure strong "$ranks" "$photons"
    measure weak "$ranks" $((photons * ranks))
done
