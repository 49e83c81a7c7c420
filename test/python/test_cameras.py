"""Cameras: exact images, and probes against plain counting."""

import numpy as np
import pytest

import turbid

CAMERA = {"position": [0, 0, -20], "direction": [0, 0, 1], "aperture": 4, "focus": 20, "field": [4, 6], "pixels": [2, 3]}
VOXELS = {"type": "voxels", "size": [12, 12, 6], "spacing": 0.5, "origin": [-3, -3, 0]}
BALL = {"type": "sphere", "center": [0, 0, 2.5], "radius": 2.4, "medium": "skin"}
NODES = np.array([[x, y, z + x / 10] for x in (-3, 3) for y in (-3, 3) for z in (0, 2)])
CUBE = np.array([[0, 1, 3, 7], [0, 1, 5, 7], [0, 2, 3, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 4, 6, 7]])
THIN = [{"medium": "glass", "thickness": 0.5}, {"medium": "ink", "thickness": 0.1}, {"medium": "skin", "thickness": 2}]
CASES = {
    "layers": {},
    "a window and a thin layer": {"geometry.layers": THIN},
    "a tilt": {"tallies.view.camera.position": [-14, 0, -14], "tallies.view.camera.direction": [1, 0, 1]},
    "a phase table": {"media.skin.phase_table": [[180, 1], [60, 2], [20, 30], [0, 40]]},
    "two terms": {"media.skin.g2": -0.5, "media.skin.weight2": 0.2},
    "a cylinder": {
        "geometry": {"type": "cylinder", "radius": 1.5, "medium": "skin"},
        "tallies.view.camera": CAMERA | {"position": [20, 0, 0], "direction": [-1, 0, 0]},
    },
    "voxels and mirrors": {"geometry": VOXELS | {"fill": "skin", "walls": {"x": "mirror", "y": "periodic"}}},
    "a map of mus": {"geometry": VOXELS | {"fill": "skin", "mus_file": np.random.default_rng(1).uniform(0, 9, (12, 12, 6))}},
    "a smooth ball": {"geometry": VOXELS | {"shapes": [BALL]}},
    "a staircase": {"geometry": VOXELS | {"shapes": [BALL], "surfaces": "faces"}},
    "a mesh": {"geometry": {"type": "mesh", "nodes": NODES, "elements": CUBE, "labels": {1: "skin"}}},
    "importance": {"importance": "view"},
    "few steps": {"step_limit": 3},
    "a time limit": {"time_limit": 0.075},
}


@pytest.fixture
def scene(slab):
    slab["media"] |= {"glass": {"mua": 0, "mus": 0, "n": 1.5}, "ink": {"mua": 2, "mus": 9, "g": 0.3, "n": 1.33}}
    slab["source"] = {"type": "isotropic", "position": [0.3, 0.2, 0.8]}
    return slab | {"tallies": {"view": {"quantity": "image", "camera": CAMERA}}}


def assert_probes_agree(scene, settings, photons=1e5):
    """Returns the ratio of the variances."""
    probed = turbid.run(scene, photons=photons / 4, set=settings)["view"]
    plain = turbid.run(scene, photons=photons, seed=2, set=settings | {"tallies.view.camera.probes": False})["view"]
    variance = probed["stderr"] ** 2 + plain["stderr"] ** 2
    is_lit = plain["mean"] > 5 * plain["stderr"]
    assert is_lit.any()
    assert np.all((abs(probed["mean"] - plain["mean"]) < 4 * np.sqrt(variance)) | ~is_lit)
    assert abs((probed["mean"] - plain["mean"]).sum()) < 4 * np.sqrt(variance.sum())
    return (4 * (plain["stderr"] ** 2).sum() / (probed["stderr"] ** 2).sum()).item()


@pytest.mark.filterwarnings("ignore::turbid.Warning")
@pytest.mark.parametrize("case", CASES)
def test_probes_give_the_plain_image(scene, case):
    assert_probes_agree(scene, CASES[case])


def test_gates_and_sources_keep_their_own_light_with_less_noise(scene):
    scene["sources"] = {"a": scene.pop("source"), "b": {"type": "pencil", "position": [-1, 0, 0], "direction": [1, 0, 1]}}
    settings = {"separate_sources": True, "tallies.view.time": {"from": 0.065, "to": 0.095, "bins": 3}}
    assert assert_probes_agree(scene, settings, 4e5) > 5


def test_probes_change_nothing_else(scene):
    scene |= {"detectors": {"diode": {"position": [0, 0, -20], "radius": 4}}, "regions": {"all": {"box": {"x": ["-inf", "inf"], "y": ["-inf", "inf"]}}}}
    probed, plain = (turbid.run(scene, set={"tallies.view.camera.probes": on}).summary for on in (True, False))
    for key in "balance", "detectors", "regions":
        assert probed[key] == plain[key]
    assert probed["regions"]["all"]["mean"] == probed["detectors"]["diode"]["mean"] > 0


def test_a_point_is_sharp_in_focus_and_a_disk_out_of_it(scene):
    scene["media"]["skin"] = {"mua": 0, "mus": 0}
    scene["source"]["position"] = [0.55, -0.35, 1]
    scene["tallies"]["view"]["camera"] = CAMERA | {"focus": 21, "field": 4, "pixels": 40}
    image = turbid.run(scene, photons=4e5)["view"]
    pixel = image.sel(x=0.55, y=-0.35, method="nearest")
    assert image["mean"].attrs["units"] == "1"
    assert image["mean"].sum() == pixel["mean"]
    assert abs(pixel["mean"] - (1 - 21 / np.hypot(21, 4)) / 2) < 4 * pixel["stderr"]
    blurred = turbid.run(scene, photons=4e5, set={"tallies.view.camera.focus": 21 * 0.75})["view"]["mean"]
    distance = np.hypot(blurred["x"] - 0.55 * 0.75, blurred["y"] + 0.35 * 0.75)  # the disk's radius is 4 x 0.25
    assert blurred.where(distance > 1.08).sum() == 0
    assert blurred.where(distance < 0.92).min() >= 0 < blurred.where(distance > 0.92).sum()


def test_the_lamps_reflection_is_seen(scene):
    scene["media"]["skin"] = {"mua": 100, "mus": 0, "n": 1.4}
    scene["source"] = {"type": "pencil", "position": [1, 2, 0]}
    assert turbid.run(scene)["view"]["mean"].sel(x=1, y=2).item() == pytest.approx(1 / 36, rel=1e-6)


def test_a_stored_image_is_queried_and_run_again(scene):
    result = turbid.run(scene, output="view.h5")
    assert turbid.query("view.h5")["integral"] == pytest.approx(result["view"]["mean"].sum().item())
    with open("again.yaml", "w") as file:
        file.write(turbid.check(scene))
    assert turbid.run("again.yaml").summary["digest"] == result.summary["digest"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"tallies.view.camera.position": [0, 0, 1]}, "camera.position: the camera is inside the tissue"),
        ({"tallies.view.camera.pixels": [1, 2, 3]}, "two numbers"),
        ({"tallies.view.camera.aperture": 0}, "aperture"),
        ({"tallies.view.camera": None}, "needs the key 'camera'"),
        ({"tallies.view.quantity": "escape"}, "only the quantity 'image'"),
        ({"tallies.view.z": {"from": 0, "to": 1, "bins": 2}}, "only 'time' or 'modulation'"),
        ({"geometry": {"type": "infinite", "medium": "skin"}}, "no light leaves"),
    ],
)
def test_what_is_no_camera_is_refused(scene, settings, cause):
    with pytest.raises(turbid.InputError, match=cause):
        turbid.run(scene, set=settings)
