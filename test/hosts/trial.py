"""Runs one case as the first process of a sandbox. Its log goes to stderr, and its findings to stdout as JSON."""
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import namedtuple

from cases import FEATURES, Case, write_input
from network import HOSTS, ROOT, Network

TURBID = "/mnt/shared/turbid"
# In seconds: how long the whole job would last at the speed before the fault, and at that while the test waits.
BRISK, CRAWL = 6, 150
MAX_TIME, LONGEST_END, LONGEST_RETURN, LONGEST_JOB = 6, 30, 90, 150
SAVE_GAP, LOGGED_BATCHES = 0.3, 40
Batch = namedtuple("Batch", "host time first end")


class Failure(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Failure(complaint)


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


class Trial:
    def __init__(self, program, case, clean):
        self.case, self.clean, self.network = case, clean, Network()
        self.start, self.findings = time.monotonic(), {"restarts": 0}
        self.input_folder = case.hosts[0] if case.feature == "volume" else "shared"
        shutil.copy(program, ROOT / "shared/turbid")
        write_input(case.feature, ROOT / self.input_folder)
        (ROOT / "batches").touch()
        self.job = self.struck = None

    def note(self, text):
        print(f"[{time.monotonic() - self.start:.1f} s] {text}", file=self.network.log, flush=True)

    def set_duration(self, seconds):
        """Has the ranks go at the speed at which the whole run takes so long; None for full speed."""
        speed = self.clean["photons"] / len(self.case.hosts) / seconds if seconds else "inf"
        (ROOT / "next-speed").symlink_to(str(speed))
        (ROOT / "next-speed").replace(ROOT / "speed")

    def batches(self):
        rows = (line.split() for line in (ROOT / "batches").read_text().split("\n")[:-1])
        return [Batch(host, float(when), int(first), int(end)) for host, when, first, end in rows]

    def launch(self, *options):
        case = self.case
        words = [TURBID, "supervise", "mpirun", "--allow-run-as-root", "--host", ",".join(case.hosts),
                 "--bind-to", "none", "--mca", "plm_rsh_agent", f"{ROOT}/agent.sh", "--mca", "pml", "ob1",
                 "--mca", "btl", "self,tcp", "--mca", "mpi_yield_when_idle", "1",
                 *(["--enable-recovery"] if "recovery" in case.mode else []),
                 TURBID, "run", f"/mnt/{'shared' if self.input_folder == 'shared' else 'work'}/scene.yaml",
                 "-o", "out.h5", "--threads", "1", "--json", "--quiet", "--checkpoint-every", str(SAVE_GAP),
                 "--rank-timeout", str(case.timeout), *FEATURES[case.feature][1], *options,
                 *(["--scoring", "events"] if "events" in case.mode else []),
                 *(["--checkpoint", "saved"] if case.keeps_checkpoint else [])]
        self.note(" ".join(words))
        with (ROOT / "out").open("w") as out:
            self.job = self.network.start("h1", words, "/mnt/shared" if case.is_shared else "/mnt/work", out)

    def has_ended(self):
        return self.job.poll() is not None

    def restarts(self):
        return (ROOT / "log").read_text().count("starting the run again")

    def await_moment(self):
        case = self.case
        if case.share:
            wait_for(lambda: sum(b.end - b.first for b in self.batches()) >= case.share * self.clean["photons"]
                     or self.has_ended(), LONGEST_JOB)
        else:
            wait_for(lambda: any(p.words[1:2] == ["run"] for p in self.network.processes(case.victim)), LONGEST_JOB)
        require(not self.has_ended() or case.share == 1, "the job ended before its fault")

    def strike(self):
        fault, victim = self.case.fault, self.case.victim
        self.findings["missed"] = self.has_ended()
        self.set_duration(BRISK / 2 if fault in ("crash", "blackout", "isolation", "lost packets") else CRAWL)
        if fault == "lost packets":
            self.network.drop_packets(5)
        elif fault != "crash":
            self.network.unplug(victim)
        if fault in ("crash", "blackout", "max-time", "stop"):
            self.network.crash(victim)
        self.struck = time.monotonic()
        self.note(f"{fault} of {victim}")

    def heal(self):
        """The job crawls until each of its hosts has run photons again."""
        time.sleep(self.case.seconds)
        self.network.plug(self.case.victim)
        self.note("the link returns")
        # A batch that ends soon after may have been leased before the cut.
        since = time.monotonic()

        def idle_hosts():
            hosts = [batch.host for batch in self.batches() if batch.time > since]
            return [host for host in self.case.hosts if hosts.count(host) < 2]

        wait_for(lambda: not idle_hosts() or self.has_ended(), LONGEST_RETURN)
        self.note(f"hosts that do not work: {idle_hosts()}")
        self.findings["idle_hosts"] = idle_hosts()
        self.set_duration(BRISK)

    def finish(self, status, seconds=LONGEST_JOB):
        """Returns the summaries that were printed."""
        require(wait_for(self.has_ended, seconds), f"the job did not end within {seconds:.0f} s")
        self.note(f"exit status {self.job.returncode}")
        require(self.job.returncode == status, f"exit status {self.job.returncode}, not {status}")
        left = self.network.processes("h1")
        require(not left, f"processes left on the launcher's host: {[p.name for p in left]}")
        return [json.loads(line) for line in (ROOT / "out").read_text().splitlines()]

    def stop(self):
        if self.case.fault == "stop":
            time.sleep(self.case.seconds / 2)
            os.kill(next(p.pid for p in self.network.processes("h1") if "supervise" in p.words), signal.SIGTERM)
            self.note("SIGTERM")
        due = self.batches()[0].time + MAX_TIME if self.case.fault == "max-time" else time.monotonic()
        printed = self.finish(75, due + LONGEST_END - time.monotonic())
        self.findings["seconds_to_stop"] = time.monotonic() - due
        require(printed and all(line["status"] == "unfinished" for line in printed), "no summary of the stopped run")

    def launch_again(self):
        """As the user would, once the host is back."""
        self.network.boot(self.case.victim)
        self.set_duration(None)
        self.launch()

    def check_result(self, printed):
        ended = time.time()
        require([line["digest"] for line in printed] == self.clean["digests"], "stdout lacks the clean run's summary")
        results = list(ROOT.glob("*/out.h5"))
        require(results, "no result")
        for result in results:
            stored = subprocess.check_output([ROOT / "shared/turbid", "info", "--json", result])
            require([json.loads(line)["digest"] for line in stored.splitlines()] == self.clean["digests"],
                    "the result has another digest")
        self.findings["seconds_after_result"] = ended - min(result.stat().st_mtime for result in results)
        require(self.findings["seconds_after_result"] <= LONGEST_END, "the job ended too long after its result")

    def check_losses(self, summary):
        case = self.case
        self.findings.update(restarts=self.restarts(), ranks_lost=summary["ranks_lost"])
        require(not self.findings.get("idle_hosts"), f"after the cut, no work on {self.findings.get('idle_hosts')}")
        if case.fault in ("short cut", "lost packets"):
            require(not self.restarts() and not summary["ranks_lost"], "a short outage cost a rank or a restart")
        # Events are saved by all hosts at once, and records are found by running photons again.
        if not case.share or "events" in case.mode or case.feature == "records":
            return
        # Without a shared folder, a rank 0 that is cut off reaches no host's shards, and only it holds the earlier
        # stages of a run for a precision.
        is_apart = case.victim == case.hosts[0] and not case.is_shared
        if not is_apart or (case.feature != "precision" and (case.fault, case.victim) != ("isolation", "h1")):
            self.check_saved_work()

    def check_saved_work(self):
        """A host saves after each batch that ends a gap, so all but its last few must never run again."""
        # A rank 0 that is cut off takes the others for lost, and runs their photons by itself.
        apart = self.case.victim if self.case.fault == "isolation" else None
        batches = [b for b in self.batches() if b.host != apart]
        for host in set(self.case.hosts) - {self.case.victim}:
            earlier = [b for b in batches if b.host == host and b.time < self.struck]
            saved = [b for b in earlier[:-1] if b.time < earlier[-2].time - 2 * SAVE_GAP]
            again = [b for b in batches if b.time > self.struck
                     and any(b.first < s.end and s.first < b.end for s in saved)]
            require(not again, f"photons that {host} had saved were run again: {again[:1]}")

    def check_leftovers(self):
        for host in self.network.running:
            self.network.plug(host)

        def left():
            return [f"{host}:{p.name}" for host in self.network.running for p in self.network.processes(host)]

        require(wait_for(lambda: not left(), LONGEST_END), f"processes left: {left()}")
        # A host that was out of reach at the end cannot have been told to clean up.
        reached = set(HOSTS)
        if (self.case.fault, self.case.victim) == ("isolation", "h1"):
            reached = {"h1"}
        elif self.case.fault in ("crash", "blackout", "isolation"):
            reached.remove(self.case.victim)
        for folder in ["shared", *reached]:
            names = {path.name for path in (ROOT / folder).iterdir()} - {"turbid", "scene.yaml", "volume.raw"}
            require(not names or "out.h5" in names and names <= {"out.h5", "saved"}, f"files left in {folder}: {names}")

    def run(self):
        case = self.case
        self.set_duration(BRISK)
        self.launch(*(["--max-time", str(MAX_TIME)] if case.fault == "max-time" else []))
        self.await_moment()
        self.strike()
        if "cut" in case.fault:
            self.heal()
        elif case.fault in ("max-time", "stop"):
            self.stop()
            self.launch_again()
        elif "h1" not in self.network.running:
            self.job.wait()
            self.launch_again()
        printed = self.finish(0)
        self.check_result(printed)
        self.check_losses(printed[-1])
        self.check_leftovers()


def main():
    program, case, clean = json.loads(sys.argv[1])
    trial = Trial(program, Case(*case), clean)
    try:
        trial.run()
    except Failure as failure:
        trial.findings["failure"] = str(failure)
        for batch in trial.batches()[-LOGGED_BATCHES:]:
            trial.note(f"{batch.host} had run {batch.first} to {batch.end} at {batch.time - trial.start:.1f} s")
        trial.note(f"alive: {[(host, p.name) for host in HOSTS for p in trial.network.processes(host)]}")
    finally:
        print((ROOT / "log").read_text(errors="replace"), file=sys.stderr)
    print(json.dumps(trial.findings))


if __name__ == "__main__":
    main()
