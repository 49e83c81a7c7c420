"""What the benchmarks share: running and timing programs, and saving tables and pictures."""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TURBID_BUILD", SOURCE / "build")).resolve()
TURBID = BUILD / "turbid"
RESULTS = BUILD / "bench"
BAD_INPUT = 2  # turbid's exit status
ALLOW_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
FIGURE_COLUMNS = ("figure", "median", "least", "greatest", "unit")

Words = Sequence[object]


class BenchError(Exception):
    """A program failed or gave a wrong answer."""


class Refused(BenchError):
    """A program refused its input or options."""


@dataclass(frozen=True)
class Run:
    """One whole process, from its start to its exit."""

    seconds: float
    summary: dict[str, Any]

    @property
    def photons(self) -> int:
        return int(self.summary["photons"])

    @property
    def rate(self) -> float:
        return self.photons / self.seconds


@dataclass(frozen=True)
class Figure:
    """A quantity that was measured several times."""

    name: str
    unit: str
    samples: Sequence[float]

    def row(self) -> tuple[str, float, float, float, str]:
        return self.name, statistics.median(self.samples), min(self.samples), max(self.samples), self.unit


def execute(command: Words, script: str = "") -> tuple[float, str]:
    """Runs a command in an empty folder, with `script` as its input. Returns its seconds and its output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        start = time.perf_counter()
        done = subprocess.run(
            words, input=script, cwd=folder, env=os.environ | ALLOW_ROOT, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        kind = Refused if done.returncode == BAD_INPUT else BenchError
        raise kind(f"{shlex.join(words)} exited with status {done.returncode}:\n{done.stderr}")
    return seconds, done.stdout


def measure(command: Words) -> Run:
    """Times a command that prints a summary as JSON."""
    seconds, output = execute(command)
    return Run(seconds, json.loads(output))


def turbid_run(scene: Path, photons: int, *options: object) -> Words:
    """The command that runs a scene on one thread."""
    return [TURBID, "run", scene, "--photons", photons, "--threads", 1, "--json", "--quiet", *options]


def on_one_core(command: Words) -> Words:
    return ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), *command]


def on_ranks(ranks: int, command: Words) -> Words:
    return ["mpirun", "--oversubscribe", "--bind-to", "core:overload-allowed", "-np", ranks, *command]


def with_peak_memory(command: Words) -> tuple[Run, float]:
    """Also gives the greatest resident size in MiB. A direct child's would include Python's own."""
    with tempfile.NamedTemporaryFile("r") as kibibytes:
        run = measure(["time", "--format", "%M", "--output", kibibytes.name, *command])
        return run, int(kibibytes.read()) / 1024


def built_backends() -> list[str]:
    _, version = execute([TURBID, "--version"])
    return version.split("back ends:")[1].splitlines()[0].split()


def interleave(first: Callable[[], Run], second: Callable[[], Run], pairs: int) -> list[tuple[Run, Run]]:
    """Runs the two in turn, so that a change in the machine's load falls on both."""
    return [(first(), second()) for _ in range(pairs)]


def parse_peer_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the options of a comparison with a peer to its own, and reads them all."""
    parser.add_argument("--backend", default="auto", help="turbid's back end (default auto)")
    parser.add_argument("--pairs", type=int, default=3, help="pairs of runs behind each ratio (default 3)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the photons (default 1)")
    options = parser.parse_args()
    if not (options.pairs >= 1 and 0 < options.scale < math.inf):
        parser.error("--scale and --pairs must be positive")
    return options


def print_heading() -> None:
    print("{:<44}{:>10}{:>10}{:>10}  {}".format(*FIGURE_COLUMNS), flush=True)


def print_figures(figures: Iterable[Figure]) -> None:
    for figure in figures:
        print("{:<44}{:>10.4g}{:>10.4g}{:>10.4g}  {}".format(*figure.row()), flush=True)


def save_csv(name: str, header: Words, rows: Iterable[Words]) -> Path:
    RESULTS.mkdir(parents=True, exist_ok=True)
    path = RESULTS / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return path


def gnuplot_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def draw(table: Path, commands: str) -> Path:
    """Draws a PNG beside a CSV file, which the gnuplot commands know as `table`."""
    picture = table.with_suffix(".png")
    preamble = f"""
        set terminal pngcairo size 800,500 noenhanced
        set output {gnuplot_text(picture)}
        set datafile separator comma
        set key autotitle columnheader
        table = {gnuplot_text(table)}
    """
    execute(["gnuplot"], preamble + commands)
    return picture
