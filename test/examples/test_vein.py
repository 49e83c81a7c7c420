"""The camera's example."""

import numpy as np

import turbid


def test_the_vein_is_dark_and_as_plain_counting_sees_it(examples):
    coarse = {"tallies.view.camera.pixels": 5}
    probed = turbid.run(examples / "vein.yaml", photons=1e6, set=coarse)["view"]
    plain = turbid.run(examples / "vein.yaml", photons=6e5, seed=2, set=coarse | {"tallies.view.camera.probes": False})
    errors = np.hypot(probed["stderr"], plain["view"]["stderr"])
    assert np.all(abs(probed["mean"] - plain["view"]["mean"]) < 4 * errors)
    middle, beside = probed.sel(x=0, y=0), probed.sel(x=4, y=0)
    assert beside["mean"] - middle["mean"] > 4 * np.hypot(middle["stderr"], beside["stderr"])
