"""Holds the exports of mesh_results_test.c against their result."""

from xml.etree import ElementTree

import h5py
import numpy as np


def read_vtu(path):
    with open(path, "rb") as file:
        head, data = file.read().split(b'<AppendedData encoding="raw">\n_', 1)
    arrays = {}
    for array in ElementTree.fromstring(head + b"</VTKFile>").iter("DataArray"):
        start = int(array.get("offset")) + 8
        size = int(np.frombuffer(data[start - 8 : start], "uint64")[0])
        arrays[array.get("Name")] = np.frombuffer(data[start : start + size], array.get("type").lower())
    return arrays


result = h5py.File("out.h5")
nodes, elements, labels = (result["mesh"][name][:] for name in ("nodes", "elements", "labels"))
for name, scales in dict(nodes="node component", elements="element corner", labels="element").items():
    assert [axis[0].name for axis in result["mesh"][name].dims] == [f"/mesh/{s}" for s in scales.split()]
corners = nodes[elements]
volumes = np.linalg.det(corners[:, 1:] - corners[:, :1]) / 6
assert volumes[labels > 0].min() > 0
elements[volumes < 0] = elements[volumes < 0][:, [0, 1, 3, 2]]

mesh = read_vtu("T.vtu")
np.testing.assert_equal(mesh["points"], nodes.ravel())
np.testing.assert_equal(mesh["connectivity"], elements.ravel())
np.testing.assert_equal(mesh["offsets"], 4 + 4 * np.arange(len(elements)))
np.testing.assert_equal(mesh["types"], 10)
np.testing.assert_equal(mesh["label"], labels)
for part in ("mean", "stderr"):
    for gate, time in enumerate(("0.0025", "0.0075")):
        np.testing.assert_equal(mesh[f"{part} time={time}"], 2 * result["tallies/T"][part][gate])

grid = read_vtu("grid.vtu")
boxes = grid["points"].reshape(-1, 3)[grid["connectivity"].reshape(-1, 8)]
square = [[0, 0], [1, 0], [1, 1], [0, 1]]
lowest = np.array(list(np.ndindex(4, 4, 4)))
np.testing.assert_equal(2 * boxes, lowest[:, None] + [[*xy, z] for z in (0, 1) for xy in square])
np.testing.assert_equal(grid["mean"], result["tallies/grid/mean"][:].ravel())

table = np.loadtxt("A.csv", delimiter=",", skiprows=1, usecols=range(7))
expected = [result["tallies/A/element"], corners.mean(1), abs(volumes), labels, result["tallies/A/mean"]]
np.testing.assert_allclose(table, np.column_stack(expected), rtol=1e-12)
