"""Sets the estimated truncation errors of seeded random gratings against their distance from a far finer solution."""

from __future__ import annotations

import argparse
import json
import random
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from harness import BenchError

Keys = dict[str, Any]


@dataclass(frozen=True)
class Family:
    name: str
    is_crossed: bool
    is_metal: bool
    orders: tuple[int, ...]
    finest: int


FAMILIES = (
    Family("dielectric lines", False, False, (4, 6, 8, 11, 16, 23, 32), 128),
    Family("metal lines", False, True, (8, 11, 16, 23, 32, 45), 181),
    Family("dielectric disks and rectangles", True, False, (3, 4, 5, 6, 7, 8), 18),
    Family("metal disks and rectangles", True, True, (4, 5, 6, 7, 8), 16),
)


def random_grating(family: Family, draw: random.Random) -> Keys:
    """The period is 1. Crossed gratings have two mirrors, so that their finest solution is affordable."""
    size = draw.uniform(0.25, 0.85)
    shapes: list[Keys] = [
        {"type": "disk", "radius": size / 2},
        {"type": "rectangle", "size": [size, draw.uniform(0.25, 0.85)]},
    ]
    shape = draw.choice(shapes) if family.is_crossed else {"type": "line", "width": size}
    indices: list[Any] = [1, [draw.uniform(0.1, 1.5), draw.uniform(3, 7)] if family.is_metal else draw.uniform(1.4, 3.5)]
    draw.shuffle(indices)
    thickness = draw.uniform(0.05, 0.3 if family.is_metal else 1)
    layer = {"thickness": thickness, "n": indices[0], "shapes": [{**shape, "n": indices[1]}]}
    light = {
        "wavelength": draw.uniform(0.8, 2.5),
        "theta": 0 if family.is_crossed else draw.uniform(0, 60),
        "polarization": draw.choice("sp"),
    }
    surface = {"period": [1, 1] if family.is_crossed else 1, "n_below": 1.5, "layers": [layer]}
    return {"units": "um", "grating": surface, "light": light}


def solve(keys: Keys) -> list[Keys]:
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        path = Path(folder) / "grating.yaml"
        path.write_text(json.dumps(keys), encoding="utf-8")
        _, output = harness.execute([harness.TURBID, "grating", path, "--json", "--threads", 1, "--no-mode-table"])
    return [json.loads(line) for line in output.splitlines()]


def shares(point: Keys) -> dict[str, float]:
    found = {"absorbed": 1 - point["reflected"] - point["transmitted"]}
    for part in (point, *point["orders"]):
        for side in ("reflected", "transmitted"):
            found[f"{side} {part.get('order')}"] = part[side]
    return found


def ratios_of(family: Family, draw: random.Random) -> list[tuple[float, float]]:
    """For each number of orders: the error over its estimate, and the estimate."""
    *points, finest = solve({**random_grating(family, draw), "sweep": {"orders": [*family.orders, family.finest]}})
    return [
        (max(abs(value - shares(point).get(name, 0)) for name, value in shares(finest).items()) / estimate, estimate)
        for point in points
        if (estimate := point["truncation_error"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gratings", type=int, default=20, help="of each family (default 20)")
    count = parser.parse_args().gratings
    print("family | estimates | exceeded | median error / estimate | greatest | estimates up to 1e-3 | errors above it")
    for seed, family in enumerate(FAMILIES):
        draw = random.Random(seed)
        pairs = [pair for _ in range(count) for pair in ratios_of(family, draw)]
        ratios = [ratio for ratio, _ in pairs]
        met = [ratio * estimate for ratio, estimate in pairs if estimate <= 1e-3]
        print(
            f"{family.name} | {len(ratios)} | {sum(ratio > 1 for ratio in ratios)} | {statistics.median(ratios):.2f} | "
            f"{max(ratios):.1f} | {len(met)} | {sum(error > 1e-3 for error in met)}",
            flush=True,
        )


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
