"""MCX's output files, read by their layouts in docs/mcx-files.md."""

import base64
import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import turbid

MEDIA = np.array([[0, 0, 1, 1], [0.2, 4, 0.5, 1.37], [0.5, 3, 0.5, 1.37]])
SIZE, EDGE, GATE, PHOTONS = (6, 7, 5), 0.5, 2e-10, 2000
HEADER = "magic version media detectors columns photons detected saved edge seed_bytes normaliser repeats patterns mask"
COLUMNS = {"detid": 1, "nscat": 2, "ppath": 2, "mom": 2, "p": 3, "v": 3, "w0": 1, "s": 4}


def write_input(source=None, domain=None, **session):
    """Two tissues that outside voxels surround, but for the wall at the highest z, which detects."""
    boxes = [{"Tag": 1, "O": [1, 1, 1], "Size": [4, 5, 4]}, {"Tag": 2, "O": [1, 1, 2], "Size": [4, 5, 1]}]
    scene = {
        "Session": {"ID": "a", "Photons": PHOTONS, "RNGSeed": 5, "BCFlags": "______000001", **session},
        "Forward": {"T0": 0, "T1": 2 * GATE, "Dt": GATE},
        "Domain": {"Dim": SIZE, "LengthUnit": EDGE, "OriginType": 1, "Media": MEDIA.tolist(), **(domain or {})},
        "Optode": {
            "Source": {"Pos": [2.5, 3.5, 0], "Dir": [0, 0, 1], **(source or {})},
            "Detector": [{"Pos": [4, 3, 1], "R": 1}, {"Pos": [2, 5, 1], "R": 1}],
        },
        "Shapes": [{"Grid": {"Tag": 0, "Size": SIZE}}, *({"Box": box} for box in boxes)],
    }
    Path("a.json").write_text(json.dumps(scene))


def mcx(*flags):
    turbid.mcx("-f", "a.json", *flags)


def run(**settings):
    return turbid.run("a.json", output="a.h5", force=True, set={"records": 1e5, **settings})


def read_bjdata(stream, mark=None):
    mark = mark or stream.read(1)
    if code := {b"U": "<B", b"l": "<i", b"L": "<q", b"D": "<d"}.get(mark):
        return struct.unpack(code, stream.read(struct.calcsize(code)))[0]
    if mark == b"S":
        return stream.read(read_bjdata(stream)).decode()
    marks = iter(lambda: stream.read(1), {b"{": b"}", b"[": b"]"}[mark])
    if mark == b"{":
        return {stream.read(read_bjdata(stream, m)).decode(): read_bjdata(stream) for m in marks}
    if stream.getvalue().startswith(b"$U#", stream.tell()):
        stream.read(3)
        return stream.read(read_bjdata(stream))
    return [read_bjdata(stream, m) for m in marks]


def decoded(node):
    if not isinstance(node, dict):
        return node
    if "_ArrayType_" not in node:
        return {key: decoded(value) for key, value in node.items()}
    data, method = node["_ArrayZipData_"], node["_ArrayZipType_"]
    data = base64.b64decode(data) if isinstance(data, str) or method == "base64" else data
    data = data if method == "base64" else zlib.decompress(data, {"zlib": 15, "gzip": 31}[method])
    items = np.frombuffer(data, node["_ArrayType_"]).reshape(node["_ArrayZipSize_"])
    return items.reshape(node["_ArraySize_"], order="F" if node.get("_ArrayOrder_") == "c" else "C")


def read_jdata(name):
    data = Path(name).read_bytes()
    return decoded(read_bjdata(io.BytesIO(data)) if name.endswith(("bnii", "jdb")) else json.loads(data))


def read_mc2(name="a.mc2", offset=0):
    return np.fromfile(name, "<f4", offset=offset).reshape((*SIZE, 2), order="F")


def read_mch(name="a.mch"):
    data = Path(name).read_bytes()
    header = dict(zip(HEADER.split(), struct.unpack_from("<4s7IfIfi2I", data), strict=True))
    rows = np.frombuffer(data, "<f4", header["saved"] * header["columns"], 64).reshape(-1, header["columns"])
    widths = {key: width for bit, (key, width) in enumerate(COLUMNS.items()) if header["mask"] >> bit & 1}
    assert sum(widths.values()) == header["columns"] and header["magic"] == b"MCXH"
    table = dict(zip(widths, np.split(rows, np.cumsum(list(widths.values()))[:-1], axis=1), strict=True))
    table["seed"] = np.frombuffer(data[64 + rows.nbytes :], "u1").reshape(len(rows), header["seed_bytes"])
    return header, table


def shares(header, table, mua=MEDIA[1:, 0]):
    return table["w0"][:, 0] * np.exp(-table["ppath"] @ mua * header["edge"]) / header["photons"]


@pytest.mark.parametrize("method", ["zlib", "gzip", "base64"])
def test_every_format_holds_the_results_volume(method):
    write_input(OutputType="f")
    for name in "mc2", "nii", "jnii", "bnii":
        mcx("-F", name, "--zip", method)
    fluence = run()["fluence"]["mean"].transpose("x", "y", "z", "time").values * GATE * 1e9
    np.testing.assert_allclose(read_mc2(), fluence, rtol=1e-6)
    np.testing.assert_array_equal(read_mc2("a.nii", 352), read_mc2())
    assert struct.unpack_from("<5h", Path("a.nii").read_bytes(), 40) == (4, *SIZE, 2)
    for name in "a.jnii", "a.bnii":
        image = read_jdata(name)
        np.testing.assert_array_equal(image["NIFTIData"], read_mc2()[..., None])
        assert image["NIFTIHeader"]["VoxelSize"] == pytest.approx([EDGE, EDGE, EDGE, GATE, 1])


def test_every_format_holds_the_results_records():
    write_input(SaveDataMask="DSPMXVW", DoSaveSeed=True)
    for name in "mc2", "jnii", "bnii":
        mcx("-F", name)
    header, table = read_mch()
    result = run()
    turbid.export("a.h5", output="b.mch")
    assert Path("b.mch").read_bytes() == Path("a.mch").read_bytes()
    assert (header["media"], header["detectors"], header["photons"], header["edge"]) == (2, 2, PHOTONS, EDGE)
    for number, name in (-1, "bc_z_max"), (1, "d1"), (2, "d2"):
        records, rows = result[f"{name}/records"], table["detid"][:, 0] == number
        for key, column in ("ppath", "paths"), ("p", "position"):
            np.testing.assert_allclose(table[key][rows] * EDGE, records[column], rtol=1e-6)
        for key, column in ("mom", "momentum_transfer"), ("v", "direction"):
            np.testing.assert_allclose(table[key][rows], records[column], rtol=1e-6)
        np.testing.assert_array_equal(table["nscat"][rows].view("u4"), records["scatterings"])
        seeds = [struct.pack("<QQ", int(n) << 16 | header["saved"], 5) for n in records["number"].values]
        assert rows.any() and table["seed"][rows].tobytes() == b"".join(seeds)
    np.testing.assert_allclose(table["w0"], 1, rtol=1e-5)
    table |= {"nscat": table["nscat"].view("u4"), "detid": table["detid"].astype("i4").view("u4")}
    for name in "a_detp.jdat", "a_detp.jdt", "a_detp.jdb":
        detected = read_jdata(name)["MCXData"]
        np.testing.assert_equal(detected["PhotonData"], table)
        assert [list(medium.values()) for medium in detected["Info"]["Media"]] == MEDIA.tolist()


@pytest.mark.filterwarnings("ignore:.*missed the medium")
@pytest.mark.parametrize("settings", [{"roulette.threshold": 0.1}, {"importance": "detectors"}])
def test_paths_and_weights_give_the_detected_power(settings):
    write_input(DoSpecular=True, source={"Type": "disk", "Param1": [2, 0, 0, 0]})
    result = run(**settings)
    turbid.export("a.h5", output="a.mch")
    header, table = read_mch()
    missed = result.summary["balance"]["missed"]["mean"]
    assert missed > 0.02 and table["w0"].max() > 2 * table["w0"].min()
    power = sum(detector["mean"] for detector in result.summary["detectors"].values())
    assert shares(header, table).sum() == pytest.approx(power / (1 - missed), rel=1e-3)


def test_a_table_that_is_cut_short_still_gives_the_power_at_another_mua():
    write_input(MinEnergy=0.1, MaxDetPhoton=600, DoSaveSeed=True, Photons=10000)
    mcx("-F", "mc2")
    header, table = read_mch()
    assert header["saved"] == 600 and header["photons"] < 8000
    mcx("-F", "jnii")
    for name in "a.mch", "a_detp.jdat":
        assert "simulated 10000 photons" in turbid.mcx("-f", "a.json", "-E", name, "-O", "j", "-s", "replayed")
    detectors = run(**{"media.label1.mua": 0.1, "seed": 6}).summary["detectors"].values()
    power, variance = np.sum([(d["mean"], d["stderr"] ** 2) for d in detectors], axis=0)
    rows = shares(header, table, [0.1, 0.5])
    assert abs(rows.sum() - power) < 4 * np.sqrt(variance + np.sum(rows**2))


def test_any_least_weight_gives_the_same_absorption():
    absorbed = []
    for least in 0, 0.6:
        write_input(MinEnergy=least, Photons=20000)
        absorbed.append(run(records=0).summary["balance"]["absorbed"])
    plain, thinned = absorbed
    assert thinned["stderr"] > plain["stderr"]
    assert abs(thinned["mean"] - plain["mean"]) < 4 * np.hypot(thinned["stderr"], plain["stderr"])
    write_input(MinEnergy=2)
    with pytest.raises(turbid.InputError, match=r"a\.json:1: .*MinEnergy.* between 0 and 1"):
        mcx()


def test_a_replay_refuses_a_seed_file_that_is_not_one_whole_run():
    write_input(DoSaveSeed=True)
    mcx("-F", "mc2")
    whole, (header, _) = Path("a.mch").read_bytes(), read_mch()
    rows, width = header["saved"], 4 * header["columns"]
    fewer = bytearray(whole[: 64 + (rows - 1) * width] + whole[64 + rows * width : -16])
    struct.pack_into("<2I", fewer, 24, rows - 1, rows - 1)
    unmarked = fewer[:60] + bytes(4) + fewer[64:]
    for data, cause in (fewer, "removed"), (unmarked, "removed"), (whole[:-1], "cut off"), (2 * whole, "one run"):
        Path("b.mch").write_bytes(data)
        with pytest.raises(turbid.InputError, match=cause):
            mcx("-E", "b.mch", "-O", "j", "-s", "replayed")


def test_a_weight_scales_only_what_is_not_normalised():
    sums = {}
    for weight in 1, 5:
        write_input({"Weight": weight}, SaveDataMask="DPW")
        for normalise in 1, 0:
            mcx("-F", "mc2", "-U", normalise)
            sums[weight, normalise] = read_mc2().sum()
        np.testing.assert_allclose(read_mch()[1]["w0"], weight, rtol=1e-5)
    assert sums[5, 1] == sums[1, 1] and sums[5, 0] == pytest.approx(5 * sums[1, 0], rel=1e-5)


def test_a_pattern_that_sums_to_zero_is_the_difference_of_its_parts():
    pattern = {"Nx": 2, "Ny": 1, "Data": [1, 0, 1, 0, 1, -1]}  # left, right and their difference
    shape = {"Pos": [1, 1, 0], "Param1": [4, 0, 0, 2], "Param2": [0, 5, 0, 1]}
    write_input({"Type": "pattern", "SrcNum": 3, "Pattern": pattern} | shape, OutputType="e", Photons=60000)
    with pytest.raises(turbid.InputError, match="DoNormalize off"):
        mcx()
    mcx("-F", "mc2", "-U", 0)
    values = np.fromfile("a.mc2", "<f4").reshape(-1, SIZE[0], 3)
    left, right, both = values[:, : SIZE[0] // 2].sum(axis=(0, 1))
    # Each pattern has 20,000 photons, which stand for 60,000. A score of at most 1 has a variance of at most 1.
    assert abs(both - (left - right)) < 4 * 60000 * np.sqrt(1.5 / 20000) < (left - right) / 3


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-F", "nii", "-j", '{"Forward": {"Dt": 1e-14}}'], "at most 32767"),
        (["-d", 3], "a stop at a count"),
        (["-f", "a.log", "-s", "a", "-l"], "is the input"),
    ],
)
def test_refusals_come_before_the_photons(flags, cause):
    write_input(Photons=1e13)
    Path("a.log").write_text("kept")
    with pytest.raises(turbid.InputError, match=cause):
        mcx(*flags)
    assert Path("a.log").read_text() == "kept"


def test_escaping_light_is_negative_in_the_voxel_that_it_comes_to():
    write_input(DoSaveRef=True, OutputType="e", SaveDataMask="DPXVW")
    scene = json.loads(Path("a.json").read_text())
    scene["Optode"]["Detector"] = [{"Pos": [0, 0, 0], "R": 99}]
    Path("a.json").write_text(json.dumps(scene))
    mcx("-F", "mc2")
    volume, (header, table) = read_mc2().sum(axis=3), read_mch()
    rows = table["detid"][:, 0] == 1
    on_face = np.abs(table["p"] - np.round(table["p"])) < 1e-5
    voxels = np.floor(table["p"] + 0.5 * np.sign(table["v"]) * on_face).astype(int)
    wanted = np.zeros(SIZE)
    np.add.at(wanted, tuple(voxels[rows].T), shares(header, table)[rows])
    np.testing.assert_allclose(np.minimum(volume, 0), -wanted, atol=1e-6)
    assert np.abs(volume).sum() + shares(header, table)[~rows].sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("output", "unit"), [("x", EDGE**2 * GATE), ("f", EDGE**2), ("e", 1)])
def test_without_normalisation_the_volume_is_a_sum_over_photons(output, unit):
    volumes = []
    for choice in 0, 2, 1:
        write_input(DoSaveRef=True, DoSpecular=True, OutputType=output, DoNormalize=choice)
        mcx("-F", "mc2")
        volumes.append(read_mc2())
    raw, inside, normalised = volumes
    entered = PHOTONS * (1 - (0.37 / 2.37) ** 2)
    np.testing.assert_allclose(raw, normalised * unit * entered, rtol=1e-5)
    np.testing.assert_array_equal(inside, np.where(raw < 0, raw, normalised))
    assert read_mch()[0]["normaliser"] == pytest.approx(1 / (unit * entered), rel=1e-5)
    assert 0.3 * entered < -raw[raw < 0].sum() < entered


def test_polarised_photons_have_their_stokes_vectors():
    spheres = [{"mua": mua, "radius": 0.3, "rho": 0.02, "nsph": 1.59, "nmed": 1.33} for mua in MEDIA[1:, 0]]
    write_input(source={"IQUV": [1, 0.6, 0, 0.8], "WaveLength": 633}, domain={"MieScatter": spheres})
    mcx("-F", "mc2")
    header, table = read_mch()
    assert list(table) == ["detid", "ppath", "v", "w0", "s", "seed"]
    stokes = run(**{"detectors.d1.stokes": "meridian"})["d1/stokes"]["mean"].values.ravel()
    rows = table["detid"][:, 0] == 1
    mean = np.average(table["s"][rows], axis=0, weights=shares(header, table)[rows])
    np.testing.assert_allclose(mean, stokes / stokes[0] * [1, 1, 1, -1], atol=1e-4)


def test_photons_of_several_sources_and_of_one_point_of_a_sweep():
    write_input(source={"Pos": [[2.5, 3.5, 0], [3.5, 3.5, 0]], "Dir": [[0, 0, 1], [0, 0, 1]], "ID": -1})
    mcx("-F", "jnii")
    assert read_jdata("a.jnii")["NIFTIData"].shape == (*SIZE, 2, 1, 2)
    assert set(read_jdata("a_detp.jdat")["MCXData"]["PhotonData"]["srcid"].flat) == {0, 1, 2}
    run(sweep={"media.label1.mus": [2, 4]})
    turbid.export("a.h5", output="b.jdat", at="media.label1.mus=4")
    info = read_jdata("b.jdat")["MCXData"]["Info"]
    assert (info["Media"][1]["mus"], info["TotalPhoton"]) == (4, PHOTONS)
    with pytest.raises(turbid.InputError, match="one point of the sweep"):
        turbid.export("a.h5", output="b.mch")


def test_escaping_light_is_not_mixed_into_split_voxels():
    Path("a.bin").write_bytes(bytes([1, 0, 0, 0, 0, 0, 0, 0]) * int(np.prod(SIZE)))
    write_input(domain={"MediaFormat": "svmc", "VolumeFile": "a.bin"}, DoSaveRef=True)
    scene = json.loads(Path("a.json").read_text())
    del scene["Shapes"]
    Path("a.json").write_text(json.dumps(scene))
    with pytest.raises(turbid.InputError, match="a split voxel holds tissue too"):
        turbid.mcx("-f", "a.json")
