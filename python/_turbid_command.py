"""The `turbid` command that pip installs: the process becomes the package's executable.

It lies outside the package so that starting it does not import NumPy and xarray.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and the executable would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    executable = os.path.join(os.path.dirname(__file__), "turbid", "turbid")
    os.execv(executable, sys.argv)  # under its own name, since a link named mcx means `turbid mcx`
