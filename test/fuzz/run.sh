#!/bin/sh
# Usage: run.sh TURBID BUILD SECONDS TARGET...
# Each target's corpus grows in BUILD/TARGET/corpus, and an input that fails is kept beside it.
set -eu

turbid=$1 build=$2 seconds=$3
shift 3

samples_of() {
    case $1 in
    scene) echo examples/*.yaml test/scenes/*.yaml test/fuzz/scenes/*.yaml ;;
    importance) echo test/scenes/windows.yaml test/scenes/turns.yaml test/fuzz/scenes/rings.yaml ;;
    grating) echo examples/gratings/*.yaml ;;
    mci) echo bench/mcml/*.mci ;;
    mcx) echo bench/mcx/*.json ;;
    sweep_csv) echo examples/*.csv ;;
    esac
}

# A list of edits is short, and each run of one is slow, so it starts at its full length.
length_of() {
    case $1 in
    result | shard | hdf5_volume | hdf5_mesh) echo -max_len=32 -len_control=0 ;;
    *) echo -max_len=4096 ;;
    esac
}

# Keys and words are taken from the readers, so that a new one is tried too.
{
    cat test/fuzz/syntax.dict
    sed -nE 's/.*KEY\([A-Za-z]+, ([a-z_0-9]+),.*/"\1"/p' src/config/*.c src/scene/*.c src/load/*.c src/rcwa/*.c src/geometry/*/*.c src/formats/*/*.c
    cat src/config/*.c src/scene/*.c src/load/*.c src/rcwa/*.c src/geometry/*/*.c src/formats/*/*.c | grep -oE '"[A-Za-z_][A-Za-z_0-9]*"'
} | sort -u >"$build/words.dict"

# The results to edit are kept, since a failing input means something only with them.
export TURBID_FUZZ_RESULTS="$build/results"
if [ ! -d "$TURBID_FUZZ_RESULTS" ]; then
    mkdir "$TURBID_FUZZ_RESULTS"
    cp test/fixtures/*.h5 "$TURBID_FUZZ_RESULTS"
    for scene in test/scenes/windows.yaml test/scenes/turns.yaml test/scenes/patterns.yaml test/fuzz/scenes/*.yaml; do
        "$turbid" run "$scene" --photons 200 --threads 1 --output "$TURBID_FUZZ_RESULTS/${scene##*/}.h5" >/dev/null
    done
fi

# Large allocations fail at once, which also tries the paths for a lack of memory.
export ASAN_OPTIONS="allocator_may_return_null=1:max_allocation_size_mb=24:quarantine_size_mb=64:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS=print_stacktrace=1

status=0
for target; do
    folder=$build/$target
    mkdir -p "$folder/corpus"
    for sample in $(samples_of "$target"); do
        # Volumes are shrunk to a size that the targets accept.
        sed -E 's/(([Ss]ize|Dim)"?: )\[[0-9]+, [0-9]+, [0-9]{2,}\]/\1[9, 9, 9]/' "$sample" >"$folder/corpus/${sample##*/}"
    done
    [ ! -d "test/fuzz/seeds/$target" ] || cp "test/fuzz/seeds/$target"/* "$folder/corpus"
    # shellcheck disable=SC2046
    if "$build/test/fuzz/targets/$target" -dict="$build/words.dict" -max_total_time="$seconds" -timeout=20 \
        -rss_limit_mb=1024 $(length_of "$target") -print_final_stats=1 -artifact_prefix="$folder/" \
        "$folder/corpus" >"$folder/log" 2>&1; then
        echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log") inputs passed"
    else
        echo "$target: failed; see $folder/log" >&2
        status=1
    fi
done
exit $status
