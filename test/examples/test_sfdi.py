"""The answers of the table for spatial frequency domain imaging."""

import numpy as np
from scipy.special import j0

import turbid


def isotropic_reflectance(albedo, wavenumber):
    """Of a matched half-space under a normal beam, from Peierls' integral equation. Lengths are in mean free paths."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    cosines, weights = (nodes + 1) / 2, weights / 2
    edges = 25 * np.linspace(0, 1, 301) ** 3
    depths = (edges[1:] + edges[:-1]) / 2
    apart = edges - depths[:, None]
    # The transform of exp(-R) / (4 pi R^2) across z, as a sum of exponentials in z, integrated over each cell.
    kernel = sum(
        weight / (2 * (cosine * rate) ** 2) * np.diff(-np.sign(apart) * np.expm1(-rate * abs(apart)))
        for cosine, weight, rate in zip(cosines, weights, np.hypot(1 / cosines, wavenumber))
    )
    collisions = np.linalg.solve(np.eye(len(depths)) - albedo * kernel, np.exp(-depths))
    flights = depths[:, None] / cosines
    escapes = (np.exp(-flights) * j0(wavenumber * flights * np.sqrt(1 - cosines**2))) @ weights / 2
    return albedo * np.sum(collisions * escapes * np.diff(edges))


def test_isotropic_scattering_matches_the_integral_equation(examples):
    muas, musps = [0.1, 0.2], [0.3, 1, 3]
    sweep = {"media.tissue.mua": muas, "media.tissue.musp": musps}
    keys = {"media.tissue.g": 0, "media.tissue.n": 1, "sweep": sweep}
    table = turbid.run(examples / "sfdi.yaml", photons=4e5, set=keys)["stripes"]
    for i, j, k in np.ndindex(2, 3, 3):
        point, total = table.isel(spatial_frequency=3 * k), muas[i] + musps[j]
        exact = isotropic_reflectance(musps[j] / total, 2 * np.pi * float(point["spatial_frequency"]) / total)
        assert abs(point["mean"][i, j] - exact) < 4 * point["stderr"][i, j] < 0.03 * exact


def test_the_table_matches_a_point_that_runs_alone_with_cosines(examples):
    table = turbid.run(examples / "sfdi.yaml", photons=2e4)["stripes"]
    alone = {"sweep": None, "reuse_paths": None, "tallies.stripes.y": {"from": -500, "to": 500, "bins": 1}}
    alone |= {"media.tissue.mua": 0.2, "media.tissue.musp": 1}
    direct = turbid.run(examples / "sfdi.yaml", photons=2e5, seed=2, set=alone)["stripes"]
    error = np.hypot(table["stderr"][19, 7].values, 1000 * direct["stderr"][0].values)
    assert np.all(abs(table["mean"][19, 7].values - 1000 * direct["mean"][0].values) < 4 * error)
    assert np.all(error < 0.05 * table["mean"][19, 7].values)
