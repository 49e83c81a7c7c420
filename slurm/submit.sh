#!/bin/bash
# sbatch, but the job gets turbid's path and the TURBID_* variables even where SBATCH_EXPORT keeps the others back.
#   submit.sh [SBATCH OPTION]... SCRIPT [ARGUMENT]...
set -euo pipefail

if ! TURBID=$(command -v "${TURBID:-turbid}"); then
    echo "$0: cannot find turbid; put it on the PATH, or set TURBID" >&2
    exit 2
fi
[[ $TURBID = /* ]] || TURBID=$PWD/$TURBID
export TURBID
exports=${SBATCH_EXPORT:-ALL}
[ "${exports^^}" != ALL ] || exec sbatch "$@"
[[ ! ${exports^^} =~ ^(NONE|NIL)$ ]] || exports=
for name in "${!TURBID@}"; do exports+=${exports:+,}$name; done
exec sbatch --export="$exports" "$@"
