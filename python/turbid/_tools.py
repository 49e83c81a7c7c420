"""The commands that work on stored results. Each takes its command's options as keywords."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _worker
from ._input import Input, PathLike, Scene, encode_path, list_options
from ._library import c, call, encode, text_list
from ._result import Result, open
from ._run import plot_scene


def merge(paths: Iterable[PathLike], output: PathLike, **options: Any) -> Result:
    """Adds results or checkpoint folders of one scene."""
    _use(c.turbid_merge, [text_list(map(os.fsdecode, paths))], {"output": output, **options})
    return open(output)


def convolve(path: PathLike, output: PathLike, **options: Any) -> Result:
    """A round beam's response from a pencil beam's; `flat` or `gaussian` is its radius."""
    _use(c.turbid_convolve, [encode_path(path)], {"output": output, **options})
    return open(output)


def heat(path: PathLike, tally: str | None = None, *, output: PathLike, **options: Any) -> Result:
    """The rise in temperature from an absorption tally. `set` is a dict of thermal keys."""
    return _derive(c.turbid_heat, _operands(path, tally), output, options)


def pressure(path: PathLike, tally: str | None = None, *, output: PathLike, **options: Any) -> Result:
    """The initial pressure from an absorption tally, for a pulse of this `energy`."""
    return _derive(c.turbid_pressure, _operands(path, tally), output, options)


def plot(
    path: Scene, tally: str | None = None, *, output: PathLike, set: Mapping[str, Any] | None = None, **options: Any
) -> None:
    """Draws a result's tally with gnuplot, or the "labels", "mua" or "mus" of a scene as `run` takes it."""
    if isinstance(path, Mapping) or set is not None:
        plot_scene(path, None if tally is None else encode(tally), set, {"output": output, **options})
    else:
        _use(c.turbid_plot, _operands(path, tally), {"output": output, **options})


def export(path: PathLike, tally: str | None = None, *, output: PathLike, **options: Any) -> None:
    """Writes a tally in the format that the ending of `output` names."""
    _use(c.turbid_export, _operands(path, tally), {"output": output, **options})


def query(path: PathLike, tally: str | None = None, **options: Any) -> dict[str, Any]:
    """The dose in a box or a tissue."""
    answer: dict[str, Any] = json.loads(_use(c.turbid_query, _operands(path, tally), {**options, "json": True}))
    return answer


def _operands(path: PathLike, tally: str | None) -> list[object]:
    return [encode_path(path), None if tally is None else encode(tally)]


def _derive(tool: Callable[..., Any], operands: list[object], output: PathLike, options: dict[str, Any]) -> Result:
    settings = [text.removeprefix("set=") for text in Input(None, options.pop("set", None), {}).options]
    _use(tool, operands, {"output": output, "set": settings, **options})
    return open(output)


def _use(tool: Callable[..., Any], operands: list[object], options: Mapping[str, Any]) -> str:
    """Returns what the command would print."""
    events, flags = _worker.Events(), text_list(list_options(options))
    _worker.finish(_worker.start(lambda: call(tool, *operands, flags, events.listener)), events)
    events.warn(stacklevel=3)
    return events.text
