"""Long calls run on a thread of their own, while the caller's shows progress and stays open to Ctrl-C.

A new thread also gets a new team of OpenMP threads. One inherited through a fork, as by multiprocessing, would hang.
"""

from __future__ import annotations

import queue
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from . import _errors
from ._library import NOTE, PROGRESS, START, TEXT, WARNING, Hear, Listener, decode

T = TypeVar("T")

# In seconds. A shorter run shows no progress.
_PROGRESS_DELAY, _POLL_INTERVAL = 1.0, 0.05


class Events:
    """Takes the library's events on any thread, and shows them on the caller's."""

    def __init__(self, quiet: bool = True) -> None:
        self._quiet = quiet
        self._bar: Any = None
        self._start = time.monotonic()
        self._texts: list[bytes] = []
        self._warnings: list[str] = []
        self._queue: queue.SimpleQueue[tuple[int, bytes, int, int]] = queue.SimpleQueue()
        put = self._queue.put

        def hear(_context: object, pointer: Any) -> bool:
            event = pointer.contents
            put((event.kind, event.text, event.done, event.total))
            return True

        self.listener = Listener(Hear(hear))

    @property
    def text(self) -> str:
        """What the command would print on its standard output."""
        self.show()
        return decode(b"".join(self._texts))

    def show(self) -> None:
        while not self._queue.empty():
            kind, text, done, total = self._queue.get()
            if kind == TEXT:
                self._texts.append(text)
            elif kind == WARNING:
                self._warnings.append(decode(text))
            elif kind == NOTE and not self._quiet:
                print(decode(text), file=sys.stderr)
            elif kind == START:
                self.close_bar()
            elif kind == PROGRESS and total and not self._quiet:
                self._show_progress(decode(text), done, total)

    def warn(self, stacklevel: int) -> None:
        """`stacklevel` counts from the caller."""
        self.show()
        for message in self._warnings:
            warnings.warn(message, _errors.Warning, stacklevel + 1)

    def close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _show_progress(self, items: str, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.total = total  # a run to a precision revises it
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._start > _PROGRESS_DELAY:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=f" {items}", unit_scale=True, mininterval=0.5, leave=False)


def start(work: Callable[[], T], then: Callable[[], None] = lambda: None) -> Future[T]:
    """Nobody need wait for `then`, which follows the work whatever its outcome."""
    outcome: Future[T] = Future()

    def carry_out() -> None:
        try:
            outcome.set_result(work())
        except _errors.Error as error:
            outcome.set_exception(error.with_traceback(None))  # where in this thread would only hide the cause
        except BaseException as error:
            outcome.set_exception(error)
        then()

    threading.Thread(target=carry_out, name="turbid").start()
    return outcome


def has_ended(outcome: Future[Any], seconds: float = _POLL_INTERVAL) -> bool:
    return bool(wait([outcome], seconds).done)


def finish(outcome: Future[T], events: Events) -> T:
    try:
        while not has_ended(outcome):
            events.show()
        events.show()
    finally:
        events.close_bar()
    if (error := outcome.exception()) is not None:
        raise error
    return outcome.result()
