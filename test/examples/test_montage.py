"""examples/montage.yaml, and a sensitivity that is multiplied as it is read."""

from pathlib import Path

import numpy as np
import pytest
import turbid

MONTAGE = Path(__file__).parents[2] / "examples" / "montage.yaml"


def test_the_brain_holds_each_channels_mean_path_in_it():
    result = turbid.run(MONTAGE, photons=2e4)
    maps = result["jacobian"]["mean"]
    brain = maps.where(np.sqrt(maps.x**2 + maps.y**2 + (maps.z - 45) ** 2) < 36).sum(["x", "y", "z"])
    assert list(maps.channel.values) == ["s1-d1", "s1-d2", "s1-short", "s2-d1", "s2-d2"]
    for channel in ("s1-d1", "s1-d2", "s2-d1", "s2-d2"):
        source, detector = channel.split("-")
        path = result[f"{detector}/paths"].sel(source=source, medium="brain")
        power = result["channels"].sel(channel=channel)
        assert power["mean"] == result[detector]["mean"].sel(source=source)
        noise = np.hypot(path["stderr"], path["mean"] * power["stderr"] / power["mean"])
        assert abs(brain.sel(channel=channel) - path["mean"]) < 0.05 * path["mean"] + 4 * noise
    assert brain.sel(channel="s1-short") < brain.sel(channel="s1-d1") / 10


def test_a_precision_waits_only_for_the_channels():
    far = {"position": [-44, 0, 40], "radius": 0.01, "snap": True}
    keys = {"tallies": None, "detectors.far": far}
    result = turbid.run(MONTAGE, photons=1e6, precision=0.1, set=keys)
    assert result.summary["precision"]["met"]
    errors = result["channels"]["stderr"] / result["channels"]["mean"]
    assert float(errors.max()) == pytest.approx(result.summary["precision"]["reached"])
    with pytest.raises(turbid.InputError, match="none of the scene's channels"):
        turbid.run(MONTAGE, precision=0.1, watch="far", set=keys)


def test_a_large_sensitivity_is_read_channel_by_channel(tmp_path):
    """Bins beyond the head add nothing but size."""
    axes = {"x": (-45, 45), "y": (-45, 45), "z": (0, 45)}
    sizes = {"small": 45, "large": 4500}
    tallies = {
        name: {"quantity": "sensitivity", "method": "adjoint"}
        | {axis: {"from": low, "to": high, "bins": (high - low) // 3} for axis, (low, high) in axes.items()}
        | {"z": {"from": 0, "to": top, "bins": top // 3}}
        for name, top in sizes.items()
    }
    run = turbid.run(MONTAGE, photons=5000, set={"tallies": tallies})
    run.save(tmp_path / "montage.h5")
    for result in (run, turbid.open(tmp_path / "montage.h5")):
        for chosen in ({"channel": "s2-d1"}, {"channel": ["s2-d2", "s1-d1"], "y": 1.5}):
            small, large = (result[name].sel(chosen).sel(z=slice(0, 45)) for name in sizes)
            assert small["mean"].max() > 0
            for part in ("mean", "stderr"):
                np.testing.assert_allclose(large[part], small[part], rtol=1e-3, atol=1e-6)
        unread = result["large"]
        result.close()
        with pytest.raises(turbid.InputError, match="closed"):
            unread["mean"].sel(channel="s1-d1").load()
