"""The backscattered Mueller pattern of beads."""

import numpy as np

import turbid


def run_pattern(examples):
    coarse = {"tallies.back.x.bins": 4, "tallies.back.y.bins": 4}
    back = turbid.run(examples / "mueller.yaml", photons=5e5, set=coarse)["back"]
    back = back.transpose("stokes", "incident", "x", "y")
    return back["mean"].values, back["stderr"].values


def assert_symmetric(pattern, move, signs):
    mean, error = pattern
    # A mirror pairs each pixel with another, or with itself. The sum of the errors bounds that of the difference.
    assert np.all(abs(move(mean) - np.outer(signs, signs)[..., None, None] * mean) <= 4 * (error + move(error)))


def test_the_pattern_has_the_symmetries_of_the_scene(examples):
    mean, error = pattern = run_pattern(examples)
    # A mirror reverses U and V, and a quarter turn reverses Q and U.
    assert_symmetric(pattern, lambda values: values[..., ::-1], [1, 1, -1, -1])
    assert_symmetric(pattern, lambda values: np.rot90(values, axes=(2, 3)), [1, -1, -1, 1])
    # A small sphere sends little light along the field, so x-polarised light comes back further out along y.
    along_x, along_y = (0, 1, 3, 2), (0, 1, 2, 3)
    assert mean[along_y] > 4 * error[along_y]
    assert mean[along_x] < -4 * error[along_x]
