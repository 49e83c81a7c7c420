"""Measures what probes gain for a camera: processor time x the pixels' variance, without them over that with them."""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from typing import Any

import harness
import turbid
from harness import Figure

CAMERA = {"position": [0, 0, -50], "aperture": 5, "focus": 50, "field": 10, "pixels": 50}
LAYERS = {"type": "layers", "layers": [{"medium": "tissue", "thickness": 10}]}
VOXELS = {"type": "voxels", "size": [100, 100, 50], "spacing": 0.2, "origin": [-10, -10, 0], "fill": "tissue"}


def slab(geometry: dict[str, Any], g: float, n: float) -> dict[str, Any]:
    return {
        "units": "mm",
        "media": {"tissue": {"mua": 0.03, "musp": 1.5, "g": g, "n": n}},
        "geometry": geometry,
        "source": {"type": "rectangle", "width": 10, "height": 12, "direction": [1, 0, 2]},
        "tallies": {"view": {"quantity": "image", "camera": CAMERA}},
    }


SCENES = {
    "vein": Path(__file__).parents[1] / "examples/vein.yaml",
    "layers, g 0.8": slab(LAYERS, 0.8, 1.4),
    "layers, g 0.9": slab(LAYERS, 0.9, 1.4),
    "voxels, g 0.9": slab(VOXELS, 0.9, 1.4),
    "layers, g 0.9, n 1": slab(LAYERS, 0.9, 1),
}


def cost(scene: Any, probes: bool, seed: int) -> float:
    start = time.process_time()
    result = turbid.run(scene, photons=4e5, seed=seed, threads=1, quiet=True, set={"tallies.view.camera.probes": probes})
    return (time.process_time() - start) * (result["view"]["stderr"] ** 2).mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each scene (default 3)")
    seeds = range(1, parser.parse_args().runs + 1)
    figures = [
        Figure(name, "x", [cost(scene, False, seed) / cost(scene, True, seed) for seed in seeds])
        for name, scene in SCENES.items()
    ]
    harness.print_heading()
    harness.print_figures(figures)
    print("Saved", harness.save_csv("camera", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    main()
