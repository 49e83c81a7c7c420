import json
import os
import subprocess
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "agg"
ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def command():
    """Runs the command, and gives its summaries."""

    def run(*arguments):
        program = Path(os.environ["TURBID_BUILD"], "turbid")
        done = subprocess.run([program, *map(str, arguments), "--json"], capture_output=True, text=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture
def cube():
    """A scene of 3 x 5 x 7 voxels, whose labels are yet to be given."""
    return {
        "units": "mm",
        "photons": 2000,
        "media": {"white": {"mua": 0, "mus": 2, "g": 0.5}, "black": {"mua": 1, "mus": 2, "g": 0.5}},
        "geometry": {"type": "voxels", "spacing": 1, "labels": {1: "white", 2: "black"}},
        "source": {"type": "pencil", "position": [1.5, 2.5, 0]},
        "tallies": {"absorption": {"quantity": "absorption", "grid": "voxels"}},
    }


@pytest.fixture
def slab():
    return {
        "units": "mm",
        "photons": 2000,
        "media": {"skin": {"mua": 0.1, "mus": 5, "g": 0.8, "n": 1.4}},
        "geometry": {"type": "layers", "layers": [{"medium": "skin", "thickness": 2}]},
        "source": {"type": "pencil"},
    }
