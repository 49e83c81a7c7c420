"""Results come back as xarray data with the numbers of the result's file."""

import copy
import gc
import os
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray

import turbid


@pytest.fixture
def everything(cube):
    cube["geometry"]["file"] = np.random.default_rng(1).integers(1, 3, (3, 5, 7))
    cube["sources"] = {"a": cube.pop("source"), "b": {"type": "pencil", "position": [1, 1, 0]}}
    time = {"from": 0, "to": 0.05, "bins": 4}
    cube["detectors"] = {"fibre": {"position": [1.5, 2, 0], "radius": 1, "time": time, "modulation": [0, 100]}}
    return cube | {"separate_sources": True, "records": 50, "regions": {"top": {"box": {"z": [0, 2]}}}}


IN_FILE = {
    "absorption": "tallies/absorption",
    "fibre": "detectors/fibre",
    "fibre/time_of_flight": "detectors/fibre/time_of_flight",
    "fibre/modulated": "detectors/fibre/modulated",
    "fibre/paths": "detectors/fibre/paths",
    "fibre/records": "detectors/fibre/records",
    "top": "regions/top",
    "absorbed": "balance/absorbed",
    "tissues": "tissues",
}


@pytest.mark.parametrize("sweep", [None, {"media.black.mua": [0.5, 1], "media.white.g": [0, 0.2, 0.4]}])
def test_every_array_is_that_of_the_file(everything, sweep):
    result = turbid.run(everything | ({"sweep": sweep} if sweep else {}))
    result.save("saved.h5")
    with h5py.File("saved.h5") as file, turbid.open("saved.h5") as opened:
        for name, group in IN_FILE.items():
            for variable, array in result[name].items():
                np.testing.assert_array_equal(array, file[group][variable][()], f"{name} {variable}")
                assert array.attrs["units"] == file[group][variable].attrs["units"]
        np.testing.assert_array_equal(result["fibre/packets"]["mean"], file["detectors/fibre/packets"])
        np.testing.assert_array_equal(result["fibre/records"]["number"], file["detectors/fibre/records/number"])
        np.testing.assert_array_equal(result.edges("absorption", "z"), file["tallies/absorption/z_edges"])
        assert list(opened) == list(result)
        assert opened.summary == result.summary
        for name in result:
            xarray.testing.assert_identical(opened[name], result[name])


def test_coordinates_select_and_label_a_plot(everything):
    result = turbid.run(everything)
    mean = result["absorption"]["mean"]
    assert mean.dims == ("source", "x", "y", "z")
    assert mean.sel(source="b", x=0.5, y=1.5, z=4.5) == mean[1, 0, 1, 4]
    mean.sel(source="a", y=2.5).plot()
    assert (plt.gca().get_xlabel(), plt.gcf().axes[1].get_ylabel()) == ("z [mm]", "absorption [1/mm^3]")
    plt.close()
    paths = result["fibre/paths"]["mean"].sel(source="a", medium="black")
    assert paths["label"] == 2
    assert paths == result.summary["detectors"]["fibre"]["paths"][1]["mean"][0]
    assert result["fibre/modulated"]["phase"].attrs["units"] == "deg"


def test_the_columns_of_a_sweep_share_an_axis(examples):
    reflected = turbid.run(examples / "spectrum.yaml", photons=200)["reflected"]
    assert reflected["mean"].dims == ("wavelength",)
    assert reflected.sel(wavelength=500)["media.tissue.mua"] == 0.23


def test_swept_axes_have_their_units(slab):
    slab["media"]["skin"] = {"mua": 1, "scattering": {"musp_500": 1, "power": 1}, "n": 1.4}
    units = {"wavelength": "nm", "media.skin.mua": "1/cm", "source.position.0": "cm"}
    units["media.skin.scattering.power"] = None
    slab["source"]["position"] = [0, 0, 0]
    slab["sweep"] = {key: [500, 600] if key == "wavelength" else [1, 2] for key in units}
    slab["sweep"]["media.skin.g"] = {"with": "media.skin.scattering.power", "values": [0, 0.5]}
    reflected = turbid.run(slab | {"units": "cm"}, photons=10)["reflected"]
    assert {key: axis.attrs.get("units") for key, axis in reflected.coords.items()} == units | {"media.skin.g": None}


def test_a_label_named_like_an_axis_stays_apart(slab):
    slab["sweep"] = {"medium": ["a", "b"], "media.skin.mus": {"with": "medium", "values": [1, 2]}, "labels": ["medium"]}
    assert turbid.run(slab)["tissues"]["mean"].sel({"sweep.medium": "b"}).dims == ("medium",)


def test_a_grating_has_orders_and_errors(examples):
    result = turbid.run(examples / "gratings/lines.yaml", set={"sweep": {"light.theta": [5, 10]}})
    order = result["orders/transmitted"].sel({"light.theta": 10, "m": 1, "n": 0})
    assert 0 < order["stderr"] == result["truncation_error"]["mean"][1] < 1e-3
    assert order["mean"].item() == pytest.approx(0.418766, abs=1e-3)  # grcwa


def test_the_summary_of_one_grating_is_the_commands(examples, command):
    [expected] = command("grating", examples / "gratings/lines.yaml")
    summary = turbid.run(examples / "gratings/lines.yaml").summary
    assert summary.keys() >= expected.keys()
    assert summary["orders"] == expected["orders"]


def test_a_grating_that_misses_its_tolerance_raises_with_its_result(examples):
    with pytest.raises(turbid.NotConverged) as caught:
        turbid.run(examples / "gratings/lines.yaml", set={"tolerance": 1e-8, "max_orders": 6})
    assert caught.value.result["truncation_error"]["mean"] > 1e-8


def test_arrays_are_copied_once_and_outlive_the_result(cube):
    cube["geometry"]["file"] = np.full((64, 64, 64), 2, np.uint8)
    result = turbid.run(cube)
    result["absorbed"]
    tracemalloc.start()
    mean = result["absorption"]["mean"]
    assert np.shares_memory(mean, result["absorption"]["mean"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.2 * mean.nbytes
    absorbed = result.summary["balance"]["absorbed"]["mean"]
    del result
    gc.collect()
    assert mean.sum().item() == pytest.approx(absorbed, rel=1e-5)


def test_a_closed_result_refuses_and_a_missing_name_lists_the_others(slab):
    with turbid.run(slab) as result, pytest.raises(KeyError, match="balance/absorbed"):
        result["fluence"]
    assert "absorbed" in result
    assert "closed" in repr(result)
    with pytest.raises(turbid.InputError, match="closed"):
        result["absorbed"]


def test_a_summary_is_readable_and_escaped(cube):
    cube["tallies"] = {"<b>": cube["tallies"]["absorption"]}
    result = turbid.run(cube, set={"geometry.file": np.ones((3, 5, 7))})
    for text in repr(result), result._repr_html_():
        assert "absorbed" in text
        assert "x: 3, y: 5, z: 7" in text
    assert "<b>" not in result._repr_html_()


def test_saving_keeps_an_existing_file(slab):
    Path("kept.h5").write_text("mine")
    result = turbid.run(slab)
    with pytest.raises(turbid.InputError, match="exists"):
        result.save("kept.h5")
    assert Path("kept.h5").read_text() == "mine"
    result.save("kept.h5", force=True)
    assert turbid.open("kept.h5").summary["digest"] == result.summary["digest"]


def test_a_result_survives_pickling(everything):
    result = turbid.run(everything)
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        xarray.testing.assert_identical(twin["absorption"], result["absorption"])
        twin.save("twin.h5", force=True)


def test_released_results_open_whole(examples):
    paths = [path for path in (examples.parent / "test/fixtures").glob("*-v1*.h5") if "piece" not in path.name]
    assert paths
    for path in paths:
        result = turbid.open(path)
        assert all(result[name].data_vars for name in result), path


def test_a_damaged_file_raises_and_python_ends_cleanly(everything):
    turbid.run(everything, output="whole.h5")
    script = """if True:
        import pathlib, random, turbid
        whole, draw, failures = pathlib.Path("whole.h5").read_bytes(), random.Random(1), 0
        for trial in range(30):
            start = draw.randrange(len(whole))
            pathlib.Path(f"{trial}.h5").write_bytes(whole[:start] + draw.randbytes(64) + whole[start + 64:])
            try:
                dict(turbid.open(f"{trial}.h5"))
            except turbid.Error:
                failures += 1
        assert failures
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_tools_work_on_saved_results(slab):
    axes = {"r": {"from": 0, "to": 10, "bins": 50}, "z": {"from": 0, "to": 2, "bins": 4}}
    slab["tallies"] = {"dose": {"quantity": "absorption", **axes}}
    turbid.run(slab, photons=500, output="a.h5")
    turbid.run(slab, photons=1500, first_photon=500, output=Path("b.h5"))
    merged = turbid.merge(["a.h5", Path("b.h5")], "both.h5")
    assert merged.summary["digest"] == turbid.run(slab).summary["digest"]
    assert turbid.convolve("both.h5", "wide.h5", flat=1)["dose"]["mean"].dims == ("z", "r")
    answer = turbid.query("both.h5", box="z=0:2")
    assert answer["integral"] == pytest.approx(merged["absorbed"]["mean"].item(), rel=1e-2)
    turbid.export("both.h5", output="dose.csv")
    assert len(Path("dose.csv").read_text().splitlines()) == 1 + 50 * 4


def test_a_picture_keeps_its_units_and_tells_small_numbers_apart(examples, slab):
    program = Path(os.environ["TURBID_BUILD"], "turbid")
    lines, sweep = examples / "gratings/lines.yaml", "sweep={light.wavelength: [0.5, 0.6]}"
    subprocess.run([program, "grating", lines, "--set", sweep, "--set", "orders=3", "-o", "lines.h5"], check=True)
    subprocess.run([program, "plot", "lines.h5", "-o", "lines.svg"], check=True)
    assert "(\u00b5m)" in Path("lines.svg").read_text(encoding="utf-8")
    axis = {"from": -1, "to": 1, "bins": 2}
    turbid.run(slab | {"tallies": {"map": {"quantity": "escape", "x": axis, "y": axis}}}, photons=100, output="map.h5")
    subprocess.run([program, "plot", "map.h5", "--linear", "--range", "4e-7:8e-7", "-o", "map.svg"], check=True)
    assert "5.5e-07" in Path("map.svg").read_text(encoding="utf-8")
