"""Progress, Ctrl-C, threads, processes and MPI."""

import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import turbid


def test_warnings_come_from_the_callers_line(slab):
    with pytest.warns(turbid.Warning, match="expired") as caught:
        turbid.run(slab, set={"time_limit": 0.001})
    assert caught[0].filename == __file__


def test_a_run_that_is_out_of_time_resumes(slab):
    with pytest.raises(turbid.Unfinished, match="saved holds"):
        turbid.run(slab, photons=1e6, threads=1, max_time=0.01, checkpoint="saved")
    resumed = turbid.run(slab, photons=1e6, checkpoint="saved")
    assert resumed.summary["digest"] == turbid.run(slab, photons=1e6).summary["digest"]


def test_ctrl_c_ends_a_run_that_shows_progress_and_keeps_its_photons(slab):
    script = f"import turbid; turbid.run({slab!r}, photons=1e12, threads=1, output='long.h5')"
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as process:
        shown = b""
        while b"photons/s" not in shown and process.poll() is None:
            shown += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        told = process.communicate(timeout=60)[1].decode()
    saved = int(re.search(r"KeyboardInterrupt: .* holds (\d+) of", told)[1])
    assert turbid.merge(["long.h5.checkpoint"], "part.h5").summary["photons"] == saved > 0


def test_other_threads_go_on_during_a_run(slab):
    with ThreadPoolExecutor() as pool:
        long = pool.submit(turbid.run, slab, photons=1e12, threads=1, max_time=0.5, quiet=True)
        digests = set(pool.map(lambda threads: turbid.run(slab, threads=threads).summary["digest"], [1, 2, 3]))
        assert isinstance(long.exception(), turbid.Unfinished)
    assert len(digests) == 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_pool_runs_after_its_parent_has(slab):
    digest = turbid.run(slab, threads=2).summary["digest"]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.apply_async(turbid.run, [slab], {"threads": 2}).get(60).summary["digest"] == digest


def test_ranks_of_mpi4py_share_a_run_and_its_errors(cube):
    Path("ranks.py").write_text(f"""if True:
        import json, numpy, turbid
        from mpi4py import MPI
        comm, scene, errors = MPI.COMM_WORLD, {cube!r}, []
        scene["geometry"]["file"] = numpy.full((3, 5, 7), 2)
        for bad in 1j, numpy.ones((2, 0)), -1:
            try:
                turbid.run(scene, set={{"media.black.mua": bad}} if comm.rank == 0 else None, comm=comm)
            except turbid.InputError as error:
                errors.append(str(error))
        shared = turbid.run(scene if comm.rank == 0 else None, comm=comm, threads=1)
        found = comm.gather([errors, shared.summary, turbid.run(scene, comm=MPI.COMM_SELF).summary])
        if found:
            print(json.dumps(found))
    """)
    launch = ["timeout", "60", "mpirun", "--oversubscribe", "-np", "2", sys.executable, "ranks.py"]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    done = subprocess.run(launch, capture_output=True, text=True, env=os.environ | as_root)
    assert done.returncode == 0, done.stderr
    (errors, shared, alone), (other_errors, other_shared, _) = json.loads(done.stdout)
    assert len(errors) == 3
    assert errors == other_errors
    assert (shared["ranks"], shared["digest"], other_shared) == (2, alone["digest"], {})


def test_the_python_of_the_readme_and_the_manual_runs(examples):
    Path("examples").symlink_to(examples)
    for page in "README.md", "docs/python.md":
        names = {}
        for block in re.findall(r"^```python\n(.*?)^```", (examples.parent / page).read_text(), re.S | re.M):
            exec(re.sub(r"photons=1e\d", "photons=1e3", block), names)
    assert Path("ball.png").stat().st_size > 1000


def test_mcx_takes_its_flags_and_writes_its_files(tmp_path):
    summary = turbid.mcx("--bench", "cube60", "-n", 1e2, "-F", "mc2", "-s", tmp_path / "cube")
    assert "simulated 100 photons" in summary
    assert (tmp_path / "cube.mc2").stat().st_size == 4 * 60**3
    with pytest.raises(turbid.InputError, match="--dumpmask"):
        turbid.mcx("-M")
