"""A meshio mesh, given as a `file`, as the arrays that the library takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

# Where meshio puts the regions of Gmsh, Medit, TetGen and turbid's own .vtu files.
_LABEL_NAMES = ("gmsh:physical", "medit:ref", "tetgen:ref", "label", "labels")


def expand(entries: Mapping[Any, Any], keys: tuple[object, ...]) -> Iterator[tuple[Any, Any]]:
    """The entries of a dict that lies at `keys`, with arrays in place of a mesh. Its own keys may be dotted."""
    replaced = set()
    for key, value in entries.items():
        if not (hasattr(value, "points") and hasattr(value, "cells_dict")):
            continue
        name = ".".join(map(str, (*keys, key)))
        prefix = str(key).removesuffix("file")
        replaced |= {key, prefix + "element_labels"}
        if name == "geometry.file":
            for part, array in _tetrahedra(value, entries.get(prefix + "element_labels"), name).items():
                yield prefix + part, array
        elif name.startswith("geometry.shapes.") and name.endswith(".file"):
            yield key, np.asarray(value.points)[_cells(value, "triangle", 2, name)]
        else:
            raise InputError(f"{name}: a meshio mesh can be the `file` of the geometry, or of a shape")
    yield from ((key, value) for key, value in entries.items() if key not in replaced)


def _cells(mesh: Any, kind: str, dimension: int, name: str) -> NDArray[Any]:
    """Cells of other dimensions, such as the faces that Gmsh adds, are left out."""
    kinds = {block.type for block in mesh.cells if block.dim == dimension}
    if kinds != {kind}:
        found = ", ".join(sorted({block.type for block in mesh.cells})) or "none"
        raise InputError(f"{name}: the mesh's {dimension}-D cells must all be of type {kind}, but it has: {found}")
    return np.asarray(mesh.get_cells_type(kind))


def _label_name(mesh: Any, name: str) -> str | None:
    """None for a mesh without regions."""
    data = {key: mesh.get_cell_data(key, "tetra") for key in mesh.cell_data}
    for key in _LABEL_NAMES:
        if key in data and data[key].any():  # Gmsh writes 0 where no group was defined
            return key
    whole = [key for key, values in data.items() if key not in _LABEL_NAMES and np.all(values % 1 == 0)]
    if len(whole) > 1:
        raise InputError(f"{name}: the labels could be any of {', '.join(whole)}; name one as `element_labels`")
    return whole[0] if whole else None


def _tetrahedra(mesh: Any, labels: Any, name: str) -> dict[str, Any]:
    parts = {"nodes": mesh.points, "elements": _cells(mesh, "tetra", 3, name), "first_node": 0}
    if labels is None:
        labels = _label_name(mesh, name)
    if isinstance(labels, str):
        if labels not in mesh.cell_data:
            known = ", ".join(mesh.cell_data) or "none"
            raise InputError(f"geometry.element_labels: the mesh has no cell data {labels!r}; it has: {known}")
        labels = mesh.get_cell_data(labels, "tetra")
    return parts if labels is None else {**parts, "element_labels": np.ravel(labels)}
