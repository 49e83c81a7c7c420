"""Paths, dicts and arrays give the command's digest, and bad input raises."""

import json
import random
from pathlib import Path

import h5py
import meshio
import numpy as np
import pytest

import turbid

DTYPES = ["u1", "i1", "u2", ">i2", "u4", "i4", "u8", "i8", "f2", "f4", ">f8", "g"]


def digest(scene, **options):
    return turbid.run(scene, **options).summary["digest"]


def one_absorber():
    labels = np.ones((3, 5, 7), np.uint8)
    labels[0, 1, 4] = 2
    return labels


@pytest.mark.parametrize("name", ["skin.yaml", "finger.yaml", "../bench/mcml/three.mci", "../bench/mcx/cube60b.json"])
def test_a_path_gives_the_digest_of_the_command(name, examples, command):
    summary = turbid.run(examples / name, photons=2e3, seed=5, threads=2).summary
    assert not list(Path().iterdir())
    [expected] = command("run", examples / name, "-n", 2000, "--seed", 5)
    assert summary.keys() == expected.keys()
    assert (summary["digest"], summary["balance"]) == (expected["digest"], expected["balance"])


def test_an_array_gives_the_digest_of_its_file(cube, command):
    with h5py.File("labels.h5", "w") as file:
        file["labels"] = one_absorber()
    cube["geometry"]["file"] = "labels.h5"
    Path("cube.yaml").write_text(json.dumps(cube))
    [expected] = command("run", "cube.yaml")
    assert digest("cube.yaml", set={"geometry.file": one_absorber()}) == expected["digest"]
    cube["geometry"]["file"] = one_absorber()
    result = turbid.run(cube)
    assert result.summary["digest"] == expected["digest"]
    assert np.argwhere(result["absorption"]["mean"].values).tolist() == [[0, 1, 4]]


def test_any_order_and_type_of_array_gives_one_digest(cube):
    expected = digest(cube, set={"geometry.file": one_absorber()})
    draw = random.Random(1)
    for dtype in DTYPES:
        order, steps = draw.sample(range(3), 3), [draw.choice([-2, -1, 1, 3]) for _ in range(3)]
        shape = [size * abs(step) for size, step in zip((3, 5, 7), steps)]
        whole = np.zeros([shape[axis] for axis in order], dtype).transpose(np.argsort(order))
        view = whole[tuple(slice(None, None, step) for step in steps)]
        view[...] = one_absorber()
        assert digest(cube, set={"geometry.file": view}) == expected, dtype


def test_a_mask_and_a_broadcast_array_are_labels(cube):
    expected = digest(cube, set={"geometry.file": np.ones((3, 5, 7))})
    assert digest(cube, set={"geometry.file": np.ones((3, 5, 7), bool)}) == expected
    assert digest(cube, set={"geometry.file": np.broadcast_to(1, (3, 5, 7))}) == expected


def test_arrays_stand_for_lists_tables_and_patterns(slab):
    lists = {
        "source": {"type": "rectangle", "position": [0.1, 0, 0], "width": 1, "height": 1, "pattern": [[1, 0.25], [0, 2]]},
        "media.skin.phase_table": [[0, 9], [90, 1], [180, 2]],
        "seed": 2**64 - 1,
    }
    arrays = {
        "source": {key: np.array(value) for key, value in lists["source"].items()},
        "media.skin.phase_table": np.array(lists["media.skin.phase_table"], np.float32),
        "seed": np.uint64(2**64 - 1),
    }
    assert digest(slab, set=arrays) == digest(slab, set=lists) != digest(slab)


def test_a_sweep_takes_arrays_of_values_and_lists_of_volumes(cube):
    volumes, positions = [one_absorber(), 3 - one_absorber()], np.array([[1.5, 2.5, 0], [0.5, 1.5, 0]])
    cube["sweep"] = {"geometry.file": volumes, "source.position": positions, "seed": np.array([2**63 + 1], "u8")}
    result = turbid.run(cube)
    del cube["sweep"]
    alone = [
        digest(cube, seed=2**63 + 1, set={"geometry.file": volume, "source.position": position})
        for volume in volumes
        for position in positions
    ]
    assert [point["digest"] for point in result.points] == alone
    assert result["absorption"]["seed"].item() == 2**63 + 1


def test_texts_stay_texts(slab):
    name = 'µ😀 "a": [#, null'
    slab["media"] = {name: slab["media"]["skin"]}
    slab["geometry"]["layers"][0].update(medium=name, thickness=float("inf"))
    assert turbid.run(slab).summary["tissues"][0]["medium"] == name


NODES = np.array([[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4], [0, 0, -4]], float)
ELEMENTS = np.array([[0, 1, 2, 3], [0, 1, 2, 4]])


@pytest.fixture
def mesh_scene(cube):
    cube["geometry"] = {"type": "mesh", "labels": {1: "white", 2: "black"}}
    cube["source"] = {"type": "isotropic", "position": [1, 1, 0.5]}
    cube["tallies"]["absorption"]["grid"] = "elements"
    return cube


@pytest.mark.parametrize(("path", "file_format", "data"), [("a.msh", "gmsh22", "gmsh:physical"), ("a.vtu", None, "id")])
def test_meshio_brings_gmsh_and_vtk(mesh_scene, path, file_format, data):
    arrays = {"geometry.nodes": NODES, "geometry.elements": ELEMENTS, "geometry.element_labels": np.array([2, 1])}
    expected = digest(mesh_scene, set=arrays)
    cells = [("triangle", [[0, 1, 3]]), ("tetra", ELEMENTS)]
    meshio.Mesh(NODES, cells, cell_data={data: [[7], [2, 1]]}).write(path, file_format)
    assert digest(mesh_scene, set={"geometry.file": meshio.read(path)}) == expected
    mesh_scene["geometry"]["file"] = meshio.read(path)
    result = turbid.run(mesh_scene)
    assert result.summary["digest"] == expected
    mesh = result.mesh()
    assert mesh.labels.tolist() == [2, 1]
    absorbed = (result["absorption"]["mean"] * mesh.volumes).sum().item()
    assert absorbed == pytest.approx(result["absorbed"]["mean"].item(), rel=1e-5)


def test_a_mesh_with_other_cells_or_doubtful_labels_is_refused(mesh_scene):
    mesh_scene["geometry"]["file"] = meshio.Mesh(NODES, [("tetra", ELEMENTS), ("pyramid", [[0, 1, 2, 3, 4]])])
    with pytest.raises(turbid.InputError, match=r"geometry\.file: .*pyramid"):
        turbid.run(mesh_scene)
    mesh_scene["geometry"]["file"] = meshio.Mesh(NODES, [("tetra", ELEMENTS)], cell_data={"a": [[1, 2]], "b": [[2, 1]]})
    with pytest.raises(turbid.InputError, match="any of a, b"):
        turbid.run(mesh_scene)
    mesh_scene["geometry"]["element_labels"] = "b"
    assert turbid.run(mesh_scene).mesh().labels.tolist() == [2, 1]


def test_a_meshio_surface_is_a_shape(cube):
    faces = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    points = NODES[:4] / 2 + 0.6
    cube["geometry"].update(file=np.ones((3, 5, 7)), shapes=[{"type": "surface", "medium": "black"}])
    given = [points[faces], meshio.Mesh(points, [("triangle", faces)])]
    results = [turbid.run(cube, set={"geometry.shapes.0.file": surface}) for surface in given]
    assert results[0].summary["digest"] == results[1].summary["digest"]
    assert results[0]["absorbed"]["mean"] > 0


def contains_itself():
    loop = {}
    loop["again"] = loop
    return loop


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("media.white.mua", -1, "at least 0"),
        ("media.white.mua", float("nan"), "not a finite number"),
        ("media.white.mua", 1j, "complex"),
        ("media.white.mua", np.ma.masked, "masked"),
        ("media.white.mua", np.ones(2), "expected a number"),
        ("media.white.muaa", 1, "did you mean 'mua'"),
        ("source.position", np.ones(4), "three numbers"),
        ("source.position", {1, 2, 3}, "not set"),
        ("geometry.file", np.ones((2, 2, 2), complex), "integers, float32 or float64"),
        ("geometry.file", np.ones((2, 2, 2), "datetime64[s]"), "integers, float32 or float64"),
        ("geometry.file", np.ones((2, 0, 2)), "empty"),
        ("geometry.file", np.ones((2,) * 5), "1 to 3 dimensions"),
        ("geometry.file", np.full((2, 2, 2), 1.5), "whole number"),
        ("geometry.file", np.full((2, 2, 2), 2**32 + 1), "whole number"),
        ("geometry.file", np.broadcast_to(1, (10**4,) * 3), "elements"),
        ("geometry.file", np.ma.masked_equal(one_absorber(), 2), "masked"),
        ("geometry.file", "a\0b", "null character"),
        ("geometry.labels", contains_itself(), "contains itself"),
    ],
)
def test_bad_input_names_the_key_and_the_cause(cube, key, value, cause):
    cube["geometry"]["file"] = one_absorber()
    with pytest.raises(turbid.InputError, match=cause) as caught:
        turbid.run(cube, set={key: value})
    assert isinstance(caught.value, ValueError)
    assert key in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"photons": 0.5}, "`photons` must be a whole number"),
        ({"fotons": 1}, "unknown option 'fotons'"),
        ({"backend": "abacus"}, "abacus"),
        ({"output": "a\0.h5"}, "null character"),
        ({"set": ["a=1"]}, "`set` is a dict"),
        ({"comm": 0}, "mpi4py"),
    ],
)
def test_bad_options_are_named(slab, options, cause):
    with pytest.raises(turbid.InputError, match=cause):
        turbid.run(slab, **options)


@pytest.mark.parametrize("scene", [None, 3, {}, "missing.yaml", np.ones(3), {1: 2, "1": 3}])
def test_what_is_no_scene_is_refused(scene):
    with pytest.raises(turbid.InputError):
        turbid.run(scene)


@pytest.mark.filterwarnings("ignore::turbid.Warning")
def test_any_value_under_any_key_runs_or_is_refused(cube):
    cube["geometry"]["file"] = one_absorber()
    keys = ["geometry", "geometry.mua_file", "geometry.shapes", "geometry.labels.1", "geometry.spacing", "sweep"]
    keys += ["media.white", "media.white.phase_table", "source", "source.direction", "tallies.absorption", "units"]
    keys += ["sweep.seed", "sweep.file", "sweep.geometry.mus_file", "importance", "records"]
    values = [None, True, -1, 10**30, "", "null", [], {}, [[]], [None], np.array(None), np.array(["a"]), b"x"]
    values += [np.ones(3), np.zeros((3, 2)), np.ones((3, 5, 7)), [np.ones((3, 5, 7))], np.full((3, 5, 7), np.nan)]
    refused = 0
    for key in keys:
        for value in values:
            try:
                assert turbid.run(cube, photons=10, threads=1, set={key: value}).summary["status"] == "done"
            except turbid.InputError:
                refused += 1
    assert 0 < refused < len(keys) * len(values)


def test_check_spells_out_the_defaults(slab):
    Path("checked.yaml").write_text(turbid.check(slab))
    assert "roulette" in Path("checked.yaml").read_text()
    assert digest("checked.yaml") == digest(slab)
