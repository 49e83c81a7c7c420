"""What the tools make of a sweep's later point is what they make of that point run alone."""

from pathlib import Path

import numpy as np
import pytest

import turbid

THERMAL = {"conductivity": 0.5, "heat_capacity": 4e6, "perfusion": 0.01}
MEDIA = {
    "host": {"mua": 0.2, "mus": 2, "n": 1.3, "thermal": THERMAL, "grueneisen": 0.1},
    "ball": {"mua": 0.5, "mus": 2, "n": 1.3, "thermal": THERMAL, "grueneisen": 0.9},
}
BALL = {"type": "sphere", "center": [0, 0, 2], "radius": 1.5, "medium": "ball"}
SCENE = {
    "units": "mm",
    "photons": 500,
    "media": MEDIA,
    "geometry": {"type": "voxels", "size": [16, 8, 8], "spacing": 0.5, "origin": [-2, -2, 0], "shapes": [BALL]},
    "source": {"type": "pencil", "position": [0, 0, 0]},
    "tallies": {"A": {"quantity": "fluence", "grid": "voxels"}},
}


def both_ways(read, key, values, **settings):
    turbid.run(SCENE, output="swept.h5", set=settings | {"sweep": {key: values}}, threads=1)
    turbid.run(SCENE, output="alone.h5", set=settings | {key: values[1]}, threads=1)
    return read("swept.h5", at=f"{key}={values[1]}"), read("alone.h5")


@pytest.mark.parametrize("options", [{}, {"label": "ball"}])
def test_a_query_sees_the_points_own_shapes(options):
    swept, alone = both_ways(lambda path, **at: turbid.query(path, **at, **options), "geometry.shapes.0.radius", [1, 2])
    assert swept["mean"] == alone["mean"] and swept["measure"] == pytest.approx(4 / 3 * np.pi * 8, rel=0.01)


def test_a_pressure_lies_about_the_points_own_centre():
    def read(path, **at):
        return turbid.pressure(path, "A", energy="1mJ", output="p.h5", force=True, **at)["pressure"]["mean"].values

    rings = {"r": {"from": 0, "to": 0.5, "bins": 1, "center": [0, 0, 0]}, "z": {"from": 1.5, "to": 2.5, "bins": 2}}
    settings = {"geometry.fill": "host", "tallies.A": {"quantity": "absorption"} | rings}
    swept, alone = both_ways(read, "tallies.A.r.center.0", [0, 2.5], **settings)
    assert swept.max() > 0 and np.array_equal(swept, alone)


def test_a_query_takes_the_points_own_light():
    dye = {"media.ball.fluorophore": {"mua": 0.5, "yield": 1}, "media.ball.emission": {"mua": 0.001}}
    settings = dye | {"geometry.fill": "host", "tallies.A.quantity": "absorption"}

    def read(path, **at):
        return turbid.query(path, label="ball", **at)["integral"]

    swept, alone = both_ways(read, "tallies.A.light", ["excitation", "emission"], **settings)
    assert swept == alone > 0


def test_detected_photons_carry_the_points_own_seed():
    def read(path, **at):
        turbid.export(path, output="a.mch", **at)
        return Path("a.mch").read_bytes()

    detectors = {"d": {"shape": "ball", "position": [0, 0, 0], "radius": 2}}
    swept, alone = both_ways(read, "seed", [1, 2], records=20, detectors=detectors)
    assert swept == alone and swept[-8] == 2


def test_a_convolution_leaves_records_derivatives_and_tables_behind():
    table = np.column_stack([np.linspace(0, 180, 30000), np.ones(30000)])
    layers = {"type": "layers", "layers": [{"medium": "host", "thickness": 2}]}
    keys = {"media": {"host": {"mua": 0.2, "mus": 2, "phase_table": table}}, "geometry": layers, "records": 5}
    keys |= {"detectors": {"d": {"position": [1, 0, 0], "radius": 1}}, "derivatives": ["media.host.mua"]}
    keys["tallies"] = {"R": {"quantity": "reflectance", "r": {"from": 0, "to": 9, "bins": 90}}}
    pencil = turbid.run(SCENE | keys, output="pencil.h5").summary["balance"]["reflected"]
    flat = turbid.convolve("pencil.h5", "flat.h5", flat=1).summary["balance"]["reflected"]
    assert flat["mean"] == pencil["mean"] and "derivatives" in pencil and "derivatives" not in flat
