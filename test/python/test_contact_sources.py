"""A source that touches the tissue gives the same light however that surface is described."""

import itertools

import numpy as np
import pytest

import turbid

BOX = {"type": "voxels", "size": [12, 12, 8], "spacing": 1}
SLAB = {"type": "box", "from": [-5, -5, 0], "to": [5, 5, 5], "medium": "ink"}
CORNERS = np.array(list(itertools.product([-5.0, 5], [-5, 5], [0, 5])))
ELEMENTS = [[1, 1 + a, 1 + a + b, 8, 1] for a, b in itertools.permutations([1, 2, 4], 2)]
GEOMETRIES = {
    "faces": BOX | {"origin": [-6, -6, -1], "shapes": [SLAB]},
    "cuts": BOX | {"origin": [-6, -6, -0.4], "shapes": [SLAB]},
    "mesh": {"type": "mesh", "nodes": CORNERS, "elements": np.array(ELEMENTS), "labels": {1: "ink"}},
}
SOURCES = {
    "fibre": {"type": "fibre", "radius": 0.01, "na": 0.8},
    "tilted fibre": {"type": "fibre", "radius": 0.5, "na": 0.22, "direction": [0.3, 0, 1]},
    "grating": {"type": "grating", "orders": [[30, 0, 1]], "n": 1.4},
}


def specular(geometry, source):
    scene = {"units": "mm", "media": {"ink": {"mua": 5, "mus": 0, "n": 1.4}}, "geometry": geometry, "source": source}
    return turbid.run(scene, photons=5000, threads=1).summary["balance"]["specular"]


def assert_same(one, other):
    assert abs(one["mean"] - other["mean"]) <= 4 * np.hypot(one["stderr"] or 0, other["stderr"] or 0) + 1e-6


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_a_flat_surface_reflects_as_that_of_layers(geometry, source):
    keys = SOURCES[source] | {"position": [0.1, 0.2, 0]}
    layers = {"type": "layers", "layers": [{"medium": "ink", "thickness": 5}]}
    assert_same(specular(GEOMETRIES[geometry], keys), specular(layers, keys))


@pytest.mark.parametrize("seed", range(8))
def test_a_fibre_that_is_snapped_to_a_ball_has_its_na_outside(seed):
    place = np.random.default_rng(seed).normal(size=3)
    keys = {"type": "fibre", "radius": 1e-3, "na": 0.8}
    ball = {"type": "sphere", "center": [0, 0, 0], "radius": 3.3, "medium": "ink"}
    geometry = BOX | {"origin": [-6, -6, -4], "shapes": [ball]}
    snapped = keys | {"position": list(3.5 * place / np.linalg.norm(place)), "snap": True}
    assert_same(specular(geometry, snapped), specular(GEOMETRIES["faces"], keys | {"position": [0, 0, -0.01]}))
