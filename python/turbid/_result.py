"""A result: its summary, and its arrays by name."""

from __future__ import annotations

import html
import json
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_size_t
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _datasets, _worker
from ._errors import InputError
from ._input import PathLike, encode_path
from ._library import c, call, numbered, text_list

if TYPE_CHECKING:
    import xarray


class Mesh(NamedTuple):
    """The mesh through which a tally's axis `element` counts."""

    nodes: NDArray[np.float64]
    elements: NDArray[np.uint32]
    labels: NDArray[np.uint16]
    volumes: NDArray[np.float64]


class Handle:
    """Owns a TurbidResult, which only one thread may use at a time."""

    def __init__(self, pointer: int) -> None:
        self._pointer = pointer
        self._lock = threading.RLock()
        self._free = weakref.finalize(self, c.turbid_result_free, pointer)
        self._free.atexit = False  # type: ignore[misc]  # another thread may still be reading

    @contextmanager
    def use(self) -> Iterator[int]:
        with self._lock:
            if not self._free.alive:
                raise InputError("the result is closed")
            yield self._pointer

    def close(self) -> None:
        with self._lock:
            self._free()


class Result(Mapping[str, "xarray.Dataset"]):
    """What `run` and `open` give: datasets by name, each read when it is first asked for.

    A dataset has `mean` and `stderr`, and with frequencies `phase` and `phase_stderr`. A detector, a region or a
    part of the balance may be named alone: "fibre" is "fibre/power", and "absorbed" is "balance/absorbed".
    """

    summary: dict[str, Any]
    """What `--json` prints; for a sweep, of the run as a whole."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._datasets: dict[str, xarray.Dataset] = {}
        with handle.use() as result:
            self.summary = json.loads(c.turbid_result_summary(result))
            self._names = _list_names(result)
            if "totals/reflected" in self._names and not _datasets.swept_keys(result):
                self.summary |= self.points[0]  # a grating's efficiencies

    def __getitem__(self, name: str) -> xarray.Dataset:
        name = self._full_name(name)
        if name not in self._datasets:
            with self._handle.use() as result:
                if name.endswith("/records"):
                    self._datasets[name] = _datasets.read_records(result, name)
                else:
                    self._datasets[name] = _datasets.read_tally(result, name, self._handle.use)
        return self._datasets[name].copy()

    def __contains__(self, name: object) -> bool:
        return any(full in self._names for full in _full_names(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    # A Mapping would read and compare every array.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def points(self) -> list[dict[str, Any]]:
        """The summary of each point of a sweep or a grating, in C order."""
        return [json.loads(line) for line in self._report(_worker.Events(), "json").text.split("\n") if line]

    def edges(self, name: str, axis: str) -> NDArray[np.float64]:
        """The edges of a tally's bins along one axis; NaN along a list, such as of frequencies."""
        name = self._full_name(name)
        with self._handle.use() as result:
            for index, found in enumerate(_datasets.axes_of(result, name)):
                if found.name == axis:
                    return _datasets.read_edges(result, name, index, found.size)
        raise KeyError(f"{name} has no axis {axis!r}")

    def mesh(self, point: int = 0) -> Mesh:
        """The scene's mesh; in a sweep, that of one point, counted in C order."""
        nodes, elements = c_size_t(), c_size_t()
        with self._handle.use() as result:
            call(c.turbid_mesh_size, result, point, nodes, elements)
            count = elements.value
            mesh = Mesh(
                np.empty((nodes.value, 3)), np.empty((count, 4), np.uint32), np.empty(count, np.uint16), np.empty(count)
            )
            call(c.turbid_mesh_read, result, point, *(array.ctypes.data for array in mesh))
        return mesh

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes the file that `turbid run` would. An existing one is kept, unless `force` is true."""

        def write() -> None:
            with self._handle.use() as result:
                call(c.turbid_result_save, result, encode_path(path), force)

        _worker.finish(_worker.start(write), _worker.Events())

    def close(self) -> None:
        """Frees the sums or closes the file now. Datasets that were read stay valid, but for large sensitivities."""
        self._handle.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """As the bytes of its file, so that a pool of processes can return it."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result.h5")
            self.save(path)
            return _from_bytes, (path.read_bytes(),)

    def __repr__(self) -> str:
        text, rows = self._describe()
        width = max((len(name) for name, _, _ in rows), default=0)
        return "\n".join([text, *(f"  {name:{width}}  ({axes})  {units}" for name, axes, units in rows)])

    def _repr_html_(self) -> str:
        text, rows = self._describe()
        cells = ("".join(f'<td style="text-align: left">{html.escape(cell)}</td>' for cell in row) for row in rows)
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        return f"<pre>{html.escape(text)}</pre><table><tr><th>name</th><th>axes</th><th>units</th></tr>{table}</table>"

    def _describe(self) -> tuple[str, list[tuple[str, str, str]]]:
        """The command's summary, and the name, axes and units of each dataset that has axes."""
        try:
            with self._handle.use() as result:
                rows = [_describe_array(result, name) for name in self._names]
        except InputError:
            return "a closed turbid.Result", []
        return self._report(_worker.Events()).text or "an empty turbid.Result", [row for row in rows if row[1]]

    def _report(self, events: _worker.Events, *options: str) -> _worker.Events:
        with self._handle.use() as result:
            call(c.turbid_result_report, result, text_list(options), events.listener)
        return events

    def _check_status(self) -> None:
        with self._handle.use() as result:
            call(c.turbid_result_status, result)

    def _full_name(self, name: str) -> str:
        found = [full for full in _full_names(name) if full in self._names]
        if name in found or len(found) == 1:
            return found[0]
        if found:
            raise KeyError(f"{name!r} could be {' or '.join(found)}")
        raise KeyError(f"the result has no {name!r}; it has: {', '.join(self._names)}")


def open(path: PathLike) -> Result:
    """Opens a result's file, which stays open until the result is closed or gone."""
    return Result(Handle(call(c.turbid_result_open, encode_path(path))))


def _from_bytes(content: bytes) -> Result:
    with tempfile.NamedTemporaryFile(suffix=".h5") as file:
        file.write(content)
        file.flush()
        return open(file.name)


def _full_names(name: object) -> tuple[str, ...]:
    return (f"{name}", f"{name}/power", f"regions/{name}", f"balance/{name}", f"totals/{name}")


def _list_names(result: int) -> list[str]:
    tallies, estimates = (list(numbered(names, result)) for names in (c.turbid_tally_name, c.turbid_estimate_name))
    records = (column.rpartition("/")[0] for column in numbered(c.turbid_records_name, result))
    return list(dict.fromkeys([*tallies, *estimates, *records]))


def _describe_array(result: int, name: str) -> tuple[str, str, str]:
    is_records = name.endswith("/records")
    axes = _datasets.axes_of(result, f"{name}/weight" if is_records else name)
    units = "" if is_records else _datasets.units_of(result, name)
    return name, ", ".join(f"{axis.name}: {axis.size}" for axis in axes), units
