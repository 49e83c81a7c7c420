"""Paths that are scaled to another mus give what its own paths give."""

import numpy as np

import turbid


def test_scaled_positions_and_times_agree_with_direct_runs():
    axes = {
        "x": {"from": 1, "to": 4, "bins": 3},
        "time": {"from": 0, "to": 0.03, "bins": 3},
        "angle": {"from": 0, "to": 90, "bins": 2},
        "modulation": [5000],
        "spatial_frequency": [0.2],
    }
    scene = {
        "units": "mm",
        "media": {"a": {"mua": 0.1, "mus": 1, "g": 0.5, "n": 1.4}},
        "geometry": {"type": "layers", "layers": [{"medium": "a", "thickness": "inf"}]},
        "source": {"type": "pencil", "position": [2, 1, 0], "direction": [1, 0, 1]},
        "tallies": {f"by_{name}": {"quantity": "reflectance", name: axis} for name, axis in axes.items()},
        "sweep": {"media.a.mua": [0.2, 0.5], "media.a.mus": [3, 1]},
    }
    direct = turbid.run(scene, photons=1e5, seed=2)
    scaled = turbid.run(scene | {"reuse_paths": True}, photons=1e5)
    for name in [*scene["tallies"], "reflected", "absorbed", "escaped"]:
        error = np.hypot(direct[name]["stderr"], scaled[name]["stderr"])
        assert np.all(abs(direct[name]["mean"] - scaled[name]["mean"]) < 4 * error), name
        assert np.all(error < 0.1 * direct[name]["mean"]), name


def test_negative_light_counts_negative_in_reused_paths():
    scene = {
        "units": "mm",
        "media": {"a": {"mua": 0.1, "mus": 1}},
        "geometry": {"type": "layers", "layers": [{"medium": "a", "thickness": "inf"}]},
        "source": {"type": "rectangle", "width": 1, "height": 1, "pattern": [[4, -1], [2, -3]]},
        "sweep": {"media.a.mua": [0.2, 0.5]},
        "reuse_paths": True,
    }
    result = turbid.run(scene, photons=2000)
    assert np.array_equal(result["reflected"]["mean"], result["escaped"]["mean"])
