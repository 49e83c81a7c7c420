"""Kills and stops ranks at seeded points, and checks that every run ends in the clean run's digest."""
import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py

# The sums take more than one block of a transfer or a reduction.
MAP = "tallies: {map: {quantity: absorption, x: {from: -9, to: 2, bins: 220}, y: {from: -9, to: 9, bins: 200}}}\n"
GEL = "units: mm\nmedia: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}\n"
ROD = GEL + MAP + """geometry: {type: cylinder, radius: 2, medium: gel}
source: {type: pencil, position: [-3, 0.5, 0], direction: [1, 0, 0]}
"""
SLAB = GEL + """geometry: {type: layers, layers: [{medium: gel, thickness: 2}]}
source: {type: pencil}
detectors: {far: {position: [2, 0, 0], radius: 1}}
"""
# Its volume is large enough to be spread along a tree.
BLOCK = GEL + """geometry: {type: voxels, size: [50, 50, 30], spacing: 0.2, origin: [-5, -5, 0], fill: gel}
separate_sources: true
sources: {a: {type: pencil, position: [0, 0, 0]}, b: {type: disk, radius: 1, position: [1, 0, 0]}}
detectors: {far: {position: [2, 0, 0], radius: 1}}
tallies: {depth: {quantity: sensitivity, z: {from: 0, to: 6, bins: 6}}}
records: 300
"""
# A scene and its options. A new feature adds a line; their count has no factor in common with that of the kinds.
FEATURES = {
    "histogram": (ROD, "-n 50021"),
    "events": (ROD, "-n 3021 --scoring events"),
    "precision": (ROD, "-n 1e6 --precision 0.002 --no-error-bars"),
    "sweep": (SLAB + "sweep: {media.gel.mua: [1, 2], media.gel.mus: [2, 3]}\nreuse_paths: true\n", "-n 25021"),
    "records": (BLOCK, "-n 50021"),
    "importance": (SLAB + MAP, "-n 50021 --importance far"),
    "events with records": (BLOCK, "-n 3021 --scoring events"),
    "events to a precision": (SLAB + MAP, "-n 1e6 --precision 0.05 --scoring events"),
    "sweep of events": (ROD + "sweep: {media.gel.mus: [2, 3]}\n", "-n 1521 --scoring events"),
    "sweep to a precision": (ROD + "sweep: {media.gel.mus: [2, 3]}\n", "-n 1e6 --precision 0.003"),
    "no error bars": (SLAB + MAP, "-n 50021 --no-error-bars"),
}
RUN = ["run", "scene.yaml", "--json", "--quiet"]
RANKS, RANK_TIMEOUT, LONGEST_JOB = 4, 1, 90
# Each stage of strike.c, with about as many steps as it has.
STAGES = {"opening": 120, "transport": 6, "checkpoint": 30, "reduce": 24, "second reduce": 16, "closing": 30}
# What a point does: its stage, whether the launcher tolerates failures, the victims and their fate.
KINDS = [
    ("transport", True, "half", "kill"),
    ("reduce", True, "one", "freeze"),
    ("checkpoint", True, "one", "doze"),
    ("transport", True, "root", "kill"),
    ("reduce", True, "one", "kill"),
    ("checkpoint", False, "root", "kill"),
    ("restart", False, "root", "kill"),
    ("reduce", False, "any", "kill"),
    ("second reduce", True, "one", "any"),
    ("transport", True, "one", "doze"),
    ("transport", True, "half", "any"),
    ("checkpoint", True, "half", "any"),
    ("checkpoint", True, "root", "any"),
    ("reduce", True, "half", "any"),
    ("reduce", True, "root", "any"),
    ("restart", True, "any", "any"),
    ("closing", True, "any", "any"),
    ("closing", False, "root", "kill"),
    ("transport", False, "any", "any"),
    ("checkpoint", False, "one", "any"),
    ("reduce", False, "one", "any"),
]
Strike = namedtuple("Strike", "stage step fate wake")


class Failure(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Failure(complaint)


class Point:
    def __init__(self, options, number):
        self.options, self.number = options, number
        self.random = random.Random(f"{options.seed} {number}")
        self.stage, self.recovers, victims, fate = KINDS[number % len(KINDS)]
        self.feature = list(FEATURES)[number % len(FEATURES)]
        self.network = self.random.choice(["vader", "tcp"])
        self.threads = self.random.choice([1, 2])
        self.saves = self.stage in ("checkpoint", "restart") or self.random.random() < 0.7
        others = self.random.sample(range(1, RANKS), RANKS - 1)
        ranks = {"root": [0], "one": others[:1], "half": others[:RANKS // 2],
                 "any": [self.random.randrange(RANKS)]}[victims]
        stage = "opening" if self.stage == "restart" else self.stage
        self.strikes = {rank: self.draw(rank, stage, fate) for rank in ranks}
        if stage == "second reduce":
            self.strikes[others[-1]] = self.draw(others[-1], "transport", "kill")
        self.log = ""

    def __str__(self):
        strikes = ", ".join(f"{s.fate} rank {rank} at {s.stage} {s.step}" for rank, s in self.strikes.items())
        mode = "recovery" if self.recovers else "plain"
        return f"point {self.number} ({self.feature}, {mode}, {self.network}): {strikes}"

    def draw(self, rank, stage, fate):
        if fate == "any":
            fate = self.random.choice(["kill", "freeze", "doze"])
        # A dozing rank wakes about when it is given up, or later, but before it would end itself.
        wake = int(1000 * RANK_TIMEOUT * self.random.uniform(0.9, 4)) if fate == "doze" else 0
        # With events only rank 0 saves, and the sums are added as the photons run.
        if "events" in self.feature and ("reduce" in stage or (stage == "checkpoint" and rank)):
            return Strike("transport", self.random.randint(1, 150), fate, wake)
        return Strike(stage, self.random.randint(1, STAGES[stage]), fate, wake)

    def launch(self, ranks, strikes):
        """Returns whether the job printed a summary, and how many ranks it must have counted lost."""
        command = ["timeout", "-k", "5", str(LONGEST_JOB), self.options.mpirun, "--oversubscribe", "-np", str(ranks)]
        command += self.options.recovery.split() if self.recovers else []
        command += [self.options.build / "test/chaos/turbid", *RUN, *FEATURES[self.feature][1].split()]
        command += ["--threads", str(self.threads)]
        command += ["--rank-timeout", str(RANK_TIMEOUT)]
        interval = "0.2" if "events" in self.feature and self.stage != "restart" else "0.01"
        command += ["--checkpoint", "saved", "--checkpoint-every", interval] if self.saves else []
        environment = dict(
            os.environ, OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1",
            OMPI_MCA_btl=f"self,{self.network}", OMPI_MCA_btl_tcp_if_include="lo", TMPDIR=str(self.folder),
            OMPI_MCA_btl_vader_backing_directory=str(self.folder), OMPI_MCA_odls_base_sigkill_timeout="0")
        for rank, strike in strikes.items():
            number = signal.SIGKILL if strike.fate == "kill" else signal.SIGSTOP
            environment[f"STRIKE_{rank}"] = f"{list(STAGES).index(strike.stage)} {strike.step} {number:d} {strike.wake}"
        job = subprocess.run(command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL,
                             capture_output=True, text=True, errors="replace", check=False)
        self.log += job.stderr
        require(job.returncode not in (124, -signal.SIGKILL), "the job did not end by itself")
        # Open MPI 4's own mpirun may crash as it ends a job with a frozen rank.
        has_crashed = "Process received signal" in job.stderr and "mpirun(" not in job.stderr
        require("Sanitizer" not in job.stderr and not has_crashed, "a rank crashed")
        missed = 0
        for rank, strike in strikes.items():
            mark = self.folder / f"struck.{rank}"
            # Rank 0's death may end a rank that has yet to be struck.
            require(mark.exists() or (0 in strikes and rank), f"rank {rank} was not struck")
            # A rank that has sent its sums, or that wakes in time, need not be missed.
            missed += mark.exists() and strike.fate != "doze" and mark.read_text() == "early"
            mark.unlink(missing_ok=True)
        return '"digest"' in job.stdout, missed

    def check(self, clean):
        if self.stage == "restart":
            self.launch(self.random.randint(2, RANKS), {0: Strike("transport", 40 if "events" in self.feature else 8, "kill", 0)})
        has_ended, missed = self.launch(RANKS, self.strikes)
        if self.recovers and 0 not in self.strikes:
            require(has_ended, "the survivors did not finish")
        elif not has_ended:
            missed = 0
            require(self.launch(self.random.randint(1, 3), {})[0], "the restart did not finish")
        require(outcome_in(self.folder) == clean, "the digest or the records are not the clean run's")
        with h5py.File(self.folder / "scene.h5") as result:
            lost, resumed = result.attrs["ranks_lost"], result.attrs["photons_resumed"]
        require(lost >= missed or 0 in self.strikes, f"{lost} ranks were counted lost")
        require(self.stage != "restart" or resumed, "the restart resumed nothing")
        subprocess.run([self.options.build / "turbid", "info", "scene.h5"], cwd=self.folder, capture_output=True, check=True)

    def run(self, outcomes):
        self.folder = scene_folder(self.feature)
        try:
            self.check(outcomes[self.feature])
        except (Failure, subprocess.CalledProcessError) as failure:
            print(f"{self}: FAILED: {failure}; see {self.folder}\n{self.log[-1500:]}", file=sys.stderr, flush=True)
            return False
        shutil.rmtree(self.folder)
        print(self, flush=True)
        return True


def scene_folder(feature):
    folder = Path(tempfile.mkdtemp(prefix="turbid-chaos-"))
    (folder / "scene.yaml").write_text(FEATURES[feature][0])
    return folder


def outcome_in(folder):
    with h5py.File(folder / "scene.h5") as result:
        records = result.get("detectors/far/records/weight")
        return result.attrs["digest"], [] if records is None else records[()].tolist()


def clean_outcome(options, feature):
    folder = scene_folder(feature)
    command = [options.build / "turbid", *RUN, *FEATURES[feature][1].split(), "--threads", "1"]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    outcome = outcome_in(folder)
    shutil.rmtree(folder)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--points", type=int, default=900)
    parser.add_argument("--first", type=int, default=0, help="the number of the first point")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=8, help="points at a time; they mostly wait")
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    version = subprocess.check_output([options.mpirun, "--version"], text=True)
    options.recovery = "--enable-recovery" if ") 4." in version else "--with-ft ulfm"
    outcomes = {feature: clean_outcome(options, feature) for feature in FEATURES}
    with ThreadPoolExecutor(options.jobs) as pool:
        numbers = range(options.first, options.first + options.points)
        passed = sum(pool.map(lambda number: Point(options, number).run(outcomes), numbers))
    print(f"{passed} of {options.points} points ended in the clean run's digest")
    return passed != options.points


if __name__ == "__main__":
    sys.exit(main())
