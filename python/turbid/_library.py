"""The declarations of turbid/turbid.h. ctypes releases the interpreter's lock during each call."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import Error, InputError, Unfinished

BAD_INPUT, UNFINISHED = 2, 75
TEXT, NOTE, WARNING, START, PROGRESS, RESULT = range(1, 7)


class Failure(ctypes.Structure):
    """TurbidError."""

    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1024))

    def exception(self) -> Error:
        kind = {BAD_INPUT: InputError, UNFINISHED: Unfinished}.get(self.status, Error)
        # A dict has no lines.
        return kind(decode(self.message).removeprefix("scene:1: "))


class Event(ctypes.Structure):
    """TurbidEvent."""

    _fields_ = (("kind", c_int), ("text", c_char_p), ("done", c_uint64), ("resumed", c_uint64), ("total", c_uint64))


Hear = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Event))


class Listener(ctypes.Structure):
    """TurbidListener."""

    _fields_ = (("hear", Hear), ("context", c_void_p))


class Array(ctypes.Structure):
    """TurbidArray."""

    _fields_ = (
        ("data", c_void_p),
        ("type", c_char_p),
        ("rank", c_size_t),
        ("shape", POINTER(c_size_t)),
        ("strides", POINTER(c_int64)),
    )


_ERROR, _TEXTS, _SIZE, _LISTENER = POINTER(Failure), POINTER(c_char_p), POINTER(c_size_t), POINTER(Listener)
_TALLY = (c_void_p, c_char_p)
_READ = (c_bool, *_TALLY, c_size_t, c_size_t, c_void_p, c_void_p, _ERROR)
_TALLY_TOOL = (c_bool, c_char_p, c_char_p, _TEXTS, _LISTENER, _ERROR)

# What each function returns, and then what it takes.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "physics_version": (c_uint32,),
    "backend_name": (c_char_p, c_size_t),
    "prepare_process": (None,),
    "scene_create": (c_void_p, _ERROR),
    "scene_free": (None, c_void_p),
    "scene_set": (c_bool, c_void_p, _TEXTS, _ERROR),
    "scene_fill_arrays": (c_bool, c_void_p, POINTER(Array), c_size_t, _ERROR),
    "scene_listen": (None, c_void_p, _LISTENER),
    "scene_share": (None, c_void_p, c_void_p),
    "run": (c_void_p, c_void_p, c_uint32, _ERROR),
    "check": (c_bool, c_void_p, _ERROR),
    "mcx": (c_bool, c_void_p, _TEXTS, _ERROR),
    "scene_plot": (c_bool, c_void_p, c_char_p, _TEXTS, _ERROR),
    "stop": (None, c_void_p),
    "has_work": (c_bool, c_void_p),
    "communicator_copy": (c_void_p, c_int32, _ERROR),
    "communicator_free": (None, c_void_p),
    "communicator_agree": (c_bool, c_void_p, c_bool, _ERROR),
    "result_open": (c_void_p, c_char_p, _ERROR),
    "result_save": (c_bool, c_void_p, c_char_p, c_bool, _ERROR),
    "result_free": (None, c_void_p),
    "result_status": (c_bool, c_void_p, _ERROR),
    "result_summary": (c_char_p, c_void_p),
    "result_report": (c_bool, c_void_p, _TEXTS, _LISTENER, _ERROR),
    "tally_name": (c_char_p, c_void_p, c_size_t),
    "estimate_name": (c_char_p, c_void_p, c_size_t),
    "records_name": (c_char_p, c_void_p, c_size_t),
    "tally_units": (c_char_p, *_TALLY),
    "tally_has_phase": (c_bool, *_TALLY),
    "tally_axis": (c_char_p, *_TALLY, c_size_t, _SIZE),
    "tally_axis_units": (c_char_p, *_TALLY, c_size_t),
    "tally_centre": (c_double, *_TALLY, c_size_t, c_size_t),
    "tally_edge": (c_double, *_TALLY, c_size_t, c_size_t),
    "tally_label": (c_char_p, *_TALLY, c_size_t, c_size_t),
    "tally_read": _READ,
    "tally_read_phase": _READ,
    "records_photons": (c_bool, *_TALLY, c_size_t, c_size_t, c_void_p, _ERROR),
    "sweep_key": (c_char_p, c_void_p, c_size_t, _SIZE),
    "sweep_value": (c_char_p, c_void_p, c_size_t, c_size_t),
    "mesh_size": (c_bool, c_void_p, c_size_t, _SIZE, _SIZE, _ERROR),
    "mesh_read": (c_bool, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p, c_void_p, _ERROR),
    "merge": (c_bool, _TEXTS, _TEXTS, _LISTENER, _ERROR),
    "heat": _TALLY_TOOL,
    "pressure": _TALLY_TOOL,
    "convolve": (c_bool, c_char_p, _TEXTS, _LISTENER, _ERROR),
    "plot": _TALLY_TOOL,
    "export": _TALLY_TOOL,
    "query": _TALLY_TOOL,
}

c = ctypes.CDLL(str(Path(__file__).with_name("libturbid.so.0")))
for _name, (_returns, *_takes) in _PROTOTYPES.items():
    _function = getattr(c, f"turbid_{_name}")
    _function.restype, _function.argtypes = _returns, _takes
# Without this, HDF5's clean-up could crash at exit once a damaged file had been opened.
c.turbid_prepare_process()


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls a function whose last parameter is a TurbidError, and raises that."""
    failure = Failure()
    outcome = function(*arguments, failure)
    if not outcome:
        raise failure.exception()
    return outcome


def encode(text: str) -> bytes:
    """C would end the text at a null character."""
    if "\0" in text:
        raise InputError(f"{text[:80]!r} contains a null character")
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise InputError(f"{text[:80]!r} is not valid Unicode") from error


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def text_list(texts: Iterable[str]) -> ctypes.Array[c_char_p]:
    """A list of texts that ends with NULL."""
    encoded = [encode(text) for text in texts]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def numbered(function: Callable[..., bytes | None], *arguments: object) -> Iterator[str]:
    """The texts of a function that takes an index last, and gives NULL past the end."""
    for index in itertools.count():
        text = function(*arguments, index)
        if text is None:
            return
        yield decode(text)


def version() -> str:
    return decode(c.turbid_version())


def physics_version() -> int:
    """Results of one physics version can be added together."""
    return int(c.turbid_physics_version())


def backends() -> list[str]:
    """The back ends that can run on this machine."""
    return list(numbered(c.turbid_backend_name))
