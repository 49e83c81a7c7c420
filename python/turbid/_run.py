"""Running and checking a scene."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from . import _worker
from ._errors import Error, InputError, NotConverged, Unfinished
from ._input import Input, Scene, list_options
from ._library import BAD_INPUT, Failure, c, call, text_list
from ._result import Handle, Result

T = TypeVar("T")

# Seconds to wait after Ctrl-C for a call that has nothing to save. It then ends by itself, unobserved.
_STOP_GRACE = 0.5


def run(
    scene: Scene | None,
    *,
    set: Mapping[str, Any] | None = None,
    comm: Any = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Runs a scene or a grating, and writes no file unless asked.

    scene: the path of any input that the command takes, or a dict with the keys of the YAML. An array may
        stand wherever a file, a table or a list of numbers can.
    set: overrides, such as {"media.skin.mua": 0.1}. None removes a key.
    comm: an mpi4py communicator, all of whose ranks make the call. Only rank 0 needs the scene, and only its
        result holds anything.
    quiet: shows no progress.
    options: those of `turbid run`, with _ for -: photons, seed, threads, precision, importance, backend,
        output, checkpoint, max_time, force and so on.
    """
    session = _Session(comm, _worker.Events(quiet))

    def compute(pointer: int) -> Result:
        result = Result(Handle(call(c.turbid_run, pointer, 0)))
        result._report(session.events)
        return result

    result = session.carry_out(lambda: Input(scene, set, options), compute)
    session.events.warn(stacklevel=2)
    try:
        result._check_status()
    except Error as error:
        missed = NotConverged(error)
        missed.result = result
        raise missed from None
    return result


def check(scene: Scene, *, set: Mapping[str, Any] | None = None, **options: Any) -> str:
    """Refuses what `run` would. Returns the scene as YAML with every default, and the memory that it needs."""
    session = _Session(None, _worker.Events())
    session.carry_out(lambda: Input(scene, set, options), lambda pointer: call(c.turbid_check, pointer))
    session.events.warn(stacklevel=2)
    return session.events.text


def mcx(*words: object, comm: Any = None) -> str:
    """Does what `turbid mcx` does with these words, such as "-f", "head.json", and returns what it would print."""
    flags = text_list(map(str, words))
    session = _Session(comm, _worker.Events())
    session.carry_out(lambda: Input(None, None, {}), lambda pointer: call(c.turbid_mcx, pointer, flags))
    session.events.warn(stacklevel=2)
    return session.events.text


def plot_scene(scene: Scene, name: bytes | None, settings: Mapping[str, Any] | None, options: dict[str, Any]) -> None:
    """`turbid.plot` for a scene that may hold arrays."""
    chosen = {"run": options.pop("run", None)}
    flags = text_list(list_options(options))
    session = _Session(None, _worker.Events())
    session.carry_out(
        lambda: Input(scene, settings, chosen), lambda pointer: call(c.turbid_scene_plot, pointer, name, flags)
    )
    session.events.warn(stacklevel=3)


class _Session:
    """A TurbidScene for one call. The worker's thread uses and frees it, and the caller's may stop it."""

    def __init__(self, comm: Any, events: _worker.Events) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            raise InputError(f"`comm` is an mpi4py communicator, not {type(comm).__name__}")
        self.events = events
        self._comm = comm
        self._lock = threading.Lock()
        self._pointer: int | None = None

    def carry_out(self, make_input: Callable[[], Input], action: Callable[[int], T]) -> T:
        pointer = self._pointer = call(c.turbid_scene_create)
        c.turbid_scene_listen(pointer, self.events.listener)
        work = self._alone if self._comm is None else self._together
        outcome = None
        try:
            outcome = _worker.start(lambda: work(pointer, make_input, action), then=lambda: self._free(pointer))
            return _worker.finish(outcome, self.events)
        except BaseException as reason:
            self._with_scene(c.turbid_stop)
            if outcome is not None and not outcome.done():
                self._await_stop(outcome, reason)
            raise

    def _alone(self, pointer: int, make_input: Callable[[], Input], action: Callable[[int], T]) -> T:
        given = make_input()
        call(c.turbid_scene_set, pointer, text_list(given.options))
        _fill_arrays(pointer, given)
        return action(pointer)

    def _together(self, pointer: int, make_input: Callable[[], Input], action: Callable[[int], T]) -> T:
        ranks = call(c.turbid_communicator_copy, self._comm.py2f())
        try:
            c.turbid_scene_share(pointer, ranks)
            given = _on_all_or_none(ranks, make_input)
            call(c.turbid_scene_set, pointer, _on_all_or_none(ranks, lambda: text_list(given.options)))
            _on_all_or_none(ranks, lambda: _fill_arrays(pointer, given))
            return action(pointer)
        finally:
            c.turbid_scene_share(pointer, None)
            c.turbid_communicator_free(ranks)

    def _with_scene(self, function: Callable[[int], object]) -> bool:
        with self._lock:
            return self._pointer is not None and bool(function(self._pointer))

    def _free(self, pointer: int) -> None:
        with self._lock:
            self._pointer = None
        c.turbid_scene_free(pointer)

    def _await_stop(self, outcome: Future[Any], reason: BaseException) -> None:
        """Waits for the checkpoint to be saved, and adds what it holds to the reason."""
        while not _worker.has_ended(outcome, _STOP_GRACE):
            if self._comm is None and not self._with_scene(c.turbid_has_work):
                return
        failure = outcome.exception()
        if isinstance(failure, Error) and not isinstance(failure, Unfinished):
            raise reason from failure
        if failure is not None and not reason.args:
            reason.args = failure.args


def _fill_arrays(pointer: int, given: Input) -> None:
    arrays = given.array_list()
    if len(arrays):
        call(c.turbid_scene_fill_arrays, pointer, arrays, len(arrays))


def _on_all_or_none(ranks: int, step: Callable[[], T]) -> T:
    """A rank that raised by itself would leave the others waiting."""
    try:
        outcome = step()
    except Exception as error:
        c.turbid_communicator_agree(ranks, False, Failure(BAD_INPUT, str(error).encode(errors="replace")[:1000]))
        raise
    call(c.turbid_communicator_agree, ranks, True)
    return outcome
