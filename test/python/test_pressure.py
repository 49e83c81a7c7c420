"""The initial pressure is the Grueneisen factor times the absorbed energy per volume."""

import h5py
import numpy as np
import pytest

import turbid

MEDIA = {"fat": {"mua": 0.5, "mus": 1, "grueneisen": 0.8}, "blood": {"mua": 2, "mus": 1, "grueneisen": 0.2}}
LAYERS = {"type": "layers", "layers": [{"medium": "fat", "thickness": 1.25}, {"medium": "blood", "thickness": 1.75}]}
BLOOD = {"type": "box", "from": [-9, -9, 1.25], "to": [9, 9, 9], "medium": "blood"}
VOXELS = {
    "type": "voxels",
    "size": [1, 2, 3],
    "spacing": 1,
    "origin": [-0.5, -0.7, 0],
    "fill": "fat",
    "shapes": [BLOOD],
}
RINGS = {"z": {"from": 0, "to": 3, "bins": 3}, "r": {"from": 0, "to": 2, "bins": 1}}
MIXED = (0.25 * 0.5 * 0.8 + 0.75 * 2 * 0.2) / (0.25 * 0.5 + 0.75 * 2)


def light(geometry, bins, **keys):
    scene = {"units": "mm", "photons": 4000, "media": MEDIA, "geometry": geometry, "source": {"type": "pencil"}}
    result = turbid.run(scene | {"tallies": {"A": {"quantity": "absorption"} | bins}} | keys, threads=1)
    result.save("light.h5")
    return result["A"]


@pytest.mark.parametrize(("units", "metre"), [("mm", 1e-3), ("cm", 1e-2)])
@pytest.mark.parametrize(("geometry", "bins"), [(LAYERS, RINGS), (VOXELS, {"grid": "voxels"})])
def test_a_bin_of_two_media_weighs_them_by_their_absorption(geometry, bins, units, metre):
    absorbed = light(geometry, bins, units=units, power=3)
    pressure = turbid.pressure("light.h5", "A", energy="20mJ", output="p0.h5")["pressure"]
    assert pressure["mean"].units == "Pa"
    for part in ("mean", "stderr"):
        ratio = (pressure[part] / absorbed[part]).transpose(..., "z") * metre**3 / 0.02
        np.testing.assert_allclose(ratio, np.broadcast_to([0.8, MIXED, 0.2], ratio.shape), rtol=1e-5)
    assert turbid.query("p0.h5")["max"] == pytest.approx(float(pressure["mean"].max()))
    with h5py.File("p0.h5") as file:
        np.testing.assert_array_equal(file["p0"], pressure["mean"])
        assert (file["Nx"][()], file["Ny"][()]) == file["p0"].shape[:2]
        assert file["dx"][()] == metre


def test_elements():
    nodes = np.array([[x, y, z] for x in (-1, 2) for y in (-2, 1) for z in (0, 2)])
    cube = np.array([[0, 1, 3, 7], [0, 1, 5, 7], [0, 2, 3, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 4, 6, 7]])
    labels = np.array([1, 2, 2, 1, 1, 2])
    mesh = {
        "type": "mesh",
        "nodes": nodes,
        "elements": cube,
        "element_labels": labels,
        "labels": {1: "fat", 2: "blood"},
    }
    absorbed = light(mesh, {"grid": "elements"}, source={"type": "pencil", "position": [0.1, 0.2, 0]})
    pressure = turbid.pressure("light.h5", energy=1e-9, output="p0.h5", set={"media.fat.grueneisen": 0.5})
    np.testing.assert_allclose(pressure["pressure"]["mean"], absorbed["mean"] * np.where(labels == 1, 0.5, 0.2))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"energy": "-20mJ"}, "energy.* positive"),
        ({"energy": "20mW"}, "energy.* positive"),
        ({}, "give the pulse's energy"),
        (
            {"energy": 1, "set": {"media.fat.grueneisen": None}},
            r"scene:\d+: media.fat: the key 'grueneisen' is missing",
        ),
    ],
)
def test_refusals(options, cause):
    light(LAYERS, RINGS)
    with pytest.raises(turbid.InputError, match=cause):
        turbid.pressure("light.h5", output="p0.h5", **options)
