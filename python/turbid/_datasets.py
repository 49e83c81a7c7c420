"""The arrays of a TurbidResult as xarray's datasets. The library fills NumPy's memory, which outlives it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from ctypes import c_size_t
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._library import c, call, decode, encode, numbered

if TYPE_CHECKING:
    import xarray

# These count from 0, and may be too long to ask for each coordinate.
_COUNTED_AXES = ("element", "record")
_WHOLE_AXES = ("m", "n")
_WHOLE_COLUMNS = ("source", "point")
_PAIR_AXES = ("channel", "detector")
_MOST_AT_ONCE = 1 << 22

Opener = Callable[[], AbstractContextManager[int]]


class Axis(NamedTuple):
    name: str
    size: int
    is_swept: bool


def swept_keys(result: int) -> list[tuple[str, int]]:
    """Each with the number of its axis."""
    keys: list[tuple[str, int]] = []
    axis = c_size_t()
    while (key := c.turbid_sweep_key(result, len(keys), axis)) is not None:
        keys.append((decode(key), axis.value))
    return keys


def axes_of(result: int, name: str) -> list[Axis]:
    found = []
    size = c_size_t()
    for index in itertools.count():
        axis = c.turbid_tally_axis(result, encode(name), index, size)
        if axis is None:
            break
        found.append((decode(axis), size.value))
    swept = 0 if "/records/" in name else len({axis for _, axis in swept_keys(result)})
    own = [axis for axis, _ in found[swept:]]
    return [
        Axis(_apart_from(own, axis) if index < swept else axis, bins, index < swept)
        for index, (axis, bins) in enumerate(found)
    ]


def units_of(result: int, name: str) -> str:
    return decode(c.turbid_tally_units(result, encode(name)))


def read_edges(result: int, name: str, index: int, bins: int) -> NDArray[np.float64]:
    tally = encode(name)
    return np.array([c.turbid_tally_edge(result, tally, index, place) for place in range(bins + 1)])


def read_tally(result: int, name: str, use: Opener) -> xarray.Dataset:
    """`use` gives the result again, for a sensitivity that is too large to read at once."""
    import xarray

    axes = axes_of(result, name)
    parts = [(c.turbid_tally_read, ("mean", "stderr"), units_of(result, name))]
    if c.turbid_tally_has_phase(result, encode(name)):
        parts.append((c.turbid_tally_read_phase, ("phase", "phase_stderr"), "deg"))
    is_lazy = math.prod(axis.size for axis in axes) > _MOST_AT_ONCE and any(axis.name in _PAIR_AXES for axis in axes)

    def read(function: Callable[..., Any]) -> list[Any]:
        if not is_lazy:
            return _read(function, result, name, axes)
        from ._lazy import lazy_arrays

        return lazy_arrays(use, function, name, tuple(axis.size for axis in axes))

    variables = {
        variable: ([axis.name for axis in axes], values, {"units": units, "long_name": _long_name(name, variable)})
        for function, pair, units in parts
        for variable, values in zip(pair, read(function))
    }
    return xarray.Dataset(variables, _coordinates(result, name, axes))


def read_records(result: int, name: str) -> xarray.Dataset:
    """`name` is DETECTOR/records."""
    import xarray

    variables, coordinates = {}, {}
    for column in numbered(c.turbid_records_name, result):
        group, _, variable = column.rpartition("/")
        if group != name:
            continue
        axes = axes_of(result, column)
        values = _read(c.turbid_tally_read, result, column, axes)[0]
        values = values.astype(np.int64) if variable in _WHOLE_COLUMNS else values
        variables[variable] = ([axis.name for axis in axes], values, {"units": units_of(result, column)})
        coordinates.update(_coordinates(result, column, axes))
    numbers = np.empty(len(variables["weight"][1]), np.uint64)
    call(c.turbid_records_photons, result, encode(name.partition("/")[0]), 0, numbers.size, numbers.ctypes.data)
    return xarray.Dataset(variables, {**coordinates, "number": ("record", numbers)})


def _long_name(name: str, variable: str) -> str:
    """The label of a plot."""
    return name if variable == "mean" else f"{name}, {variable}"


def _apart_from(taken: list[str], key: str) -> str:
    """As in the result's file."""
    return f"sweep.{key}" if key in (*taken, "phase", "phase_stderr") else key


def _read(function: Callable[..., Any], result: int, name: str, axes: list[Axis]) -> list[NDArray[Any]]:
    values, errors = pair = [np.empty([axis.size for axis in axes]) for _ in range(2)]
    call(function, result, encode(name), 0, values.size, values.ctypes.data, errors.ctypes.data)
    return pair


def _coordinates(result: int, name: str, axes: list[Axis]) -> dict[str, Any]:
    coordinates: dict[str, Any] = {}
    for index, axis in enumerate(axes):
        if not axis.is_swept:
            coordinates.update(_own_coordinates(result, encode(name), index, axis))
    own = list(coordinates)
    for key, (key_name, index) in enumerate(swept_keys(result) if axes and axes[0].is_swept else []):
        values = list(numbered(c.turbid_sweep_value, result, key))
        coordinate = _apart_from(own, key_name)
        units = decode(c.turbid_tally_axis_units(result, encode(name), index)) if coordinate == axes[index].name else ""
        coordinates[coordinate] = (axes[index].name, _as_numbers(values), {"units": units} if units else {})
    return coordinates


def _own_coordinates(result: int, tally: bytes, index: int, axis: Axis) -> dict[str, Any]:
    if axis.name in _COUNTED_AXES:
        return {axis.name: np.arange(axis.size)}
    centres = np.array([c.turbid_tally_centre(result, tally, index, place) for place in range(axis.size)])
    names = list(numbered(c.turbid_tally_label, result, tally, index))
    if axis.name == "medium":
        return {axis.name: names, "label": (axis.name, centres.astype(np.int64))}
    if names or axis.name in _WHOLE_AXES:
        return {axis.name: names or centres.astype(np.int64)}
    return {axis.name: (axis.name, centres, {"units": decode(c.turbid_tally_axis_units(result, tally, index))})}


def _as_numbers(values: list[str]) -> list[Any]:
    """Values that are not all numbers stay as their YAML. Whole ones stay exact, as seeds must."""
    try:
        numbers = [int(value) if value.isdigit() else float(value) for value in values]
    except ValueError:
        return values
    return numbers if all(map(math.isfinite, numbers)) else values
