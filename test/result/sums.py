"""Computes the means in the results that are named from /exact alone, as docs/results.md says."""
import sys

import h5py
import numpy as np


def block(exact, name, point):
    """Its sums over all photons, in its own units, and the count of those."""
    blocks = exact["blocks"][:]
    sizes = [int(np.prod(entry["shape"][: entry["rank"]])) for entry in blocks]
    index = list(blocks["name"]).index(name.encode())
    entry, start, photons = blocks[index], 0, exact.attrs["items"]
    quantum = entry["quantum"]
    if "points" in exact:
        (part,), (row,) = np.nonzero(exact["points"][:] == point)
        length = exact["points"].shape[1] * sum(sizes) + 1
        start = part * length + row * sum(sizes)
        photons, quantum = exact["sums"][(part + 1) * length - 1]["low"], exact["quanta"][point, index]
    start += int(entry["first"])
    sums = exact["sums"][start : start + sizes[index]]
    counts = [float((int(high) << 64) + int(low)) for low, high, _ in sums]
    return quantum * np.reshape(counts, entry["shape"][: entry["rank"]]), photons


def check(result, group, point, points, value):
    stored = np.reshape(result[group][()], (points, -1))[point]
    assert np.allclose(np.ravel(value), stored, rtol=1e-12, atol=0), (result.filename, group, value, stored)


for path in sys.argv[1:]:
    result = h5py.File(path)
    exact = result["exact"]
    points = exact["quanta"].shape[0] if "quanta" in exact else 1
    for point in range(points):
        sums, photons = block(exact, "balance", point)
        check(result, "balance/absorbed/mean", point, points, sums[1] / photons)
        for name in result.get("regions", []):
            sums, _ = block(exact, f"regions/{name}", point)
            assert np.any(sums > 0)
            check(result, f"regions/{name}/mean", point, points, sums * len(sums) / photons)
        for name in result.get("detectors", []):
            sums, _ = block(exact, f"detectors/{name}/power", point)
            check(result, f"detectors/{name}/mean", point, points, sums * len(sums) / photons)
        if "tallies/F" in result and "volume" in result:
            sums, _ = block(exact, "tallies/F", point)
            check(result, "tallies/F/mean", point, points, sums[:-1, :-1, :-1] / photons)
