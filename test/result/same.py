"""Holds each array of numbers in the first result that is named against the second's."""
import sys

import h5py
import numpy as np

old, new = h5py.File(sys.argv[1]), h5py.File(sys.argv[2])


def compare(name, array):
    if name.endswith(("mean", "stderr", "phase", "packets", "reflected", "transmitted")) and isinstance(array, h5py.Dataset):
        assert np.allclose(array[()], new[name][()], rtol=1e-12, atol=0, equal_nan=True), name


old.visititems(compare)
assert new.attrs["format_version"] == 2
for name in "digest", "physics_version", "photons":
    assert old.attrs[name] == new.attrs[name], name
