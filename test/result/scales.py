"""Holds results against what xarray needs: a scale in the same group on every axis, and names as text."""
import sys

import h5py


def check(name: str, array: h5py.HLObject) -> None:
    if not isinstance(array, h5py.Dataset) or name.startswith(("exact/", "sweep/", "volume/cuts/")):
        return
    assert array.dtype.kind != "S" or array.size == 1, name
    if h5py.h5ds.is_scale(array.id):
        return
    for size, dimension in zip(array.shape, array.dims):
        assert len(dimension) == 1, name
        assert dimension[0].shape == (size,) and dimension[0].parent == array.parent, name


for path in sys.argv[1:]:
    with h5py.File(path) as result:
        result.visititems(check)

with h5py.File("vessel.h5") as result:
    for axis in "xyz":
        assert (result["volume"][axis][:] == result["tallies/fluence"][axis][:]).all()
    records = result["detectors/left/records"]
    assert list(records["position"].dims[1][0].asstr()) == ["x", "y", "z"]
    assert sorted(records["paths"].dims[1][0].asstr()) == ["blood", "dermis", "epidermis"]
