"""Times smooth surfaces against the faces of voxels, on any scene of voxels."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import harness
from harness import BenchError, Figure, Run


def run_with(scene: Path, photons: int, surfaces: str) -> Run:
    command = harness.turbid_run(scene, photons, "--set", f"geometry.surfaces={surfaces}")
    return harness.measure(harness.on_one_core(command))


def figures_of(scene: Path, photons: int, count: int) -> list[Figure]:
    pairs = harness.interleave(lambda: run_with(scene, photons, "smooth"), lambda: run_with(scene, photons, "faces"), count)
    if pairs[0][0].summary["digest"] == pairs[0][1].summary["digest"]:
        raise BenchError(f"{scene} has no surface to smooth")
    transport = [smooth.summary["seconds_transport"] / faces.summary["seconds_transport"] for smooth, faces in pairs]
    return [
        Figure(f"{scene.stem}, transport", "x", transport),
        Figure(f"{scene.stem}, whole process", "x", [smooth.seconds / faces.seconds for smooth, faces in pairs]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--photons", type=int, default=1_000_000, help="of a run (default 1000000)")
    parser.add_argument("--pairs", type=int, default=3, help="of runs (default 3)")
    options = parser.parse_args()
    figures = [figure for scene in options.scenes for figure in figures_of(scene.resolve(), options.photons, options.pairs)]
    harness.print_heading()
    harness.print_figures(figures)
    print("Saved", harness.save_csv("surfaces", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
