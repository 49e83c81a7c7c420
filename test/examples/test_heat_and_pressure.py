"""examples/optogenetics.yaml and examples/photoacoustics.yaml."""

import numpy as np
import pytest
import turbid


def test_the_fibre_warms_as_the_sum_of_its_points_and_their_images(examples):
    run = turbid.run(examples / "optogenetics.yaml", photons=5e4)
    run.save("fibre.h5")
    rise = turbid.heat("fibre.h5", "A", output="heat.h5", set={"heat.surface": "insulated"})["temperature"]["mean"]
    absorbed = run["A"]["mean"]
    watts = 0.01 * absorbed * 2 * np.pi * absorbed.r * 0.025**2
    delta = 1e3 * np.sqrt(0.53 / (0.008 * 3.8e6))
    for z in rise.z.values[[0, 48, 120]]:
        distances = [np.hypot(absorbed.z - side * z, absorbed.r) for side in (1, -1)]
        exact = sum(float((watts * np.exp(-d / delta) / (4 * np.pi * 0.53e-3 * d)).sum()) for d in distances)
        assert float(rise.sel(z=z)[0]) == pytest.approx(exact, rel=0.02)
    cooled = turbid.heat("fibre.h5", "A", output="cooled.h5")["temperature"]["mean"]
    assert (cooled < rise).all()
    assert float(cooled.max()) == pytest.approx(3.2, abs=0.1)
    assert turbid.query("fibre.h5", "fluence", threshold="1mW/mm2")["measure_above"] == pytest.approx(3.2, abs=0.15)


def test_the_pressure_in_the_vessels_holds_the_energy_that_they_absorb(examples):
    run = turbid.run(examples / "photoacoustics.yaml", photons=1e5)
    run.save("vessels.h5")
    pressure = turbid.pressure("vessels.h5", "A", energy="20mJ", output="p0.h5")["pressure"]["mean"]
    absorbed = turbid.query("vessels.h5", label="blood")["integral"]
    assert turbid.query("p0.h5", label="blood")["integral"] * 1e-9 == pytest.approx(0.2 * 0.02 * absorbed, rel=1e-6)
    plane = pressure.sel(y=slice(-2, 2)).mean("y")
    shallow, middle, deep = (plane.sel(x=x, z=z, method="nearest") for x, z in ((-5, 3), (0, 6), (5, 9)))
    assert shallow > middle > deep > 5 * plane.sel(x=-5, z=9, method="nearest")
