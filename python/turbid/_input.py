"""Python's values as the library takes them: YAML text, options, and arrays in memory."""

from __future__ import annotations

import ctypes
import json
import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from . import _meshio
from ._errors import InputError
from ._library import Array, encode

PathLike = Union[str, "os.PathLike[str]"]
Scene = Union[PathLike, Mapping[str, Any]]

# Deeper than the library reads, and shallow enough to end a dict that contains itself.
_MAX_DEPTH = 40


class Input:
    """The options of a run, and the arrays that their placeholders stand for."""

    def __init__(self, scene: Scene | None, settings: Mapping[str, Any] | None, options: Mapping[str, Any]) -> None:
        self._arrays: list[NDArray[Any]] = []
        self.options = [*self._name_scene(scene), *self._list_settings(settings), *list_options(options)]

    def array_list(self) -> ctypes.Array[Array]:
        """It borrows the arrays' memory, in whatever order they have."""
        return (Array * len(self._arrays))(*map(_describe, self._arrays))

    def _name_scene(self, scene: object) -> Iterator[str]:
        if isinstance(scene, Mapping):
            yield f"text={self._to_yaml(scene, ())}"
        elif isinstance(scene, (str, bytes, os.PathLike)):
            yield f"input={os.fsdecode(scene)}"
        elif scene is not None:
            raise InputError(f"a scene is a path or a dict, not {type(scene).__name__}")

    def _list_settings(self, settings: object) -> Iterator[str]:
        if settings is None:
            return
        if not isinstance(settings, Mapping):
            raise InputError("`set` is a dict, such as {'media.skin.mua': 0.1}")
        for key, value in _meshio.expand(settings, ()):
            if "=" in str(key):
                raise InputError(f"`set`: the key {key!r} contains '='")
            yield f"set={key}={self._to_yaml(value, (key,))}"

    def _to_yaml(self, value: object, keys: tuple[object, ...]) -> str:
        """In YAML's flow style. `keys` lead to the value."""
        if len(keys) > _MAX_DEPTH:
            raise _refusal(keys[:4], "it is nested too deeply, or contains itself")
        if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0 and not np.ma.is_masked(value):
            value = float(value) if value.dtype.kind == "f" else value.item()
        if isinstance(value, os.PathLike):
            value = os.fsdecode(value)
        if value is None or isinstance(value, (str, int, float)):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, Mapping):
            entries = (
                f"{json.dumps(str(key), ensure_ascii=False)}: {self._to_yaml(item, (*keys, key))}"
                for key, item in _meshio.expand(value, keys)
            )
            return "{" + ", ".join(entries) + "}"
        if hasattr(value, "__array__"):
            return self._array_to_yaml(value, keys)
        if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
            return "[" + ", ".join(self._to_yaml(item, (*keys, i)) for i, item in enumerate(value)) + "]"
        if isinstance(value, numbers.Real):
            return json.dumps(float(value))
        raise _refusal(keys, f"expected a number, a text, a list, a dict or an array, not {type(value).__name__}")

    def _array_to_yaml(self, value: Any, keys: tuple[object, ...]) -> str:
        if np.ma.is_masked(value):
            raise _refusal(keys, "the array has masked elements; give them a value with its method `filled`")
        array = np.asarray(value)
        if array.ndim == 0 or array.dtype.kind in "UO":
            return self._to_yaml(array.tolist(), keys)
        self._arrays.append(_in_native_type(array))
        return f'"<array {len(self._arrays) - 1}>"'


def list_options(options: Mapping[str, Any]) -> Iterator[str]:
    """Keywords as the command's flags: True is a switch, and a list repeats the flag."""
    for keyword, given in options.items():
        name = keyword.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True or value is np.True_:
                yield name
            elif value is not None and value is not False and value is not np.False_:
                yield f"{name}={os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else value}"


def encode_path(path: PathLike) -> bytes:
    return encode(os.fsdecode(path))


def _refusal(keys: tuple[object, ...], cause: str) -> InputError:
    return InputError(f"{'.'.join(map(str, keys))}: {cause}")


def _in_native_type(array: NDArray[Any]) -> NDArray[Any]:
    """Copies only numbers that C has no type for."""
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return array.astype(np.float32 if array.itemsize < 4 else np.float64)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _describe(array: NDArray[Any]) -> Array:
    shape = (ctypes.c_size_t * array.ndim)(*array.shape)
    strides = (ctypes.c_int64 * array.ndim)(*array.strides)
    return Array(array.ctypes.data, encode(array.dtype.name), array.ndim, shape, strides)
