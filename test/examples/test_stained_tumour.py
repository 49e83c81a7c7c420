"""The example of fluorescence."""

import numpy as np

import turbid


def test_the_tumour_glows_as_plain_counting_sees_it(examples):
    scene, coarse = examples / "stained_tumour.yaml", {"tallies.glow.camera.pixels": 5}
    result = turbid.run(scene, photons=1e5, set=coarse)
    probed = result["glow"]
    plain = turbid.run(scene, photons=3e5, seed=2, set=coarse | {"tallies.glow.camera.probes": False})["glow"]
    assert np.all(abs(probed["mean"] - plain["mean"]) < 4 * np.hypot(probed["stderr"], plain["stderr"]))
    over, beside = probed.sel(x=4, y=0), probed.sel(x=-8, y=0)
    assert over["mean"] > 4 * beside["mean"]
    skin, tumour = result["tissues"]["mean"].values
    expected = skin * 0.001 / 0.02 * 0.01 + tumour * 0.03 / 0.06 * 0.1
    np.testing.assert_allclose(result["emitted"]["mean"], expected, rtol=1e-4)
