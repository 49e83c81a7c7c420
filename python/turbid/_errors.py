"""The exceptions and the warning of the package."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """Any failure of turbid, such as a full disk."""


class InputError(Error, ValueError):
    """Bad input. The message names the key and the cause."""


class Unfinished(Error):
    """The run stopped at `max_time`. The same call resumes it, if it has an `output` or a `checkpoint`."""


class NotConverged(Error):
    """A grating missed its tolerance. `result` holds what was reached."""

    result: Result


class Warning(UserWarning):
    """What the command would print as a warning, such as light that missed the tissue."""
