"""Times turbid against an installed MMC on one core, with the same input files, and compares the answers.

MMC runs in the quickest of its modes for a CPU, which short trials find, `--pairs` of each. turbid scores by element.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import harness
import mcx
from harness import BenchError, Figure

# Each is a ray tracer and an order of the basis: by element, by node, or on a grid.
MODES = (("S", 0), ("S", 1), ("G", 0), ("H", 0), ("B", 0), ("P", 0))
TRIAL_SECONDS = 0.5
RUN_SECONDS = 4
FEWEST_PHOTONS = 2000


def copy_input(scene: Path, folder: Path) -> Path:
    """MMC writes its output beside the mesh, so both programs get a copy."""
    keys = json.loads(scene.read_text(encoding="utf-8-sig"))
    keys.setdefault("Session", {})["RayTracer"] = "s"
    mesh = keys.get("Mesh", keys.get("Shapes", {})).get("MeshID")
    for table in scene.parent.glob(f"*_{mesh}.dat"):
        shutil.copyfile(table, folder / table.name)
    copy = folder / scene.name
    copy.write_text(json.dumps(keys), encoding="utf-8")
    return copy


def speed_of(case: mcx.Case, photons: int) -> float:
    return float(mcx.run_peer(case, photons).summary["photons_per_second"])


def quickest_case(scene: Path, options: argparse.Namespace) -> mcx.Case:
    common = [options.mmc.resolve(), "--root", scene.parent, "-c", "sse", "-F", "bin", "-D", "T"]
    cases = [
        mcx.Case(f"MMC -M {tracer} -C {order}", [*common, "-M", tracer, "-C", order], scene, 0, options.pairs)
        for tracer, order in MODES
    ]
    photons = max(FEWEST_PHOTONS, round(speed_of(cases[0], FEWEST_PHOTONS) * TRIAL_SECONDS * options.scale))
    speeds = [max(speed_of(case, photons) for _ in range(options.pairs)) for case in cases]
    return replace(cases[speeds.index(max(speeds))], photons=round(max(speeds) * RUN_SECONDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mmc", type=Path, help="the MMC executable")
    parser.add_argument("inputs", type=Path, nargs="+", help="MMC's .json inputs, each beside its mesh")
    options = harness.parse_peer_options(parser)
    figures: list[Figure] = []
    harness.print_heading()
    for scene in options.inputs:
        with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
            measured = mcx.case_figures(quickest_case(copy_input(scene, Path(folder)), options), options)
        harness.print_figures(measured)
        figures += measured
    print("Saved", harness.save_csv("mmc", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, json.JSONDecodeError) as error:
        sys.exit(f"bench: {error}")
