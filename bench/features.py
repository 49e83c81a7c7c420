"""Measures what features cost: the time of transport with one, over that without it."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import harness
import turbid
from harness import Figure

EXAMPLES = Path(__file__).parents[1] / "examples"
SLAB = {"type": "layers", "layers": [{"medium": "it", "thickness": 10}]}
CUBE = {"type": "voxels", "size": [20, 20, 20], "spacing": 0.5, "origin": [-5, -5, 0], "fill": "it"}
SPHERES = {"mie": {"radius": 0.5, "n": 1.59}}
POLARISED = {"source.stokes": [1, 1, 0, 0], "tallies.back.stokes": "fixed"}
SLOPES = {"derivatives": ["media.it.mua", "media.it.mus"]}


def scene(geometry: dict[str, Any], phase: dict[str, Any]) -> dict[str, Any]:
    return {
        "units": "mm",
        "wavelength": 633,
        "media": {"it": {"mua": 0.02, "mus": 10, "n": 1.33, **phase}},
        "geometry": geometry,
        "source": {"type": "pencil"},
        "tallies": {"back": {"quantity": "reflectance"}},
    }


# A scene, and the settings of the runs with and without the feature.
CASES: dict[str, tuple[Any, dict[str, Any], dict[str, Any]]] = {
    "polarisation, layers": (scene(SLAB, SPHERES), POLARISED, {}),
    "polarisation, voxels": (scene(CUBE, SPHERES), POLARISED, {}),
    "two derivatives, layers": (scene(SLAB, {"g": 0.9}), SLOPES, {}),
    "two derivatives, voxels": (scene(CUBE, {"g": 0.9}), SLOPES, {}),
    "regions": (EXAMPLES / "regions.yaml", {}, {"regions": None}),
    "two sensitivities": (EXAMPLES / "banana.yaml", {}, {"tallies": None}),
}


def seconds(given: Any, settings: dict[str, Any]) -> float:
    result = turbid.run(given, photons=2e5, threads=1, quiet=True, set=settings)
    return float(result.summary["seconds_transport"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each case (default 3)")
    runs = range(parser.parse_args().runs)
    figures = [
        Figure(name, "x", [seconds(given, using) / seconds(given, without) for _ in runs])
        for name, (given, using, without) in CASES.items()
    ]
    harness.print_heading()
    harness.print_figures(figures)
    print("Saved", harness.save_csv("features", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    main()
