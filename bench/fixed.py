"""Times what a run costs besides its photons: large grids, many regions, many shapes and calls from Python."""

from __future__ import annotations

import argparse
import json
import math
import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import harness
import numpy as np
import turbid
from harness import BenchError, Figure

Scene = dict[str, Any]
TISSUE = {"mua": 0.05, "mus": 2, "g": 0.5, "n": 1.4}
CLEAR = {"mua": 0.005, "mus": 1, "g": 0.01, "n": 1.37}
FLUENCE = {"fluence": {"quantity": "fluence", "grid": "voxels"}}


def cube(side: int, spacing: float, photons: int, medium: Scene, **keys: object) -> Scene:
    half = side * spacing / 2
    geometry = {"type": "voxels", "size": [side] * 3, "spacing": spacing, "origin": [-half, -half, 0], "fill": "tissue"}
    scene = {"units": "mm", "photons": photons, "media": {"tissue": medium}, "geometry": geometry}
    return scene | {"source": {"type": "pencil"}} | keys


def with_regions(count: int) -> Scene:
    regions = {f"r{i}": {"box": {"z": [0, 1 + 0.15 * i]}} for i in range(count)}
    return cube(100, 0.4, 20_000, TISSUE, tallies=FLUENCE, regions=regions)


def with_cylinders(surfaces: str) -> Scene:
    scene, draw = cube(215, 0.1, 100, TISSUE), random.Random(1)

    def point(z: float) -> list[float]:
        return [draw.uniform(-10.75, 10.75), draw.uniform(-10.75, 10.75), z]

    shapes = [{"type": "cylinder", "from": point(0), "to": point(21.5), "radius": 0.1, "medium": "blood"} for _ in range(1000)]
    scene["media"]["blood"] = TISSUE | {"mua": 5}
    scene["geometry"] |= {"surfaces": surfaces, "shapes": shapes}
    return scene


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(scene: Scene, *options: object) -> tuple[float, float]:
    """The wall time and the processor time of a whole process."""
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        path = Path(folder) / "scene.yaml"
        path.write_text(json.dumps(scene), encoding="utf-8")
        before = processor_seconds()
        done = harness.measure([harness.TURBID, "run", path, "--json", "--quiet", *options])
    if done.photons != scene["photons"]:
        raise BenchError(f"{done.photons} photons ran, and not {scene['photons']}")
    return done.seconds, processor_seconds() - before


def call(scene: Scene) -> float:
    """The seconds from a dict with an array of labels to the fluence as xarray data, with its photons, on one thread."""
    geometry = {key: value for key, value in scene["geometry"].items() if key not in ("fill", "size")}
    geometry |= {"file": np.ones(scene["geometry"]["size"], np.uint8), "labels": {1: "tissue"}}
    start = time.perf_counter()
    fluence = turbid.run(scene | {"geometry": geometry}, threads=1)["fluence"]["mean"]
    seconds = time.perf_counter() - start
    if not 0 < fluence.sel(x=0.01, y=0.01, z=0, method="nearest") < math.inf:
        raise BenchError("no light is where the beam enters")
    return seconds


def grid_figures(name: str, scene: Scene, runs: int) -> list[Figure]:
    walls, processors = zip(*(run(scene) for _ in range(runs)), strict=True)
    return [Figure(f"{name}, wall", "s", walls), Figure(f"{name}, processor", "s", processors)]


def figures_of(runs: int) -> list[Figure]:
    def alone(scene: Scene) -> float:
        return run(scene, "--threads", 1)[1]

    each = range(runs)
    small, large = cube(20, 0.5, 100, TISSUE, tallies=FLUENCE), cube(200, 0.1, 100, TISSUE, tallies=FLUENCE)
    return [
        *grid_figures("460^3, lit in part", cube(460, 0.2, 2000, TISSUE, tallies=FLUENCE), runs),
        *grid_figures("460^3, lit thinly all over", cube(460, 0.2, 2000, CLEAR, tallies=FLUENCE), runs),
        Figure("256 regions against 2", "x", [alone(with_regions(256)) / alone(with_regions(2)) for _ in each]),
        *(Figure(f"1,000 cylinders, {kind}", "s", [alone(with_cylinders(kind)) for _ in each]) for kind in ("faces", "smooth")),
        Figure("a call on 20^3", "ms", [1e3 * call(small) for _ in range(10 * runs)]),
        Figure("a call on 200^3", "ms", [1e3 * call(large) for _ in each]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each scene (default 3)")
    figures = figures_of(parser.parse_args().runs)
    harness.print_heading()
    harness.print_figures(figures)
    print("Saved", harness.save_csv("fixed", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
