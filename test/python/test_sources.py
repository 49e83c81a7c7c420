"""Volume sources, diffusers and instrument responses against exact answers."""

import itertools
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest

import turbid

SLAB = {"type": "layers", "layers": [{"medium": "it", "thickness": 1}]}
VOXELS = {"type": "voxels", "size": [3, 4, 5], "spacing": 0.5, "origin": [-1, -1, 0], "fill": "it"}
INFINITE = {"type": "infinite", "medium": "it"}
PENCIL = {"type": "pencil", "position": [0.1, 0.1, 0]}


def scene(geometry, source, mua=1, mus=0, g=0, **keys):
    media = {"it": {"mua": mua, "mus": mus, "g": g}}
    return {"units": "mm", "photons": 2e4, "media": media, "geometry": geometry, "source": source, **keys}


def axis(low, high, bins):
    return {"from": low, "to": high, "bins": bins}


def total(result, name):
    return result.summary["balance"][name]["mean"], result.summary["balance"][name]["stderr"]


def agrees(one, other):
    return abs(one[0] - other[0]) <= 4 * np.hypot(one[1], other[1]) and one[1] < 0.03 * one[0]


def save_nifti(name, values, affine):
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3, *values.shape, 1, 1, 1, 1)
    struct.pack_into("<2h", header, 70, 16, 32)  # float32
    struct.pack_into("<9f", header, 76, 1, *np.linalg.norm(affine[:3, :3], axis=0), 1, 1, 1, 1, 352)
    struct.pack_into("<h", header, 254, 1)  # the sform holds
    struct.pack_into("<12f", header, 280, *affine[:3].ravel())
    header[123], header[344:348] = 2, b"n+1\0"  # mm
    Path(name).write_bytes(header + values.T.astype("<f4").tobytes())


def digest(keys):
    return turbid.run(keys, photons=500).summary["digest"]


@pytest.mark.parametrize("geometry", [SLAB, VOXELS, {"type": "cylinder", "radius": 1, "medium": "it"}])
@pytest.mark.filterwarnings("ignore:.*missed the medium")
def test_an_even_volume_is_a_box(geometry):
    place = {"position": [0, 0, 0.6]}
    volume = turbid.run(scene(geometry, {"type": "volume", "file": np.full((3, 2, 5), 2), "spacing": 0.3, **place}))
    edges = {"edge_1": [0.9, 0, 0], "edge_2": [0, 0.6, 0], "edge_3": [0, 0, 1.5]}
    box = turbid.run(scene(geometry, {"type": "box", "spread": "isotropic", **edges, **place}), seed=2)
    assert agrees(total(volume, "absorbed"), total(box, "absorbed"))
    assert volume.summary["source_integrals"] == {"source": pytest.approx(2 * 0.9 * 0.6 * 1.5)}


def test_every_format_lies_on_the_voxels():
    values = np.random.default_rng(1).random((3, 4, 5), np.float32) ** 4
    values.T.tofile("v.raw")
    with h5py.File("v.h5", "w") as file:
        file["v"] = values
    save_nifti("v.nii", values, np.diag([0.5, 0.5, 0.5, 1]))
    files = [values, "v.raw", "v.h5", "v.nii"]
    assert len({digest(scene(VOXELS, {"type": "volume", "file": file})) for file in files}) == 1
    tallies = {"where": {"quantity": "absorption", "grid": "voxels"}}
    where = turbid.run(scene(VOXELS, {"type": "volume", "file": values}, mua=1e6, tallies=tallies))["where"]
    share = values / values.sum()
    assert (abs(where["mean"].values / 8 - share) <= 4 * np.sqrt(share / 2e4) + 1e-4).all()


@pytest.mark.parametrize("frame", ["array", "world"])
def test_affines_register_two_grids(frame):
    affine = np.array([[0, -1, 0, 9], [1, 0, 0, -4], [0, 0, -1, 2], [0, 0, 0, 1.0]])
    save_nifti("labels.nii", np.ones((3, 4, 5), np.uint8), affine)
    small = np.diag([0.25, 0.25, 0.25, 1])
    small[:3, 3] = affine[:3] @ [2, 1, 3, 1]
    save_nifti("light.nii", np.ones((2, 2, 2), np.float32), small)
    geometry = {"type": "voxels", "file": "labels.nii", "labels": {1: "it"}, "frame": frame}
    tallies = {"where": {"quantity": "absorption", "grid": "voxels"}}
    for i, file in enumerate([{"file": "light.nii"}, {"file": "0.h5", "tally": "where"}]):
        keys = scene(geometry, {"type": "volume", **file}, mua=1e6, tallies=tallies)
        turbid.run(keys, photons=500, output=f"{i}.h5")
        with h5py.File(f"{i}.h5") as result:
            assert result["tallies/where/mean"][2, 1, 3] > 0.99


def test_a_large_volume_is_stored_and_resumed():
    values = np.random.default_rng(2).random((50, 50, 50))
    keys = scene(SLAB, {"type": "volume", "file": values, "spacing": 0.02, "origin": [0, 0, 0]})
    turbid.run(keys, photons=200, output="out.h5")
    assert turbid.run(keys, photons=500, output="out.h5").summary["digest"] == digest(keys)
    assert turbid.open("out.h5").summary["source_integrals"]["source"] == pytest.approx(values.mean())


# A normal beam on a matched slab of 1 mm, from two-group adding-doubling: mua, mus and g for both colours, the
# share of the absorbed light that is emitted, and the emitted R and T.
@pytest.mark.parametrize(
    ("first", "second", "share", "expected"),
    [
        ((0.2, 1.8, 0), (0.2, 1.8, 0), 1, (0.118055, 0.090747)),
        ((0.5, 10, 0.9), (0.1, 8, 0.85), 0.2, (0.050941, 0.043243)),
    ],
)
def test_an_absorption_tally_gives_fluorescence(first, second, share, expected):
    tallies = {"a": {"quantity": "absorption", "r": axis(0, 60, 3), "z": axis(0, 1, 100)}}
    excited = turbid.run(scene(SLAB, PENCIL, *first, tallies=tallies), photons=1e5, output="first.h5")
    emitted = turbid.run(
        scene(SLAB, {"type": "volume", "file": "first.h5", "tally": "a"}, *second), photons=1e5, seed=2
    )
    integral = emitted.summary["source_integrals"]["source"]
    absorbed, error = total(excited, "absorbed")
    assert integral == pytest.approx(absorbed, rel=1e-3)
    for name, value in zip(["reflected", "transmitted"], expected, strict=True):
        assert agrees(np.multiply(total(emitted, name), integral * share), (value, value * error / absorbed))


def test_shells_of_a_sweep_shine_where_they_were_scored():
    tallies = {"a": {"quantity": "absorption", "radius": axis(0.5, 2, 3)}}
    keys = scene(INFINITE, {"type": "isotropic"}, tallies=tallies, sweep={"media.it.mua": [3, 1]})
    first = turbid.run(keys, output="first.h5")["a"]["mean"].values[1]
    source = {"type": "volume", "file": "first.h5", "tally": "a", "at": {"media.it.mua": 1}}
    again = turbid.run(scene(INFINITE, source, mua=1e6, tallies=tallies))
    integral = again.summary["source_integrals"]["source"]
    assert (abs(again["a"]["mean"] * integral - first) < 4 * integral * again["a"]["stderr"]).all()


def test_elements_shine_evenly():
    nodes = np.array(list(itertools.product([0, 1], [0, 2], [0, 3])), float)
    elements = np.array([np.cumsum([0, *order]) for order in itertools.permutations([1, 2, 4])])
    mesh = {
        "type": "mesh",
        "nodes": nodes,
        "elements": elements,
        "element_labels": np.ones(6, int),
        "labels": {1: "it"},
    }
    tallies = {"a": {"quantity": "absorption", "grid": "elements"}}
    first = turbid.run(scene(mesh, PENCIL, mus=2, tallies=tallies), photons=2e3, output="first.h5")
    light = first["a"]["mean"].values  # each element has a volume of 1
    tallies = {"a": {"quantity": "absorption", "z": axis(0, 3, 2)}}
    again = turbid.run(scene(INFINITE, {"type": "volume", "file": "first.h5", "tally": "a"}, mua=1e6, tallies=tallies))
    assert again.summary["source_integrals"]["source"] == pytest.approx(light.sum())
    # In an element z is the greatest, the middle or the least of three uniform numbers.
    below = [[1 / 8, 1 / 2, 7 / 8][order.index(1)] for order in itertools.permutations([1, 2, 4])]
    assert agrees(
        (again["a"]["mean"].values[0] * 1.5, again["a"]["stderr"].values[0] * 1.5), (light @ below / light.sum(), 0)
    )


def test_the_example_diffuser_has_its_chords_in_a_clear_tumour(examples):
    clear = {f"media.{name}.{key}": 0 for name in ["tissue", "tumour"] for key in ["mua", "mus"]}
    result = turbid.run(
        examples / "diffuser.yaml", photons=1e4, set={**clear, "geometry.n_outside": 1.4, "source.spread": "collimated"}
    )
    along = np.arange(0.0005, 10, 0.001)
    chord = np.average(np.sqrt(49 - (along - 5) ** 2) - 0.5, weights=np.interp(along, [0, 8, 10], [1, 0.6, 1.2]))
    target = result.summary["regions"]["target"]
    assert agrees((target["mean"], target["stderr"]), (chord, 0))


def timed(irf, low=0.1, bins=20, **keys):
    """All light arrives after 0.2 ns."""
    detector = {
        "position": [0, 0, 59.9584916],
        "radius": 1,
        "time": axis(low, 0.5, bins),
        "modulation": [0, 700, 9000],
        "irf": irf,
    }
    slab = {"type": "layers", "layers": [{"medium": "it", "thickness": 59.9584916}]}
    return scene(slab, PENCIL, mua=0, detectors={"d": detector}, photons=1000, **keys)


@pytest.mark.parametrize("seed", range(4))
def test_a_pulse_takes_the_shape_of_the_response(seed):
    random = np.random.default_rng(seed)
    irf = np.column_stack([np.linspace(-0.25, 0.45, 8) + random.uniform(-0.03, 0.03, 8), random.random(8)])
    low = [0.1, 0.3][seed % 2]
    result = turbid.run(timed(irf, low))
    step = (irf[-1, 0] - irf[0, 0]) / 1e5
    delays = irf[0, 0] + step * (np.arange(100000) + 0.5)
    shares = np.interp(delays, *irf.T)
    shares /= shares.sum()
    curve = np.diff(np.interp(np.linspace(low, 0.5, 21), 0.2 + delays + step / 2, shares.cumsum())) * 20 / (0.5 - low)
    np.testing.assert_allclose(result["d/time_of_flight"]["mean"], curve, atol=1e-3)
    waves = result["d/modulated"]
    expected = np.exp(2j * np.pi * np.outer([0, 0.7, 9], 0.2 + delays)) @ shares
    np.testing.assert_allclose(waves["mean"] * np.exp(1j * np.radians(waves["phase"])), expected, atol=1e-4)


def test_a_response_has_honest_errors_with_reused_paths():
    irf = [[0, 0], [0.002, 1], [0.01, 0]]
    detectors = {"d": {"radius": 5, "time": axis(0.002, 0.018, 4), "irf": irf}}
    keys = scene(SLAB, PENCIL, mus=3, detectors=detectors, sweep={"media.it.mua": [0.1, 0.5]}, reuse_paths=True)
    runs = [turbid.run(keys, photons=2000, seed=seed)["d/time_of_flight"] for seed in range(30)]
    means, errors = (np.array([run[name].values[1] for run in runs]) for name in ["mean", "stderr"])
    assert (abs(means.std(0, ddof=1) / errors.mean(0) - 1) < 4 / np.sqrt(2 * 29)).all()
    alone = turbid.run(scene(SLAB, PENCIL, mua=0.5, mus=3, detectors=detectors), seed=99)["d/time_of_flight"]
    assert (abs(means.mean(0) - alone["mean"]) < 4 * np.hypot(alone["stderr"], errors.mean(0) / np.sqrt(30))).all()


def test_a_response_may_be_a_file():
    Path("irf.txt").write_bytes(b"\xef\xbb\xbfTime (ns)\tCounts\r\n0\t0\r\n0.05\t900\r\n\r\n0.2\t3")
    assert digest(timed("irf.txt")) == digest(timed([[0, 0], [0.05, 900], [0.2, 3]]))
    Path("irf.txt").write_text("time_ps,counts\n0,1\n0.1,1\n")
    with pytest.raises(ValueError, match="must be in ns"):
        turbid.check(timed("irf.txt"))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (scene(SLAB, {"type": "volume", "file": np.ones((2, 2, 2))}), "give 'spacing'"),
        (scene(SLAB, {"type": "volume", "file": np.ones((2, 2, 2)), "spacing": 1}), "low corner"),
        (scene(VOXELS, {"type": "volume", "file": -np.ones((3, 4, 5))}), "cannot be negative"),
        (scene(VOXELS, {"type": "volume", "file": np.zeros((3, 4, 5))}), "dark everywhere"),
        (scene(VOXELS, {"type": "volume", "file": np.full((3, 4, 5), np.nan)}), "holds nan"),
        (scene(SLAB, {"type": "line", "end": [5, 0, 0], "profile": [[0, 1], [3, 1]]}), "line's length"),
        (scene(SLAB, {"type": "line", "end": [5, 0, 0], "radius": 1, "direction": [0, 1, 0]}), "all round"),
        (timed([[0, 0], [50, 1], [200, 0]]), "times in ns"),
        (timed([[0, 1], [0.2, 1], [0.1, 0]]), "time falls"),
    ],
)
def test_mistakes_are_named(keys, words):
    with pytest.raises(ValueError, match=words):
        turbid.check(keys)
