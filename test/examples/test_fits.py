"""The answers of the examples that use derivatives and g1."""

import runpy

import numpy as np
import pytest

import turbid


# R, T, thickness, n, g, and the mua and musp that Prahl's `iad` recovers from them.
@pytest.mark.parametrize(
    ("measured", "expected"),
    [
        ((0.276111, 0.256443, 2, 1.4, 0.9), (0.1, 1)),
        ((0.481032, 0.483339, 1, 1.33, 0.8), (0.01, 2)),
        ((0.449979, 0.224987, 5, 1.5, 0.6), (0.02, 0.8)),
    ],
)
def test_a_slab_is_recovered_within_1_percent(examples, measured, expected):
    values, errors, _ = runpy.run_path(examples / "fit_slab.py")["fit"](*measured)
    assert np.all(abs(values - expected) < 4 * errors)
    assert np.all(4 * errors < 0.01 * values)


def test_blood_and_saturation_are_recovered(examples):
    example, truth = runpy.run_path(examples / "fit_spectrum.py"), np.array([0.02, 0.7])
    values, errors, _ = example["fit"](*example["measure"](truth))
    assert np.all(abs(values - truth) < 4 * errors)
    assert np.all(errors < 0.1 * truth)


def test_the_pulse_is_the_difference_of_two_signals_on_the_same_paths(examples):
    example = runpy.run_path(examples / "pulse.py")
    scene = example["SCENE"] | {"sweep": {"wavelength": [520, 940]}}
    ratio = example["ac_over_dc"](scene, 2e4)
    scene["sweep"][example["KEY"]] = example["BLOOD"] * np.array([0.995, 1.005])
    signals = turbid.run(scene | {"reuse_paths": True, "derivatives": []}, photons=2e4, seed=2)["diode"]["mean"].values
    assert np.all(abs(-np.diff(np.log(signals))[:, 0] - ratio["mean"]) < 4 * np.sqrt(2) * ratio["stderr"])
    assert np.all(ratio["stderr"] < 0.05 * ratio["mean"])


def test_g1_is_that_of_correlation_diffusion(examples):
    """Diffusion is itself an approximation: 15 transport lengths from the source, it is allowed 0.02."""
    example = runpy.run_path(examples / "blood_flow.py")
    g1 = turbid.run(example["SCENE"], photons=5e4)["fibre/g1"]
    assert np.all(abs(g1["mean"] - example["correlation_diffusion"](g1["lag"].values)) < 0.02 + 4 * g1["stderr"])
    assert g1["stderr"].max() < 0.004
    assert g1["mean"][0] > 0.99 > 0.01 > g1["mean"][-1]
