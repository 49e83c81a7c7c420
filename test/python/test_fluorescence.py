"""Fluorescence across geometries, and in the tools."""

import itertools

import numpy as np
import pytest

import turbid

DYE = {
    "mua": 0.5,
    "mus": 10,
    "g": 0.9,
    "fluorophore": {"mua": 0.2, "yield": 0.5},
    "emission": {"mua": 0.1, "mus": 8, "g": 0.85},
}
SCENE = {"units": "mm", "photons": 4e4, "media": {"dye": DYE}, "source": {"type": "pencil"}}
SLAB_ESCAPES = 0.050941 + 0.043243  # two-group adding-doubling, 1 mm thick


def box_mesh():
    nodes = np.array(list(itertools.product([-40.0, 41], [-42, 40], [0, 1])))
    elements = np.array([np.cumsum([0, *steps]) for steps in itertools.permutations([1, 2, 4])])
    return {"type": "mesh", "nodes": nodes, "elements": elements, "labels": {1: "dye"}}


def voxels(**keys):
    return {"type": "voxels", "size": [8, 8, 4], "spacing": [10, 10, 0.3], "origin": [-41, -41, 0]} | keys


def cut_slab():
    return voxels(shapes=[{"type": "slab", "normal": [0, 0, 1], "from": -1, "to": 1, "medium": "dye"}])


def escaped(scene):
    total = turbid.run(scene)["emission_escaped"]
    return float(total["mean"]), float(total["stderr"])


@pytest.mark.parametrize("geometry", [box_mesh, cut_slab])
def test_a_slab_in_other_geometries(geometry):
    mean, error = escaped(SCENE | {"geometry": geometry()})
    assert abs(mean - SLAB_ESCAPES) < 4 * error < 0.002


def test_emission_overrules_maps_only_where_it_is_given():
    dye = DYE | {"mua": 0, "mus": 3, "emission": {"mua": 0.1, "g": 0.85}}
    maps = {"mua_file": np.full((8, 8, 4), 0.5), "mus_file": np.full((8, 8, 4), 10.0)}
    mapped = escaped(SCENE | {"media": {"dye": dye}, "geometry": voxels(fill="dye", **maps)})
    plain = escaped(SCENE | {"seed": 2, "media": {"dye": dye | {"mua": 0.5, "mus": 10}}, "geometry": voxels(fill="dye")})
    assert abs(mapped[0] - plain[0]) < 4 * np.hypot(mapped[1], plain[1]) < 0.002


def test_a_cylinder_agrees_with_its_voxels():
    scene = SCENE | {"source": {"type": "isotropic", "position": [0.3, 0, 0]}}
    shape = {"type": "cylinder", "from": [0, 0, -50], "to": [0, 0, 50], "radius": 1, "medium": "dye"}
    grid = voxels(size=[22, 22, 1], spacing=[0.1, 0.1, 60], origin=[-1.1, -1.1, -30], shapes=[shape])
    exact = escaped(scene | {"geometry": {"type": "cylinder", "radius": 1, "medium": "dye"}})
    painted = escaped(scene | {"seed": 2, "geometry": grid})
    assert abs(exact[0] - painted[0]) < 4 * np.hypot(exact[1], painted[1]) < 0.002


def test_a_sweep_of_the_yield_is_linear(tmp_path):
    sweep = {"media.dye.fluorophore.yield": [0, 0.25, 1]}
    turbid.run(SCENE | {"photons": 2000, "geometry": box_mesh(), "sweep": sweep}).save(tmp_path / "sweep.h5")
    result = turbid.open(tmp_path / "sweep.h5")
    expected = result["absorbed"]["mean"].values * 0.4 * np.array([0, 0.25, 1])
    np.testing.assert_allclose(result["emitted"]["mean"], expected, rtol=1e-5)


def test_pressure_needs_the_heat_that_stays(tmp_path):
    photons = {"quantity": "absorption", "grid": "voxels"}
    scene = SCENE | {"photons": 1000, "media": {"dye": DYE | {"grueneisen": 0.2}}, "geometry": voxels(fill="dye")}
    light, output = tmp_path / "light.h5", tmp_path / "pressure.h5"
    turbid.run(scene | {"tallies": {"photons": photons, "kept": photons | {"light": "heat"}}}).save(light)
    with pytest.raises(turbid.InputError, match="light: heat"):
        turbid.pressure(light, output=output, tally="photons", energy=1)
    assert turbid.pressure(light, output=output, tally="kept", energy=1)["pressure"]["mean"].max() > 0
