"""Strikes whole hosts with seeded faults, and checks each job's digest, exit status, end and leftovers."""
import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import FEATURES, describe, make_case, write_input
from network import HERE, SANDBOX


def run_cleanly(turbid, feature):
    with tempfile.TemporaryDirectory() as folder:
        write_input(feature, Path(folder))
        run = subprocess.run([turbid, "run", "scene.yaml", "--threads", "1", "--json", "--quiet",
                              *FEATURES[feature][1]], cwd=folder, stdout=subprocess.PIPE, check=True)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    return {"digests": [line["digest"] for line in lines], "photons": sum(line["photons"] for line in lines)}


def run_case(build, case, clean, is_verbose):
    task = json.dumps([str(build / "test/hosts/turbid"), case, clean])
    trial = subprocess.run([*SANDBOX, sys.executable, "-B", HERE / "trial.py", task], capture_output=True, text=True,
                           errors="replace", check=False)
    findings = json.loads(trial.stdout) if trial.returncode == 0 else {"failure": "the sandbox failed"}
    verdict = f"FAILED: {findings['failure']}" if "failure" in findings else "passed"
    log = trial.stderr.splitlines() if "failure" in findings or is_verbose else []
    print(f"{describe(case)}: {verdict}\n" + "".join(f"  | {line}\n" for line in log if line.strip("- ")),
          end="", flush=True)
    return findings


def report(cases, results):
    total, passed, restarted = Counter(), Counter(), Counter()
    for case, findings in zip(cases, results):
        kind = case.fault + (", rank 0" if case.victim == case.hosts[0] else "")
        total[kind] += 1
        passed[kind] += "failure" not in findings
        restarted[kind] += findings.get("restarts", 0) > 0
    print(f"\n{'fault':20} cases passed restarted")
    for kind in sorted(total):
        print(f"{kind:20} {total[kind]:5} {passed[kind]:6} {restarted[kind]:9}")
    for key, words in [("seconds_after_result", "its result"), ("seconds_to_stop", "a stop")]:
        if seconds := sorted(findings[key] for findings in results if key in findings):
            print(f"a job ended {seconds[len(seconds) // 2]:.1f} s after {words} in the median,"
                  f" and {seconds[-1]:.1f} s at most")
    missed = sum(findings.get("missed", False) for findings in results)
    print(f"{passed.total()} of {len(cases)} passed; {missed} of the faults came after their job had ended")
    return passed.total() == len(cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--faults", type=int, default=100, help="how many cases (default 100)")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run just the cases of these numbers")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2 * os.cpu_count(), help="cases at once (default 2 for each core)")
    parser.add_argument("--verbose", action="store_true", help="print the logs of cases that pass, too")
    arguments = parser.parse_args()
    os.environ["PATH"] += ":/usr/sbin"
    if os.getuid() != 0 or not all(map(shutil.which, ["ip", "nft", "mpirun"])):
        sys.exit("this test needs root, iproute2, nftables and Open MPI")
    cases = [make_case(arguments.seed, number) for number in arguments.only or range(arguments.faults)]
    clean = {feature: run_cleanly(arguments.build / "turbid", feature) for feature in {case.feature for case in cases}}
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the sandboxes die with this process
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda case: run_case(arguments.build, case, clean[case.feature], arguments.verbose),
                                cases))
    sys.exit(not report(cases, results))


if __name__ == "__main__":
    main()
