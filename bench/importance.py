"""Measures what importance gains on one core: relative variance times processor time, against a plain run.

Times are those of whole processes, so they include computing the map. Each mean is checked against a plain run's.
"""

from __future__ import annotations

import argparse
import json
import math
import resource
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
import mcml
import mcx
from harness import BenchError, Run

SCENES = harness.SOURCE / "bench" / "importance"
COLUMNS = ("scene", "plain: s to 1%", "importance: s to 1%", "gain", "mean / plain", "+-")
MOST_PHOTONS = 10**9  # of a run to a precision
LEAST_HISTORIES = 50  # effective ones, (mean / error)^2, behind any figure that is used
MCML_PHOTONS, UMCX_PHOTONS = 100_000, 30_000

# On the scalp of USC 19-5, at these straight distances from the source in MCX's example.
CHANNELS = {"mm20": [131.08, 109.61, 196.0], "mm30": [129.85, 119.34, 193.98], "mm40": [128.03, 128.76, 190.96]}
CHANNEL_RADIUS, WIDE_RADIUS = 1.5, 10
ATLAS_PHOTONS, ATLAS_PRECISION, ATLAS_CHECK_PRECISION = 400_000, 0.04, 0.07


@dataclass(frozen=True)
class Case:
    scene: str
    goal: str
    photons: int  # of the plain run
    precision: float  # of the run with importance
    disk: tuple[float, float] | None = None  # a small detector's distance from the beam, and its radius
    peer: str | None = None


CASES = (
    Case("head-layers", "far", 1_000_000, 0.01, (30, 1.5), "MCML"),
    Case("head-voxels", "far", 1_000_000, 0.01, (30, 1.5), "uMCX"),
    Case("deep", "deep", 3_000_000, 0.005),
    Case("fibre-layers", "fibre", 1_000_000, 0.005, (0.5, 0.1)),
    Case("fibre-voxels", "fibre", 1_000_000, 0.01, (0.5, 0.1)),
    Case("reflectance", "all", 1_000_000, 0.0007),
)


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float

    @property
    def relative_variance(self) -> float:
        return (self.error / self.mean) ** 2


@dataclass(frozen=True)
class Row:
    name: str
    plain_seconds: float  # to 1%
    seconds: float
    agreement: Estimate  # a mean with importance over a plain run's

    def cells(self) -> tuple[str, float, float, float, float, float]:
        gain = self.plain_seconds / self.seconds
        return self.name, self.plain_seconds, self.seconds, gain, self.agreement.mean, self.agreement.error


def in_processor_time(measure: Callable[[], Run]) -> Run:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    summary = measure().summary
    return Run(spent() - before, summary)


def run(scene: Path, settings: dict[str, object], photons: float, *options: object) -> Run:
    sets = [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    command = harness.on_one_core(harness.turbid_run(scene, math.ceil(photons), *sets, *options))
    return in_processor_time(partial(harness.measure, command))


def run_plain(scene: Path, settings: dict[str, object], photons: float) -> Run:
    """Its seed differs, so that its errors are independent of those with importance."""
    return run(scene, settings | {"seed": 2}, photons)


def run_aimed(scene: Path, settings: dict[str, object], goal: str, precision: float) -> Run:
    return run(scene, settings | {"seed": 1, "importance": goal}, MOST_PHOTONS, "--precision", precision)


def estimate(result: Run, goal: str) -> Estimate:
    figure = (result.summary.get("detectors", {}) | result.summary.get("regions", {}))[goal]
    if not figure["stderr"] or (figure["mean"] / figure["stderr"]) ** 2 < LEAST_HISTORIES:
        raise BenchError(f"'{goal}' rests on too few histories of {result.photons}; raise --scale")
    return Estimate(figure["mean"], figure["stderr"])


def seconds_to_one_percent(result: Run, relative_variance: float) -> float:
    return result.seconds * relative_variance / 0.01**2


def agreement(name: str, aimed: Estimate, plain: Estimate) -> Estimate:
    if abs(aimed.mean - plain.mean) > 4 * math.hypot(aimed.error, plain.error):
        raise BenchError(f"{name}: {aimed} with importance, but {plain} without")
    ratio = aimed.mean / plain.mean
    return Estimate(ratio, ratio * math.sqrt(aimed.relative_variance + plain.relative_variance))


def measure_plain(case: Case, photons: float) -> tuple[Run, Estimate, float]:
    """Gives the run, the goal's mean, and the relative variance that a plain run of those photons has.

    A small disk would catch too few packets, so a ring about the beam takes its place. Over both, r^2 has the same mean
    and variance. By symmetry, the disk has its area's share of the ring's mean and of its mean square.
    """
    scene = SCENES / f"{case.scene}.yaml"
    if not case.disk:
        plain = run_plain(scene, {}, photons)
        found = estimate(plain, case.goal)
        return plain, found, found.relative_variance
    distance, radius = case.disk
    middle, half = distance**2 + radius**2 / 2, radius * math.sqrt(3 * distance**2 + radius**2 / 4)
    keys = {"position": [0, 0, 0], "radius": math.sqrt(middle + half), "inner_radius": math.sqrt(middle - half)}
    plain = run_plain(scene, {f"detectors.{case.goal}.{key}": value for key, value in keys.items()}, photons)
    ring, share = estimate(plain, case.goal), radius**2 / (2 * half)
    relative_variance = (ring.relative_variance + 1 / plain.photons) / share - 1 / plain.photons
    return plain, Estimate(ring.mean * share, ring.error * share), relative_variance


def run_peer(peer: str, program: Path, scale: float) -> Run:
    """On the head, scoring as little as it can. uMCX reads ZLayers as depths. `absorbed` is a share of the light that enters."""
    if peer == "uMCX":
        case = mcx.Case(peer, [program], mcx.INPUTS / "head.json", math.ceil(UMCX_PHOTONS * scale), 1)
        return in_processor_time(partial(mcx.run_peer, case, case.photons))
    theirs = in_processor_time(partial(mcml.run_case, [program], "head", math.ceil(MCML_PHOTONS * scale)))
    absorbed = theirs.summary["absorbed"] / (1 - theirs.summary["specular"])
    return Run(theirs.seconds, theirs.summary | {"absorbed": absorbed})


def peer_row(peer: str, theirs: Run, plain: Run, ours: Row) -> Row:
    """The peers give no errors. They weigh packets as a plain run does, so they need as many photons.

    What is compared is the absorbed share p, whose variance is at most p (1 - p).
    """
    absorbed = plain.summary["balance"]["absorbed"]
    share, other = absorbed["mean"], theirs.summary["absorbed"]
    bound = math.sqrt(share * (1 - share) / theirs.photons)
    agrees = agreement(f"absorbed, against {peer}", Estimate(share, absorbed["stderr"]), Estimate(other, bound))
    return Row(f"{ours.name}: {peer}", ours.plain_seconds * plain.rate / theirs.rate, ours.seconds, agrees)


def case_rows(case: Case, peers: dict[str, Path], scale: float) -> Iterator[Row]:
    plain, reference, relative_variance = measure_plain(case, case.photons * scale)
    aimed = run_aimed(SCENES / f"{case.scene}.yaml", {}, case.goal, case.precision / math.sqrt(scale))
    found = estimate(aimed, case.goal)
    row = Row(
        case.scene,
        seconds_to_one_percent(plain, relative_variance),
        seconds_to_one_percent(aimed, found.relative_variance),
        agreement(case.scene, found, reference),
    )
    yield row
    if case.peer in peers:
        yield peer_row(case.peer, run_peer(case.peer, peers[case.peer], scale), plain, row)


def channels(radius: float) -> dict[str, object]:
    balls = {name: {"shape": "ball", "position": place, "radius": radius} for name, place in CHANNELS.items()}
    return {"tallies": None, "detectors": balls}


def atlas_rows(atlas: Path, scale: float) -> Iterator[Row]:
    """One run serves all three channels.

    A plain run would detect almost nothing, and a head has no symmetry. But a packet's weight is exp(-sum of mua times
    path), so the mean square of a plain run's scores is the signal with every mua doubled. That leaves out roulette,
    which would only add to the plain variance. The means are compared on channels that are wide enough for a plain run.
    """
    media = json.loads(atlas.read_text(encoding="utf-8"), strict=False)["Domain"]["Media"]
    doubled = {f"media.label{i}.mua": 2 * medium["mua"] for i, medium in enumerate(media) if i and medium["mua"]}
    rough = ATLAS_CHECK_PRECISION / math.sqrt(scale)
    plain = run_plain(atlas, channels(WIDE_RADIUS), ATLAS_PHOTONS * scale)
    wide = run_aimed(atlas, channels(WIDE_RADIUS), "detectors", rough)
    squares = run_aimed(atlas, channels(CHANNEL_RADIUS) | doubled, "detectors", rough)
    aimed = run_aimed(atlas, channels(CHANNEL_RADIUS), "detectors", ATLAS_PRECISION / math.sqrt(scale))
    entering = 1 - plain.summary["balance"]["specular"]["mean"]
    for name in CHANNELS:
        found = estimate(aimed, name)
        relative_variance = (entering * estimate(squares, name).mean / found.mean**2 - 1) / plain.photons
        yield Row(
            f"atlas, {name[2:]} mm",
            seconds_to_one_percent(plain, relative_variance),
            seconds_to_one_percent(aimed, found.relative_variance),
            agreement(name, estimate(wide, name), estimate(plain, name)),
        )


def all_rows(options: argparse.Namespace) -> Iterator[Row]:
    peers = {name: path.resolve() for name, path in (("MCML", options.mcml), ("uMCX", options.umcx)) if path}
    for case in CASES:
        if not options.only or case.scene in options.only:
            yield from case_rows(case, peers, options.scale)
    if options.atlas and (not options.only or "atlas" in options.only):
        yield from atlas_rows(options.atlas.resolve(), options.scale)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--atlas", type=Path, help="USC_19-5_atlas.json, from MCX's examples")
    parser.add_argument("--mcml", type=Path, help="an MCML 1.x executable")
    parser.add_argument("--umcx", type=Path, help="a uMCX executable")
    parser.add_argument("--only", action="append", choices=[*(case.scene for case in CASES), "atlas"], help="may repeat")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the photons (default 1)")
    options = parser.parse_args()
    if not 0 < options.scale < math.inf:
        parser.error("--scale must be positive")
    if "atlas" in (options.only or []) and not options.atlas:
        parser.error("--only atlas needs --atlas")
    table = []
    print("{:<20}{:>16}{:>21}{:>10}{:>14}{:>7}".format(*COLUMNS), flush=True)
    for row in all_rows(options):
        print("{:<20}{:>16.5g}{:>21.3g}{:>10.1f}{:>14.3f}{:>7.3f}".format(*row.cells()), flush=True)
        table.append(row.cells())
    print("Saved", harness.save_csv("importance", COLUMNS, table))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
