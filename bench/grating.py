"""Times a grating of cones, alone and over a table of radii and heights, against grcwa on one thread."""

from __future__ import annotations

import argparse
import importlib
import itertools
import json
import math
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import harness
from harness import BenchError, Figure

PERIOD, WAVELENGTH, THETA, INDEX, SLICES, TOP_RADIUS = 0.5, 0.633, 20, 1.5, 7, 0.1
PIXELS = 256  # along a side of grcwa's picture of a slice
# The two factorise the permittivity differently, and grcwa's disks are made of pixels.
AGREEMENT = 4e-3

Answer = tuple[float, float]  # all that is reflected, and order [0, 0] transmitted


@dataclass(frozen=True)
class Case:
    name: str
    phi: float
    radii: tuple[float, ...]  # at the bottom
    heights: tuple[float, ...]


CASES = (
    Case("cone", 0, (0.2,), (0.3,)),
    Case("cone at phi 30", 30, (0.2,), (0.3,)),
    Case("sweep", 0, (0.16, 0.18, 0.2), (0.1, 0.2, 0.3, 0.4, 0.5)),
)


def turbid_input(case: Case, orders: int) -> str:
    cone = {"type": "cone", "top_radius": TOP_RADIUS, "bottom_radius": case.radii[0], "n": INDEX}
    layer = {"thickness": case.heights[0], "n": 1, "slices": SLICES, "shapes": [cone]}
    keys = {
        "units": "um",
        "grating": {"period": [PERIOD, PERIOD], "n_above": 1, "n_below": INDEX, "layers": [layer]},
        "light": {"wavelength": WAVELENGTH, "theta": THETA, "phi": case.phi, "polarization": "s"},
        "orders": orders,
    }
    if len(case.radii) > 1:
        keys["sweep"] = {
            "grating.layers.0.shapes.0.bottom_radius": case.radii,
            "grating.layers.0.thickness": case.heights,
        }
    return json.dumps(keys)


def run_turbid(case: Case, orders: int, with_table: bool) -> tuple[float, list[Answer]]:
    """Times the whole process. A table starts empty."""
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        path = Path(folder) / "cones.yaml"
        path.write_text(turbid_input(case, orders), encoding="utf-8")
        table = ["--mode-table", Path(folder) / "modes"] if with_table else ["--no-mode-table"]
        seconds, output = harness.execute([harness.TURBID, "grating", path, "--json", "--threads", 1, *table])
    return seconds, [
        (point["reflected"], next(one["transmitted"] for one in point["orders"] if one["order"] == [0, 0]))
        for point in map(json.loads, output.splitlines())
    ]


def grcwa_point(grcwa: ModuleType, orders: int, phi: float, radius: float, height: float) -> Answer:
    numpy = importlib.import_module("numpy")
    harmonics = (2 * orders + 1) ** 2
    angles = math.radians(THETA), math.radians(phi)
    stack = grcwa.obj(harmonics, [PERIOD, 0], [0, PERIOD], 1 / WAVELENGTH, *angles, verbose=0)
    stack.Add_LayerUniform(0, 1)
    for _ in range(SLICES):
        stack.Add_LayerGrid(height / SLICES, PIXELS, PIXELS)
    stack.Add_LayerUniform(0, INDEX**2)
    stack.Init_Setup(Gmethod=1)
    if stack.nG != harmonics:
        raise BenchError(f"grcwa took {stack.nG} harmonics instead of {harmonics}")
    places = ((numpy.arange(PIXELS) + 0.5) / PIXELS - 0.5) * PERIOD
    distances = numpy.hypot(places[:, None], places).ravel()
    radii = (TOP_RADIUS + (radius - TOP_RADIUS) * (i + 0.5) / SLICES for i in range(SLICES))
    stack.GridLayer_geteps(numpy.concatenate([numpy.where(distances < one, INDEX**2, 1) for one in radii]))
    stack.MakeExcitationPlanewave(0, 0, 1, 0)
    reflected, transmitted = stack.RT_Solve(normalize=1, byorder=1)
    return float(reflected.sum()), float(transmitted[0])


def run_grcwa(grcwa: ModuleType, case: Case, orders: int) -> tuple[float, list[Answer]]:
    """Times the solving alone, without starting Python."""
    start = time.perf_counter()
    answers = [grcwa_point(grcwa, orders, case.phi, *point) for point in itertools.product(case.radii, case.heights)]
    return time.perf_counter() - start, answers


def grcwa_limit(grcwa: ModuleType, case: Case, orders: int, fine: list[Answer]) -> list[Answer]:
    """With Laurent's rule alone, its error falls as one over the harmonics on an axis."""
    coarse = run_grcwa(grcwa, case, orders - 2)[1]
    gain = (2 * orders - 3) / 4
    return [(a[0] + gain * (a[0] - b[0]), a[1] + gain * (a[1] - b[1])) for a, b in zip(fine, coarse)]


def compare(grcwa: ModuleType, case: Case, orders: int, repeats: int) -> list[Figure]:
    theirs, plain, tabled = [], [], []
    for _ in range(repeats):
        theirs.append(run_grcwa(grcwa, case, orders))
        plain.append(run_turbid(case, orders, with_table=False))
        tabled.append(run_turbid(case, orders, with_table=True))
    expected, answers = grcwa_limit(grcwa, case, orders, theirs[0][1]), plain[0][1]
    gap = max(abs(a - b) for pair in zip(expected, answers) for a, b in zip(*pair))
    if len(expected) != len(answers) or gap > AGREEMENT:
        raise BenchError(f"{case.name}: grcwa gives {expected}, but turbid {answers}")
    if tabled[0][1] != answers:
        raise BenchError(f"{case.name}: the table of modes changes the answers")
    figures = [Figure(f"{case.name}: grcwa", "s", [run[0] for run in theirs])]
    for name, runs in (("no table", plain), ("table", tabled)):
        figures.append(Figure(f"{case.name}: turbid, {name}", "s", [run[0] for run in runs]))
        figures.append(Figure(f"{case.name}: speed-up, {name}", "x", [a[0] / b[0] for a, b in zip(theirs, runs)]))
    return [*figures, Figure(f"{case.name}: greatest difference", "", [gap])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grcwa", type=Path, help="a checkout of grcwa")
    parser.add_argument("--orders", type=int, default=5, help="the highest harmonic, from 3 (default 5)")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing (default 3)")
    options = parser.parse_args()
    # NumPy reads this when it is first imported.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.path.insert(0, str(options.grcwa))
    grcwa = importlib.import_module("grcwa")
    harness.print_heading()
    rows = []
    for case in CASES:
        figures = compare(grcwa, case, options.orders, options.repeats)
        harness.print_figures(figures)
        rows += [figure.row() for figure in figures]
    print("Saved", harness.save_csv("grating", harness.FIGURE_COLUMNS, rows))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, ImportError, OSError) as error:
        sys.exit(f"bench: {error}")
