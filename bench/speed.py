"""Measures turbid on the milk phantom: back ends against the baseline, two ranks, start-up and memory."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial

import harness
from harness import BenchError, Figure, Run, Words

MILK = harness.SOURCE / "examples" / "milk.yaml"
BASELINE = harness.BUILD / "bench" / "baseline"
# From 3e7 photons of the baseline's algorithm. The spread is the standard deviation of one photon.
ABSORBED, ABSORBED_ERROR, ABSORBED_SPREAD = 0.030375, 0.000006, 0.033
TRIAL_PHOTONS = 50_000
SHORT_RUN_PHOTONS, SHORT_RUNS = 1_000, 9
MEMORY_PHOTONS = (100_000, 10_000_000)
# Starting MPI takes a few tenths of a second, so runs under it are this many times longer.
RANKS_STRETCH = 5
SPEEDUP_UNIT = "x baseline"
SPEEDUP_PICTURE = """
    set title 'Milk phantom: whole process, one core'
    set ylabel 'photons per second, relative to the baseline'
    set yrange [0:*]
    set offsets 0.5, 0.5, 0, 0
    set style fill solid 0.4
    plot table using 0:2:3:4:(0.6):xtic(1) with boxerrorbars notitle
"""


def checked(run: Run) -> Run:
    absorbed = run.summary["balance"]["absorbed"]["mean"]
    tolerance = 4 * math.hypot(ABSORBED_ERROR, ABSORBED_SPREAD / math.sqrt(run.photons))
    if not abs(absorbed - ABSORBED) <= tolerance:
        raise BenchError(f"wrong answer: absorbed is not within {tolerance:.2g} of {ABSORBED} in {run.summary}")
    return run


def milk(command: Words) -> Run:
    return checked(harness.measure(command))


def run_baseline(photons: int) -> Run:
    return milk(harness.on_one_core([BASELINE, photons]))


def run_backend(backend: str, photons: int) -> Run:
    return milk(harness.on_one_core(harness.turbid_run(MILK, photons, "--backend", backend)))


def run_ranks(ranks: int, photons: int) -> Run:
    return milk(harness.on_ranks(ranks, harness.turbid_run(MILK, photons)))


def photons_for(seconds: float, run: Callable[[int], Run]) -> int:
    """The count of photons that takes about that long, not counting the start of the program."""
    trial = run(TRIAL_PHOTONS)
    return max(TRIAL_PHOTONS, round(seconds * trial.summary.get("photons_per_second", trial.rate)))


def backend_figures(seconds: float, pairs: int) -> list[Figure]:
    baseline = partial(run_baseline, photons_for(seconds, run_baseline))
    ratios, rates, baseline_rates = [], [], []
    for name in harness.built_backends():
        backend = partial(run_backend, name)
        try:
            photons = photons_for(seconds, backend)
        except harness.Refused as refusal:
            print(f"Leaving out {name}, as {refusal}", file=sys.stderr)
            continue
        runs = harness.interleave(baseline, partial(backend, photons), pairs)
        ratios.append(Figure(name, SPEEDUP_UNIT, [fast.rate / slow.rate for slow, fast in runs]))
        rates.append(Figure(name, "million photons/s", [fast.rate / 1e6 for _, fast in runs]))
        baseline_rates += [slow.rate / 1e6 for slow, _ in runs]
    return [*ratios, *rates, Figure("baseline", "million photons/s", baseline_rates)]


def rank_figures(seconds: float, pairs: int) -> list[Figure]:
    photons = photons_for(RANKS_STRETCH * seconds, partial(run_backend, "auto"))
    runs = harness.interleave(partial(run_ranks, 1, photons), partial(run_ranks, 2, photons), pairs)
    if len({run.summary["digest"] for pair in runs for run in pair}) != 1:
        raise BenchError("wrong answer: one rank and two gave different digests")
    simulating = [one.summary["seconds"] / two.summary["seconds"] for one, two in runs]
    return [
        Figure(f"two ranks, {photons:.2g} photons", "x one rank", [two.rate / one.rate for one, two in runs]),
        Figure("two ranks, without start and saving", "x one rank", simulating),
    ]


def short_run_figures() -> list[Figure]:
    seconds = [run_backend("auto", SHORT_RUN_PHOTONS).seconds for _ in range(SHORT_RUNS)]
    return [Figure(f"{SHORT_RUN_PHOTONS} photons without a launcher", "s", seconds)]


def memory_figures() -> list[Figure]:
    figures = []
    for photons in MEMORY_PHOTONS:
        run, mebibytes = harness.with_peak_memory(harness.turbid_run(MILK, photons))
        checked(run)
        figures.append(Figure(f"peak memory, {photons:.0e} photons", "MiB", [mebibytes]))
    growth = figures[-1].samples[0] / figures[0].samples[0]
    return [*figures, Figure("peak memory, long run", "x short run", [growth])]


def main() -> None:
    parts = ("backends", "ranks", "short", "memory")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.5, help="length of a timed run (default 1.5)")
    parser.add_argument("--pairs", type=int, default=3, help="pairs of runs behind each ratio (default 3)")
    parser.add_argument("--only", choices=parts, action="append", help="measure this part alone; repeatable")
    options = parser.parse_args()
    if not (options.pairs >= 1 and 0 < options.seconds < math.inf):
        parser.error("--seconds and --pairs must be positive")
    measures: dict[str, Callable[[], list[Figure]]] = {
        "backends": partial(backend_figures, options.seconds, options.pairs),
        "ranks": partial(rank_figures, options.seconds, options.pairs),
        "short": short_run_figures,
        "memory": memory_figures,
    }
    figures: list[Figure] = []
    harness.print_heading()
    for part in options.only or parts:
        measured = measures[part]()
        harness.print_figures(measured)
        figures += measured
    print("Saved", harness.save_csv("speed", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))
    speedups = [figure.row() for figure in figures if figure.unit == SPEEDUP_UNIT]
    if speedups:
        table = harness.save_csv("backends", harness.FIGURE_COLUMNS, speedups)
        print("Saved", harness.draw(table, SPEEDUP_PICTURE))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
