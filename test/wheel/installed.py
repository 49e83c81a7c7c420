"""Runs in a clean root, beside the scenes and the summaries that the checkout's build gave for them."""

import json
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

DIGEST = json.loads(Path("milk.json").read_text())["digest"]
GRATING = json.loads(Path("lines.json").read_text())

TURBID = f"""
import turbid
result = turbid.run("milk.yaml", photons=2000, threads=2)
assert result.summary["digest"] == "{DIGEST}"
assert turbid.open("milk.h5").summary["digest"] == "{DIGEST}"
assert turbid.run("lines.yaml")["totals/reflected"]["mean"].item() == {GRATING["reflected"]}
result.save(name)
"""

# Each of these brings its own HDF5 or OpenBLAS.
NEIGHBOURS = """
import h5py, numpy, scipy.linalg
with h5py.File("milk.h5") as file:
    assert len(file) > 0
matrix = numpy.random.default_rng(1).random((300, 300))
assert numpy.allclose(scipy.linalg.inv(matrix) @ matrix, numpy.eye(300))
"""


def command(line):
    return subprocess.run(["turbid", *line.split()], check=False, capture_output=True, text=True, timeout=60)


class Installed(unittest.TestCase):
    def test_the_root_is_clean(self):
        self.assertEqual([name for name in ("cc", "make", "mpirun", "gnuplot") if shutil.which(name)], [])

    def summary(self, line):
        done = command(f"{line} --json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_the_command_gives_the_checkouts_results(self):
        self.assertEqual(self.summary("run milk.yaml -n 2000 -o a.h5")["digest"], DIGEST)
        self.assertEqual(self.summary("grating lines.yaml -o b.h5")["orders"], GRATING["orders"])

    def test_the_command_keeps_its_exit_status(self):
        self.assertEqual(command("run absent.yaml").returncode, 2)

    def test_a_signal_makes_the_command_save_and_stop(self):
        line = "turbid run milk.yaml -n 1e10 -o stopped.h5 --threads 1"
        with subprocess.Popen(line.split(), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as run:
            run.stderr.readline()
            run.send_signal(signal.SIGTERM)
            run.communicate(timeout=60)
        self.assertEqual(run.returncode, 75)

    def test_plot_names_what_it_needs(self):
        done = command("plot milk.h5 -o milk.png")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("apt install gnuplot-nox", done.stderr)

    def test_the_package_works_before_and_after_its_neighbours(self):
        for name, script in (("before.h5", TURBID + NEIGHBOURS), ("after.h5", NEIGHBOURS + TURBID + NEIGHBOURS)):
            subprocess.run([sys.executable, "-c", f"name = {name!r}{script}"], check=True, timeout=60)


if __name__ == "__main__":
    unittest.main()
