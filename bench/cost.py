"""Compares two builds of turbid by cost: processor time times the median relative variance of a tally's bins.

The bins are those that the other build gets to 30% in a run of its own, with another seed. Choosing them by a timed run
would favour that run. Times are of whole processes on one core. It needs h5py.
"""

from __future__ import annotations

import argparse
import importlib
import resource
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from harness import BenchError, Figure

HERE = Path(__file__).resolve().parent
MOST_ERROR = 0.3


@dataclass(frozen=True)
class Case:
    name: str
    scene: Path
    photons: int
    tally: str
    options: tuple[str, ...] = ()


CASES = (
    Case("milk", HERE.parent / "examples/milk.yaml", 4_000_000, "map"),
    Case("cube60b", HERE / "mcx/cube60b.json", 1_000_000, "fluence"),
    Case("vessel", HERE / "mcx/vessel.json", 1_000_000, "fluence"),
    Case(
        "head",
        HERE / "importance/head-voxels.yaml",
        500_000,
        "fluence",
        ("--set", "tallies={fluence: {quantity: fluence, grid: voxels}}"),
    ),
)


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(turbid: Path, case: Case, backend: str, seed: int) -> tuple[float, Any]:
    """Returns the processor time, and each bin's relative variance, which is infinite where no light came."""
    h5py, numpy = importlib.import_module("h5py"), importlib.import_module("numpy")
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        output = Path(folder) / "result.h5"
        options = ["--backend", backend, "--seed", seed, "--output", output, *case.options]
        before = child_seconds()
        harness.execute(harness.on_one_core([turbid, *harness.turbid_run(case.scene, case.photons, *options)[1:]]))
        seconds = child_seconds() - before
        with h5py.File(output) as result:
            mean, error = (result[f"tallies/{case.tally}/{part}"][()].ravel() for part in ("mean", "stderr"))
    return seconds, numpy.divide(error, mean, out=numpy.full(mean.shape, numpy.inf), where=mean > 0) ** 2


def figures_of(case: Case, other: Path, backend: str, pairs: int) -> list[Figure]:
    numpy = importlib.import_module("numpy")
    bins = run(other, case, backend, 0)[1] <= MOST_ERROR**2
    if not bins.any():
        raise BenchError(f"no bin of {case.name} has an error below {MOST_ERROR}")
    times, variances = [], []
    for seed in range(1, pairs + 1):
        ours, theirs = run(harness.TURBID, case, backend, seed), run(other, case, backend, seed)
        times.append(ours[0] / theirs[0])
        variances.append(float(numpy.median(ours[1][bins]) / numpy.median(theirs[1][bins])))
    gains = [1 / (time * variance) for time, variance in zip(times, variances, strict=True)]
    parts = {"time": times, "variance": variances, "gain": gains}
    return [Figure(f"{case.name}, {backend}: {part}", "x", samples) for part, samples in parts.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the executable of the other build")
    parser.add_argument("--backend", default="auto", help="of both (default auto)")
    parser.add_argument("--pairs", type=int, default=3, help="of runs (default 3)")
    options = parser.parse_args()
    if options.pairs < 1:
        parser.error("--pairs must be positive")
    harness.print_heading()
    figures: list[Figure] = []
    gains = []
    for case in CASES:
        measured = figures_of(case, options.other.resolve(), options.backend, options.pairs)
        harness.print_figures(measured)
        figures += measured
        gains.append(statistics.median(measured[-1].samples))
    figures.append(Figure("geometric mean of the gains", "x", [statistics.geometric_mean(gains)]))
    harness.print_figures(figures[-1:])
    print("Saved", harness.save_csv("cost", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, ImportError) as error:
        sys.exit(f"bench: {error}")
