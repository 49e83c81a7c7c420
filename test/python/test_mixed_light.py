"""Sweeps, doses, heat and pressure where the light has several colours, gates or polarisations."""

import warnings

import pytest

import turbid

THERMAL = {"conductivity": 0.5, "heat_capacity": 4e6, "perfusion": 0.01}
CLEAR = {"mus": 2, "g": 0, "n": 1, "thermal": THERMAL}
DYED = {
    "host": CLEAR | {"mua": 0.001, "emission": {"mua": 0.1}, "grueneisen": 0.1},
    "ball": CLEAR | {"mua": 0.2, "emission": {"mua": 0.001}, "grueneisen": 1, "fluorophore": {"mua": 0.2, "yield": 0.9}},
}


def run(media, tally=None, **keys):
    """A ball that cuts many voxels."""
    ball = {"type": "sphere", "center": [5, 5, 3], "radius": 2, "medium": "ball"}
    scene = {
        "units": "mm",
        "photons": 20000,
        "media": media,
        "geometry": {"type": "voxels", "size": [20, 20, 20], "spacing": 0.5, "fill": "host", "shapes": [ball]},
        "source": {"type": "disk", "radius": 2, "position": [5, 5, 0]},
        "tallies": {"A": {"quantity": "absorption", "grid": "voxels"} | (tally or {})},
    }
    return turbid.run(scene | keys, output="a.h5", force=True, threads=1)


def in_ball(**options):
    return turbid.query("a.h5", "A", label="ball", **options)["integral"]


def declared(light):
    return run(DYED, {"light": light}, regions={"ball": {"label": "ball"}}).summary["regions"]["ball"]["mean"]


def test_a_cut_voxel_is_shared_by_the_mua_of_its_light():
    exact = declared("emission")
    run(DYED, {"light": "emission"})
    assert in_ball() == pytest.approx(exact, rel=0.1)  # the fluence is not even within a voxel


def test_only_a_declared_region_divides_the_heat_of_a_cut_voxel():
    assert declared("heat") == pytest.approx(in_ball())
    run(DYED, {"light": "heat"})
    with pytest.raises(turbid.InputError, match="declare a region"):
        in_ball()


def test_a_cut_voxel_is_shared_at_the_points_own_wavelength():
    media = {"host": CLEAR | {"absorbers": {"water": 1}}, "ball": CLEAR | {"absorbers": {"blood": 0.1, "saturation": 1}}}
    run(media, wavelength=980)
    alone = in_ball()
    run(media, sweep={"wavelength": [560, 980]})
    assert in_ball(at="wavelength=980") == pytest.approx(alone, rel=1e-6)


def test_escaping_fluorescence_is_no_missing_heat():
    emitted = run(DYED, {"light": "heat"}).summary["balance"]["emitted"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        heated = turbid.heat("a.h5", "A", power="1mW", output="heat.h5")
    assert heated.summary["balance"]["emitted"] == emitted and emitted["mean"] > 0.1


@pytest.mark.filterwarnings("ignore::turbid.Warning")
def test_a_pressure_needs_the_light_of_all_times():
    gates = {"light": "heat", "time": {"from": 0, "to": 0.02, "bins": 2}}
    run(DYED, gates)
    with pytest.raises(turbid.InputError, match="leave out some times"):
        turbid.pressure("a.h5", "A", energy="1mJ", output="p.h5")
    run(DYED, gates, time_limit=0.02)
    assert turbid.pressure("a.h5", "A", energy="1mJ", output="p.h5")["pressure"]["mean"].max() > 0


def test_a_control_keeps_its_fluorophore():
    dyes = [None, DYED["ball"]["fluorophore"]]
    with pytest.raises(turbid.InputError, match="yield of 0"):
        run(DYED, sweep={"media.ball.fluorophore": dyes})


def test_the_records_of_a_sweep_all_have_stokes_vectors_or_none():
    keys = {"records": 9, "photons": 500, "detectors": {"d": {"position": [6, 5, 0], "radius": 1}}}
    keys["source"] = {"type": "pencil", "position": [5, 5, 0], "stokes": [1, 1, 0, 0]}
    media = {name: CLEAR | {"mua": 0.1, "depolarises": True} for name in DYED}
    with pytest.raises(turbid.InputError, match="following polarisation"):
        run(media, sweep={"source.stokes": [None, [1, 1, 0, 0]]}, **keys)
    assert run(media, sweep={"source.stokes": [[1, 0, 0, 0], [1, 1, 0, 0]]}, **keys)["d/records"]["stokes"].shape == (18, 4)


def test_gates_of_a_sensitivity_are_lengths_that_do_not_add():
    gated = {"quantity": "sensitivity", "method": "adjoint", "time": {"from": 0, "to": 0.1, "bins": 2}}
    plain = {name: CLEAR | {"mua": 0.1} for name in DYED}
    result = run(plain, gated, photons=2000, detectors={"d": {"position": [8, 5, 0], "radius": 1}})
    assert result["A"]["mean"].attrs["units"] == "mm"
    with pytest.raises(turbid.InputError, match="its own signal"):
        turbid.query("a.h5", "A")
    assert turbid.query("a.h5", "A", box="time=0:0.05")["integral"] > 0


def test_an_mc2_has_no_place_for_stokes_parameters():
    run({name: CLEAR | {"mua": 0.1, "depolarises": True} for name in DYED}, {"quantity": "fluence", "stokes": "fixed"})
    with pytest.raises(turbid.InputError, match="no other axis"):
        turbid.export("a.h5", "A", output="a.mc2")
