"""Times a 20 x 50 table of reflectance against its points run alone, and with reused paths."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness
from harness import BenchError, Figure

POINT = (harness.SOURCE / "examples" / "table.yaml").read_text(encoding="utf-8").split("\nsweep:")[0]
# Strong absorption makes the points short, which is where a sweep's own costs show most.
SWEEP = """
sweep:
  media.tissue.mua: {from: 0.2, to: 2, steps: 20, scale: log}
  media.tissue.musp: {from: 0.1, to: 2, steps: 50}
"""


def run_table(table: Path, photons: int, *options: object) -> tuple[float, list[dict[str, Any]]]:
    seconds, output = harness.execute(harness.on_one_core(harness.turbid_run(table, photons, *options)))
    return seconds, [json.loads(line) for line in output.splitlines()]


def transport_alone(scene: Path, photons: int, point: dict[str, Any]) -> float:
    settings = [word for key, value in point["point"].items() for word in ("--set", f"{key}={value!r}")]
    alone = harness.measure(harness.on_one_core(harness.turbid_run(scene, photons, *settings))).summary
    if alone["digest"] != point["digest"]:
        raise BenchError(f"{point['point']} has another digest when it runs alone")
    return float(alone["seconds_transport"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photons", type=int, default=100_000, help="of a point (default 100000)")
    photons = parser.parse_args().photons
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        scene, table = Path(folder) / "point.yaml", Path(folder) / "table.yaml"
        scene.write_text(POINT, encoding="utf-8")
        table.write_text(POINT + SWEEP, encoding="utf-8")
        seconds, points = run_table(table, photons)
        alone = sum(transport_alone(scene, photons, point) for point in points)
        reusing, _ = run_table(table, photons, "--set", "reuse_paths=true")
        sfdi, _ = run_table(harness.SOURCE / "examples" / "sfdi.yaml", photons)
    figures = [
        Figure(f"{len(points)} points, whole process", "s", [seconds]),
        Figure("against its own transport time", "x", [seconds / points[0]["seconds_transport"]]),
        Figure("against that of the points run alone", "x", [seconds / alone]),
        Figure("whole process, reusing paths", "s", [reusing]),
        Figure("examples/sfdi.yaml, whole process", "s", [sfdi]),
    ]
    harness.print_heading()
    harness.print_figures(figures)
    print("Saved", harness.save_csv("sweep", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
