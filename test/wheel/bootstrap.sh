#!/bin/sh
# Usage: bootstrap.sh RELEASE ARCHIVE
# Archives the smallest Debian root that has Python and venv. Needs root and debootstrap.
set -eu

release=$1 archive=$2
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT

# What debootstrap mounts ends with the namespace.
unshare --mount debootstrap --variant=minbase --include=python3,python3-venv "$release" "$root" >"$archive.log" 2>&1 ||
    { tail "$archive.log" >&2 && exit 1; }
tar -C "$root" --exclude='*.deb' -cf "$archive.part" .
mv "$archive.part" "$archive"
