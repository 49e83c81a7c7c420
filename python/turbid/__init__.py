"""Monte Carlo simulation of light in tissue: arrays in, labelled arrays out.

>>> result = turbid.run("head.yaml", photons=1e6)
>>> result["fluence"]["mean"].sel(y=0, method="nearest").plot()
"""

from ._errors import Error, InputError, NotConverged, Unfinished, Warning
from ._library import backends, physics_version, version
from ._result import Mesh, Result, open
from ._run import check, mcx, run
from ._tools import convolve, export, heat, merge, plot, pressure, query

__version__ = version()
__all__ = [
    "Error",
    "InputError",
    "Mesh",
    "NotConverged",
    "Result",
    "Unfinished",
    "Warning",
    "backends",
    "check",
    "convolve",
    "export",
    "heat",
    "mcx",
    "merge",
    "open",
    "physics_version",
    "plot",
    "pressure",
    "query",
    "run",
]
