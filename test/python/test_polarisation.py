"""Polarised light in other frames, and in the tools."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from test_sources import save_nifti

import turbid

SCENE = {
    "units": "mm",
    "photons": 1e4,
    "wavelength": 633,
    "media": {"beads": {"mua": 0.5, "mus": 4, "n": 1.33, "mie": {"radius": 0.1, "n": 1.59}}},
    "geometry": {"type": "layers", "layers": [{"medium": "beads", "thickness": 1}]},
    "source": {"type": "pencil", "stokes": [1, 1, 0, 0]},
}


def test_a_region_stands_for_i_alone(command):
    tallies = {"back": {"quantity": "reflectance", "stokes": "fixed"}}
    result = turbid.run(SCENE | {"tallies": tallies, "regions": {"all": {"tally": "back"}}})
    result.save("slab.h5")
    for name in "IQUV":
        [answer] = command("query", "slab.h5", "back", "--at", f"stokes={name}")
        assert answer["integral"] == pytest.approx(result["back"]["mean"].sel(stokes=name).item())


def test_a_wide_beam_keeps_each_parameter():
    rings = {"quantity": "reflectance", "stokes": "fixed", "r": {"from": 0, "to": 30, "bins": 300}}
    pencil = turbid.run(SCENE | {"tallies": {"rings": rings}})
    pencil.save("pencil.h5")
    program = Path(os.environ["TURBID_BUILD"], "turbid")
    subprocess.run([program, "convolve", "pencil.h5", "--flat", "1", "-o", "wide.h5"], check=True)

    def totals(result):
        return (result["rings"]["mean"] * np.diff(np.pi * result.edges("rings", "r") ** 2)).sum("r")

    np.testing.assert_allclose(totals(turbid.open("wide.h5")), totals(pencil), atol=1e-4)


@pytest.mark.parametrize("axes", [[[-1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]])
def test_the_frame_is_the_worlds(axes):
    """A mirrored or turned volume gives the light of the same block of glass."""
    affine = np.eye(4)
    affine[:3, :3] = 10 * np.array(axes)
    save_nifti("glass.nii", np.ones((1, 1, 1)), affine)
    volume = {"type": "voxels", "file": "glass.nii", "frame": "world", "labels": {1: "glass"}}
    plain = {"type": "voxels", "size": [1, 1, 1], "spacing": 10, "origin": [-5, -5, -5], "fill": "glass"}
    scene = SCENE | {
        "media": {"glass": {"mua": 0, "mus": 0, "n": 1.5}},
        "source": {"type": "pencil", "position": [-6, -3, -9], "direction": [2, 1, 2], "x_axis": [1, 0, 0]},
        "tallies": {"out": {"quantity": "escape", "stokes": "fixed"}},
    }
    given = {"source.stokes": [1, 0.48, -0.6, 0.64]}
    turned, upright = (turbid.run(scene | {"geometry": one}, set=given)["out"] for one in (volume, plain))
    assert (abs(turned["mean"] - upright["mean"]) <= 4 * np.hypot(turned["stderr"], upright["stderr"])).all()
    assert (abs(upright["mean"]) > 10 * upright["stderr"]).all()
