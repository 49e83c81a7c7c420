"""Turns round the order of the blocks, and of a sweep's parts, in the result that is named."""
import sys

import h5py
import numpy as np

with h5py.File(sys.argv[1], "r+") as result:
    exact = result["exact"]
    blocks = exact["blocks"][:]
    sizes = [int(np.prod(entry["shape"][: entry["rank"]])) for entry in blocks]
    order = np.concatenate([int(first) + np.arange(size) for first, size in zip(blocks["first"], sizes)][::-1])
    blocks = blocks[::-1].copy()
    blocks["first"] = np.cumsum([0] + sizes[:0:-1])
    exact["blocks"][:] = blocks
    if "points" in exact:
        parts, rows = exact["points"].shape
        part = np.concatenate([row * len(order) + order for row in range(rows)] + [[rows * len(order)]])
        order = np.concatenate([index * len(part) + part for index in reversed(range(parts))])
        exact["points"][:] = exact["points"][:][::-1]
        exact["quanta"][:] = exact["quanta"][:][:, ::-1]
    exact["sums"][:] = exact["sums"][:][order]
