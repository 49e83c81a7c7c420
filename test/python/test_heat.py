"""Heat against exact solutions of Pennes' equation (Carslaw and Jaeger, Conduction of Heat in Solids)."""

import math
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_sources import save_nifti

import turbid

K, C, W = 0.5, 4e6, 0.02
THERMAL = {"conductivity": K, "heat_capacity": C, "perfusion": W}
DELTA = math.sqrt(K / (W * C))
SLAB = {"type": "layers", "layers": [{"medium": "ink", "thickness": 2}]}
BOX = {"type": "voxels", "size": [3, 4, 8], "spacing": 0.25, "origin": [-0.375, -0.5, 0], "fill": "ink"}
erfc = np.vectorize(math.erfc)


def axis(low, high, bins):
    return {"from": low, "to": high, "bins": bins}


RINGS = {"z": axis(-1.025, 1.025, 41), "r": axis(0, 1, 20)}
CUBE = dict.fromkeys("xyz", axis(-1.1, 1.1, 11))


def light(geometry=None, bins=RINGS, at=(0, 0, 0), thermal=THERMAL, mua=1e4, **keys):
    """All of it is absorbed at one point."""
    scene = {
        "units": "mm",
        "photons": 64,
        "media": {"ink": {"mua": mua, "mus": 0} | ({"thermal": thermal} if thermal else {})},
        "geometry": geometry or {"type": "infinite", "medium": "ink"},
        "source": {"type": "isotropic", "position": list(at)},
        "tallies": {"A": {"quantity": "absorption"} | bins},
    }
    result = turbid.run({key: value for key, value in (scene | keys).items() if value is not None}, threads=1)
    result.save("light.h5", force=True)
    return result


def heat(**options):
    return turbid.heat("light.h5", "A", output="heat.h5", force=True, **{"power": "1mW"} | options)


def rise(**options):
    with heat(**options) as result:
        return result["temperature"]["mean"].load()


def point(r, delta=DELTA):
    return 1e-3 * np.exp(-r / delta) / (4 * np.pi * K * r)


def assert_near(found, exact, where, share=0.02):
    assert float(abs(found / exact - 1).where(where).max()) < share


@pytest.mark.parametrize(("perfusion", "delta"), [(W, DELTA), (0, np.inf)])
@pytest.mark.parametrize(("units", "metre"), [("mm", 1e-3), ("cm", 1e-2)])
def test_a_point_on_rings(perfusion, delta, units, metre):
    light(thermal=THERMAL | {"perfusion": perfusion}, units=units)
    t = rise()
    r = np.hypot(t.z, t.r)
    assert_near(t, point(r * metre, delta), r > 0.3)


def test_a_point_in_a_grid_far_smaller_than_the_heat():
    light(bins=CUBE)
    t = rise()
    r = np.sqrt(t.x**2 + t.y**2 + t.z**2)
    assert_near(t, point(r * 1e-3), r > 0.95)


@pytest.mark.parametrize(("surface", "image"), [("insulated", 1), ("held", -1)])
def test_a_surface_is_a_mirror(surface, image):
    deep = {"type": "layers", "layers": [{"medium": "ink", "thickness": "inf"}]}
    light(deep, {"z": axis(0, 1.5, 30), "r": axis(0, 1, 20)}, at=(0, 0, 0.525))
    t = rise(set={"heat.surface": surface})
    r, mirrored = np.hypot(t.z - 0.525, t.r), np.hypot(t.z + 0.525, t.r)
    assert_near(t, point(r * 1e-3) + image * point(mirrored * 1e-3), r > 0.3)


@pytest.mark.parametrize("wall", ["open", "mirror", "periodic"])
def test_a_cooled_face_takes_all_the_power(wall):
    cooling = {"z_min": {"cooled": 300}}
    light(BOX | {"walls": {"x": wall}}, {"grid": "voxels"}, (0.2, 0.1, 1.1), THERMAL | {"perfusion": 0}, heat=cooling)
    flux = 1e-3 / 0.75e-6
    t = rise().mean(["x", "y"])
    assert_near(t, flux * (1 / 300 + np.minimum(t.z, 1.125) * 1e-3 / K), t.z > 0, 1e-4)


def test_sides_go_by_the_worlds_axes():
    peaks = []
    for step, start in (0.25, 0.125), (-0.25, 1.875):
        affine = np.diag([0.25, 0.25, step, 1])
        affine[2, 3] = start
        save_nifti("block.nii", np.ones((3, 3, 8)), affine)
        geometry = {"type": "voxels", "file": "block.nii", "frame": "world", "labels": {1: "ink"}}
        light(geometry, {"grid": "voxels"}, (0.25, 0.25, 0.125), heat={"z_min": "held"})
        peaks.append(float(rise().max()))
    assert peaks[1] == pytest.approx(peaks[0], rel=1e-3)


def test_periodic_walls_have_no_place():
    rises = []
    for x in (-0.25, 0):
        light(BOX | {"walls": {"x": "periodic"}}, {"grid": "voxels"}, (x, 0.1, 1.1))
        rises.append(rise().values)
    np.testing.assert_allclose(np.roll(rises[0], 1, axis=0), rises[1], rtol=1e-4)


def test_a_ball_has_its_true_area_and_its_radius_within_half_a_voxel():
    ball = {"type": "sphere", "center": [0, 0, 0], "radius": 1, "medium": "ink"}
    voxels = {"type": "voxels", "size": [21] * 3, "spacing": 0.1, "origin": [-1.05] * 3, "shapes": [ball]}
    light(voxels, {"grid": "voxels"}, thermal=THERMAL | {"perfusion": 0}, heat={"surface": {"cooled": 5}})
    t = rise()
    r = 1e-3 * np.sqrt(t.x**2 + t.y**2 + t.z**2)
    exact = 1e-3 / (4 * np.pi) * ((1 / r - 1e3) / K + 1e6 / 5)
    assert_near(t, exact, (r > 0.5e-3) & (r < 0.9e-3))
    radius = 1 / (1 / r - rise(set={"heat.surface": "held"}) * 4 * np.pi * K / 1e-3)
    assert_near(radius, 1e-3, (r > 0.6e-3) & (r < 0.8e-3), 0.05)


def switched_on(r, time):
    return point(r, np.inf) * erfc(r / np.sqrt(4 * K / C * time)) if time > 0 else 0


@pytest.mark.parametrize(
    ("options", "starts", "width", "end"),
    [
        ({"duration": "2s"}, [0], 2, 2),
        ({"pulse": "500ms", "duration": 2}, [0], 0.5, 2),
        ({"pulse": "1ms", "period": "20ms", "duration": "2.01s"}, np.arange(101) * 0.02, 1e-3, 2.01),
    ],
)
def test_a_point_in_time(options, starts, width, end):
    light(thermal=THERMAL | {"perfusion": 0})
    t = rise(**options)
    r = np.hypot(t.z, t.r)
    exact = sum(switched_on(r * 1e-3, end - start) - switched_on(r * 1e-3, end - start - width) for start in starts)
    assert_near(t, exact, (r > 0.3) & (r < 1))


@pytest.mark.parametrize("seed", range(3))
def test_energy_is_conserved(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 3, (4, 3, 5), dtype=np.uint8)
    labels[1, 1, 1] = 1
    capacities = 10 ** random.uniform(5, 7, 3)
    media = {
        f"m{i}": {
            "mua": 1,
            "mus": 3,
            "thermal": {"conductivity": random.uniform(0.1, 5), "heat_capacity": capacities[i]},
        }
        for i in (1, 2)
    }
    voxels = {"type": "voxels", "file": labels, "spacing": [1, 0.5, 2], "labels": {1: "m1", 2: "m2"}}
    run = light(voxels, {"grid": "voxels", "time": axis(0, 10, 2)}, (1.5, 0.7, 3), media=media)
    stored = (rise(pulse=0.2, period=1, pulses=3).values * capacities[labels]).sum() * 1e-9
    assert stored == pytest.approx(0.6e-3 * float(run["A"]["mean"].sum()) * 5, rel=1e-4)


def test_damage_of_an_even_ramp():
    arrhenius = {"perfusion": 0, "frequency_factor": 3.1e98, "activation_energy": 6.28e5}
    light(
        BOX | {"size": [1, 1, 1], "spacing": 1, "origin": [-0.5] * 3}, {"grid": "voxels"}, thermal=THERMAL | arrhenius
    )
    result = heat(power="50mW", pulse=2, duration=3)
    times = (np.arange(30000) + 0.5) * 1e-4
    rates = 3.1e98 * np.exp(-6.28e5 / (8.314462618 * (310.15 + 12.5 * np.minimum(times, 2))))
    assert result["damage"]["mean"].item() == pytest.approx(rates.sum() * 1e-4, rel=0.005)
    assert result["peak"]["mean"].item() == pytest.approx(25, rel=1e-4)


def test_a_mesh_and_a_cylinder():
    nodes = np.array([[x, y, z] for x in (-0.375, 0.375) for y in (-0.5, 0.5) for z in (0, 2)])
    cube = np.array([[0, 1, 3, 7], [0, 1, 5, 7], [0, 2, 3, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 4, 6, 7]])
    mesh = {"type": "mesh", "nodes": nodes, "elements": cube, "element_labels": np.ones(6, int), "labels": {1: "ink"}}
    bins = {"x": axis(-0.375, 0.375, 3), "y": axis(-0.5, 0.5, 4), "z": axis(0, 2, 8)}
    rises = []
    for geometry in (mesh, BOX):
        light(geometry, bins, (0.2, 0.1, 1.1), heat={"surface": "held"})
        rises.append(rise())
    np.testing.assert_allclose(*rises, rtol=1e-4)
    light({"type": "cylinder", "radius": 0.2, "medium": "ink"})
    t = rise().isel(r=2)
    assert_near(t, 1e-3 * DELTA / (2 * K * np.pi * 4e-8) * np.exp(-abs(t.z) * 1e-3 / DELTA), abs(t.z) > 0.3)


def test_points_of_a_sweep_and_separate_sources():
    sources = {name: {"type": "isotropic", "position": [0, 0.1, z]} for name, z in (("a", 0.1), ("b", 1.9))}
    ball = {"type": "sphere", "center": [0, 0, 1], "radius": 0.2, "label": 0}
    light(BOX | {"shapes": [ball]}, {"grid": "voxels"}, source=None, sources=sources, separate_sources=True,
          sweep={"media.ink.thermal.perfusion": [W, 2 * W], "geometry.shapes.0.radius": [0.2, 0.3]})  # fmt: skip
    t = rise(at=["media.ink.thermal.perfusion=0.04", "geometry.shapes.0.radius=0.3"])
    np.testing.assert_allclose(t.sel(source="a"), t.sel(source="b")[..., ::-1], rtol=1e-3)
    answer = turbid.query("heat.h5", at="source=a")
    assert answer["integral_units"] == "K mm^3"
    assert answer["integral"] * 1e-9 * 2 * W * C == pytest.approx(1e-3, rel=0.02)


def test_thermal_keys_leave_the_light_alone_and_can_be_set_afterwards():
    digest = light().summary["digest"]
    given = rise()
    assert light(thermal=None).summary["digest"] == digest
    with pytest.raises(turbid.InputError, match=r"scene:\d+: media.ink: the key 'thermal' is missing"):
        heat()
    np.testing.assert_array_equal(rise(set={"media.ink.thermal": THERMAL}), given)


@pytest.mark.parametrize("target", [{}, {"precision": 0.1}])
def test_a_repeated_run_takes_edited_thermal_keys(target):
    light(photons=10000)
    with h5py.File("light.h5") as result:
        scene = Path("light.yaml")
        scene.write_bytes(result["scene"][0])
    first = turbid.run(scene, output="light.h5", force=True, **target).summary
    before = rise()
    doubled = {"media.ink.thermal": {key: 2 * value for key, value in THERMAL.items()} | {"perfusion": W}}
    second = turbid.run(scene, output="light.h5", set=doubled, **target).summary
    assert second["digest"] == first["digest"] and second["photons_resumed"] == first["photons"]
    np.testing.assert_allclose(rise(), before / 2, rtol=1e-3)
    turbid.run(scene, output="other.h5", seed=2)
    with pytest.raises(turbid.InputError, match="keys for heat"):
        turbid.merge(["light.h5", "other.h5"], output="both.h5")


@pytest.mark.parametrize(
    ("scene", "options", "cause"),
    [
        ({"geometry": SLAB, "at": (0, 0, 0.5), "thermal": THERMAL | {"perfusion": 0}}, {}, "no steady state"),
        ({"geometry": BOX, "at": (0, 0, 0.5)}, {}, "not the same all round"),
        ({"bins": {"z": axis(-1, 1, 4)}}, {}, "where in space"),
        ({"mua": 0.1}, {}, "outside the bins"),
        ({"thermal": {"conductivity": 1}}, {}, "'heat_capacity' is missing"),
        ({}, {"power": "-1mW"}, "positive"),
        ({}, {"power": None}, "power"),
        ({}, {"pulse": 2, "period": 1, "pulses": 2}, "shorter"),
        ({}, {"pulse": 1, "period": 2}, "needs an end"),
        ({}, {"set": {"media.ink.mua": 1}}, "new run"),
        ({}, {"set": {"heat.surface": "wet"}}, "insulated, held or"),
    ],
)
def test_refusals(scene, options, cause):
    with pytest.raises(turbid.InputError, match=re.escape(cause)):  # noqa: PT012
        light(**scene)
        heat(**options)
