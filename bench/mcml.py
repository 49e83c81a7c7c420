"""Times turbid against an installed MCML 1.x on one core, with the same input files, and compares the answers."""

from __future__ import annotations

import argparse
import math
import sys
import tempfile
from pathlib import Path

import harness
from harness import BenchError, Figure, Run, Words

PHOTONS = {"three": 500_000, "skin7": 30_000}  # of a run of MCML
TURBID_FACTOR = 10  # turbid runs more, so that both take seconds
TOTALS = ("specular", "reflected", "absorbed", "transmitted")  # in the order of an .mco
NAME_LINE, PHOTONS_LINE = 2, 3


def run_case(command: Words, case: str, photons: int) -> Run:
    """Appends an input to the command, and reads the totals from the .mco that it writes."""
    lines = (harness.SOURCE / "bench" / "mcml" / f"{case}.mci").read_text(encoding="ascii").splitlines()
    with tempfile.TemporaryDirectory(prefix="turbid-bench-") as folder:
        mci, mco = Path(folder) / "in.mci", Path(folder) / "out.mco"
        lines[NAME_LINE], lines[PHOTONS_LINE] = f"{mco} A", str(photons)
        mci.write_text("\n".join(lines) + "\n", encoding="utf-8")
        seconds, _ = harness.execute(harness.on_one_core([*command, mci]))
        rows = mco.read_text(encoding="utf-8").split("\nRAT")[1].splitlines()[1:]
    return Run(seconds, {"photons": photons} | {name: float(row.split()[0]) for name, row in zip(TOTALS, rows)})


def compare(case: str, theirs: Run, ours: Run) -> None:
    """MCML gives no errors; a share p of a photon's weight has a variance of at most p (1 - p)."""
    for name in TOTALS:
        share, other = ours.summary[name], theirs.summary[name]
        if abs(share - other) > 4 * math.sqrt(share * (1 - share) * (1 / theirs.photons + 1 / ours.photons)):
            raise BenchError(f"{case}: {name} is {share} from turbid and {other} from MCML")


def case_figures(mcml: Path, case: str, options: argparse.Namespace) -> list[Figure]:
    photons = max(1, round(PHOTONS[case] * options.scale))
    turbid = [harness.TURBID, "run", "--threads", 1, "--quiet", "--backend", options.backend]
    pairs = harness.interleave(
        lambda: run_case([mcml], case, photons),
        lambda: run_case(turbid, case, photons * TURBID_FACTOR),
        options.pairs,
    )
    for theirs, ours in pairs:
        compare(case, theirs, ours)
    return [
        Figure(f"{case}: MCML", "photons/s", [theirs.rate for theirs, _ in pairs]),
        Figure(f"{case}: turbid, {options.backend}", "photons/s", [ours.rate for _, ours in pairs]),
        Figure(f"{case}: speed-up", "x MCML", [ours.rate / theirs.rate for theirs, ours in pairs]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcml", type=Path, help="the MCML executable")
    options = harness.parse_peer_options(parser)
    figures: list[Figure] = []
    harness.print_heading()
    for case in PHOTONS:
        measured = case_figures(options.mcml.resolve(), case, options)
        harness.print_figures(measured)
        figures += measured
    print("Saved", harness.save_csv("mcml", harness.FIGURE_COLUMNS, [figure.row() for figure in figures]))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
