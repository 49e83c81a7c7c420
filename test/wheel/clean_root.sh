#!/bin/sh
# Usage: clean_root.sh PROGRAM WHEEL ROOT_ARCHIVE
# Installs the wheel in a Debian root that has only Python, where it must give PROGRAM's results. Needs root.
set -eu

program=$1 wheel=$2 archive=$3
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT

inside() {
    unshare --pid --fork --mount-proc --root "$root" --wd /trial /usr/bin/env -i PATH=/venv/bin:/usr/bin:/bin "$@"
}

tar -C "$root" -xf "$archive"
mkdir "$root/trial"
cp examples/milk.yaml examples/gratings/lines.yaml test/wheel/installed.py "$root/trial"
# The root starts with an empty environment, and OpenBLAS's kernels round differently from one another.
unset OPENBLAS_CORETYPE
"$program" run examples/milk.yaml -n 2000 -o "$root/trial/milk.h5" --quiet --json >"$root/trial/milk.json"
"$program" grating examples/gratings/lines.yaml -o "$root/trial/lines.h5" --quiet --json >"$root/trial/lines.json"

# Fetched from outside, so that the root needs no network.
version=$(inside python3 -c 'import platform; print(platform.python_version())')
pip download --quiet --only-binary :all: --python-version "$version" --dest "$root/wheels" "$wheel" h5py scipy
inside python3 -m venv /venv
inside pip install --quiet --no-compile --no-index --find-links /wheels turbid h5py scipy
inside python installed.py
