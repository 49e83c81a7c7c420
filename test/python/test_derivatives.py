"""Derivatives, mean paths, the collisions of records and g1, against exact values and one another."""

import numpy as np
import pytest

import turbid

KEYS = ["media.skin.mua", "media.skin.mus"]
NODES = np.array([[x, y, z] for x in (-2, 2) for y in (-2, 2) for z in (0, 2)])
CUBE = np.array([[0, 1, 3, 7], [0, 1, 5, 7], [0, 2, 3, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 4, 6, 7]])
VOXELS = {"type": "voxels", "size": [4, 4, 2], "spacing": 1, "origin": [-2, -2, 0], "fill": "skin"}
GEOMETRIES = {
    "layers": {"type": "layers", "layers": [{"medium": "skin", "thickness": 2}]},
    "many layers": {"type": "layers", "layers": [{"medium": "skin", "thickness": 0.05}] * 40},
    "cylinder": {"type": "cylinder", "radius": 1, "medium": "skin"},
    "voxels": VOXELS,
    "smooth": VOXELS | {"shapes": [{"type": "sphere", "center": [1, 0, 1], "radius": 0.7, "medium": "glass"}]},
    "mesh": {"type": "mesh", "nodes": NODES, "elements": CUBE, "labels": {1: "skin"}},
}


@pytest.fixture
def probe(slab):
    slab["media"] = {"skin": {"mua": 0.2, "mus": 2, "g": 0.5, "n": 1.4}, "glass": {"mua": 0, "mus": 0, "n": 1.5}}
    slab["source"] = {"type": "isotropic", "position": [0.1, 0.2, 0.5]}
    return slab | {"detectors": {"ball": {"shape": "ball", "radius": 1.5}}, "derivatives": KEYS, "photons": 2e4}


def assert_agree(one, other, other_error=0):
    assert np.all(abs(one["mean"] - other) <= 4 * np.hypot(one["stderr"], other_error)), (one, other)


def test_a_clear_slab_has_the_slope_of_beers_law(slab):
    slab["media"]["skin"] = {"mua": 0.3, "mus": 0}
    balance = turbid.run(slab | {"derivatives": KEYS[:1]}).summary["balance"]
    slopes = {name: part["derivatives"][KEYS[0]]["mean"] for name, part in balance.items()}
    exact = 2 * np.exp(-0.6)
    expected = dict.fromkeys(slopes, 0) | {"absorbed": exact, "escaped": -exact, "transmitted": -exact}
    assert slopes == pytest.approx(expected, rel=1e-5)


def test_the_slopes_in_the_albedo_are_those_of_adding_doubling(slab):
    """(1 - albedo) dR/d(albedo), and the same for T, from Prahl's `ad`."""
    slab["media"]["skin"] = {"mua": 0.2, "mus": 1.8}
    result = turbid.run(slab | {"derivatives": KEYS}, photons=4e5, set={"geometry.layers.0.thickness": 1})
    for name, expected in ("reflected", 0.118055), ("transmitted", 0.090747):
        mean, error = (result[f"{name}/derivatives"][part].values for part in ("mean", "stderr"))
        assert abs(0.2 * (mean[1] - mean[0]) - expected) < 4 * 0.2 * error.sum() < 0.02 * 4 * expected


@pytest.mark.parametrize("importance", ["none", "ball"])
@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_slopes_are_those_of_finite_differences(probe, geometry, importance):
    probe |= {"geometry": GEOMETRIES[geometry], "importance": importance}
    result = turbid.run(probe)
    for key, centre, step in zip(KEYS, (0.2, 2), (0.015, 0.3)):
        ends = turbid.run(probe | {"derivatives": [], "sweep": {key: [centre - step, centre + step]}}, seed=2)
        for name in "ball", "absorbed", "escaped":
            mean, error = ends[name]["mean"].values, ends[name]["stderr"].values
            slope = result[f"{name}/derivatives"].sel(key=key)
            assert_agree(slope, (mean[1] - mean[0]) / (2 * step), np.hypot(*error) / (2 * step))
    in_skin = result["ball/paths"]["mean"].where(result["ball/paths"]["medium"] == "skin").sum()
    assert -result["ball/relative_derivatives"]["mean"][0].item() == pytest.approx(in_skin.item(), rel=1e-5)


def test_light_that_expires_has_a_slope(probe):
    del probe["detectors"]
    probe |= {"geometry": {"type": "infinite", "medium": "skin"}, "time_limit": 0.01}
    with pytest.warns(turbid.Warning, match="expired"):
        result = turbid.run(probe)
    length = 0.01 * 299.792458 / 1.4
    assert result["expired/derivatives"]["mean"][0].item() == pytest.approx(-length * np.exp(-0.2 * length), rel=1e-5)
    assert_agree(result["absorbed/derivatives"].sel(key=KEYS[1]), 0)


@pytest.mark.parametrize("importance", ["none", "ball"])
def test_errors_are_the_spread_between_seeds(probe, importance):
    seeds = 100
    probe["media"]["skin"]["brownian_diffusion"] = 1e-6
    probe["detectors"]["ball"]["g1"] = [1e-3]
    probe |= {"importance": importance, "wavelength": 800, "sweep": {"seed": range(seeds)}}
    result = turbid.run(probe, photons=500)
    names = ["ball/derivatives", "ball/relative_derivatives", "ball/g1", "ball/paths"]
    for name in names + [f"{total}/derivatives" for total in ("absorbed", "escaped", "reflected")]:
        ratio = result[name]["mean"].std("seed", ddof=1) / np.sqrt((result[name]["stderr"] ** 2).mean("seed"))
        assert np.all(abs(ratio - 1) < 4 / np.sqrt(2 * seeds)), name


def test_other_keys_follow_by_the_chain_rule(probe):
    probe["media"]["skin"] = {"absorbers": {"blood": 0.1, "saturation": 0.7}, "musp": 1, "g": 0.5, "n": 1.4}
    probe |= {"wavelength": 660, "derivatives": [*KEYS, "media.skin.musp", "media.skin.absorbers.saturation"]}
    probe |= {"reuse_paths": True, "sweep": {"media.skin.absorbers.saturation": [0.69, 0.7, 0.71]}}
    result = turbid.run(probe)
    for name in "ball", "reflected":
        _, mus, musp, saturation = result[f"{name}/derivatives"]["mean"].values[1]
        assert musp == pytest.approx(2 * mus)
        assert saturation == pytest.approx(np.diff(result[name]["mean"].values[::2])[0] / 0.02, rel=1e-3)


def test_g1_follows_a_swept_wavelength(probe):
    probe["media"]["skin"]["brownian_diffusion"] = 1e-6
    probe["detectors"]["ball"]["g1"] = [1e-4, 4e-4]
    probe |= {"photons": 500, "reuse_paths": True, "sweep": {"wavelength": [700, 1400], "media.skin.mua": [0.1, 0.2]}}
    g1 = turbid.run(probe)["ball/g1"]["mean"]
    np.testing.assert_allclose(g1[0, :, 0], g1[1, :, 1], rtol=1e-5)  # it depends on lag / wavelength^2
    probe |= {"wavelength": 700, "sweep": probe["sweep"] | {"labels": ["wavelength"]}}
    with pytest.raises(turbid.InputError, match="as a label, 'wavelength' would not reach"):
        turbid.run(probe)


def test_separate_sources_have_their_own_slopes(probe):
    alone = turbid.run(probe, seed=2)["ball/derivatives"]
    probe["sources"] = {"a": {"type": "pencil"}, "b": probe.pop("source")}
    result = turbid.run(probe | {"separate_sources": True}, output="both.h5")
    assert_agree(result["ball/derivatives"].sel(source="b"), alone["mean"], alone["stderr"])
    printed = turbid.open("both.h5").summary["detectors"]["ball"]["derivatives"][KEYS[1]]["mean"]
    assert printed == turbid.open("both.h5")["ball/derivatives"]["mean"].values[:, 1].tolist()


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_records_give_the_means_and_change_nothing(probe, geometry):
    probe["media"]["skin"]["brownian_diffusion"] = 1e-6
    probe["detectors"]["ball"]["g1"] = lags = np.array([0, 1e-4, 1e-3])
    probe |= {"geometry": GEOMETRIES[geometry], "importance": "ball", "wavelength": 800, "photons": 500}
    result = turbid.run(probe | {"records": 10**6})
    assert result.summary["digest"] == turbid.run(probe).summary["digest"]
    records = result["ball/records"]
    share = (records["weight"] / records["weight"].sum()).values
    np.testing.assert_allclose(result["ball/paths"]["mean"], share @ records["paths"].values, rtol=1e-5)
    paths, counts, momenta = (
        records[column].where(records["medium"] == "skin").sum("medium").values
        for column in ("paths", "scatterings", "momentum_transfer")
    )
    assert result["ball/relative_derivatives"]["mean"][1].item() == pytest.approx(share @ (counts / 2 - paths), abs=1e-5)
    rate = 2 * (2 * np.pi * 1.4 / 800e-6) ** 2 * 1e-6
    np.testing.assert_allclose(result["ball/g1"]["mean"], share @ np.exp(-rate * np.outer(momenta, lags)), rtol=1e-5)


def test_records_count_collisions(slab):
    """Where all light is caught and none absorbed, a photon scatters mus L times, by 1 - g on average."""
    slab["media"]["skin"]["mua"] = 0
    records = turbid.run(slab | {"detectors": {"all": {"shape": "ball", "radius": 1e3}}, "records": 2000})["all/records"]
    counts = records["scatterings"].values
    for excess in counts - 5 * records["paths"].values, records["momentum_transfer"].values - 0.2 * counts:
        assert abs(excess.mean()) < 4 * excess.std() / np.sqrt(excess.size)
    assert counts.mean() > 10


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"derivatives": ["media.skn.mua"]}, "did you mean 'skin'"),
        ({"derivatives": ["media.skin.g"]}, "no derivative in 'g'"),
        ({"derivatives": ["media.skin.absorbers.fat"]}, "'skin' has no 'absorbers.fat'"),
        (
            {"wavelength": 400, "media.skin.absorbers": {"fat": 0}, "derivatives": ["media.skin.absorbers.fat"]},
            "outside the spectrum of fat",
        ),
        ({"derivatives": ["seed"]}, "the key of a medium"),
        ({"derivatives": [KEYS[0]] * 2}, "repeated"),
        ({"media.skin.mus": 0}, "no photon scatters"),
        ({"geometry": VOXELS | {"mus_file": np.ones((4, 4, 2))}}, "their own mus"),
        ({"detectors.ball.g1": [1e-3]}, "wavelength"),
        ({"detectors.ball.g1": {"from": -1, "to": 1, "steps": 3}}, "at least 0"),
        ({"sweep": {"derivatives.0": ["media.glass.mua", KEYS[0]]}}, "derivatives"),
    ],
)
def test_what_has_no_answer_is_refused(probe, settings, cause):
    with pytest.raises(turbid.InputError, match=cause):
        turbid.run(probe, set=settings)
