"""Holds the result of store_test.c's scene against docs/results.md, and prints its stored scene."""
import json

import h5py
import numpy as np

with open("summary.json") as stream:
    summary = json.load(stream)
result = h5py.File("scene.h5")

assert result.attrs["format_version"] == 2
assert json.loads(result.attrs["summary"]) == summary
balance = summary.pop("balance")
for key, value in summary.items():
    assert result.attrs[key] == (value.encode() if isinstance(value, str) else value), key
for part, value in balance.items():
    stored = {key: dataset[()] for key, dataset in result["balance"][part].items()}
    assert {key: None if np.isnan(number) else number for key, number in stored.items()} == value
assert abs(sum(value["mean"] for value in balance.values()) - 1) < 1e-5

tallies = result["tallies"]
for name, units, axes in [
    ("map", "1/mm^2", {"x": (-2, 2, 40), "y": (-2, 1, 60)}),
    ("shells", "1/mm^2", {"radius": (0, 3, 12)}),
    ("all", "mm", {}),
]:
    for array in tallies[name]["mean"], tallies[name]["stderr"]:
        assert array.dtype == np.float64 and array.attrs["units"] == units
        assert array.shape == tuple(bins for _, _, bins in axes.values())
        for dimension, (axis, (low, high, bins)) in zip(array.dims, axes.items()):
            edges = np.linspace(low, high, bins + 1)
            assert array.fletcher32 and dimension[axis].attrs["units"] == "mm"
            assert np.allclose(dimension[axis], (edges[:-1] + edges[1:]) / 2)
            assert np.allclose(tallies[name][axis + "_edges"], edges)

image = tallies["map"]
assert image["mean"].compression == "gzip"
# The beam enters at x = -1.94, y = 0.5.
assert np.unravel_index(np.argmax(image["mean"]), (40, 60)) in [(x, y) for x in range(3) for y in (49, 50)]
absorbed = np.sum(image["mean"]) * 0.1 * 0.05 + image["outside_mean"][()]
assert abs(absorbed - balance["absorbed"]["mean"]) < 4 * balance["absorbed"]["stderr"]

exact = result["exact"]
assert exact["ranges"][:].tolist() == [(5, 70, 1070)] and exact.attrs["items"] == 1000
(block,) = (entry for entry in exact["blocks"] if entry["name"] == b"balance")
low, high, _ = exact["sums"][int(block["first"]) + 1].tolist()
assert abs(((high << 64) + low) * block["quantum"] / 1000 - balance["absorbed"]["mean"]) < 1e-15

print(result["scene"].asstr()[0])
