"""What the figure of examples/isodose.yaml draws, and the picture of a scene with arrays."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import turbid

ISODOSE = Path(__file__).parents[2] / "examples" / "isodose.yaml"


def points_of(paths):
    return np.array(re.findall(r"[ML]([\d.]+),([\d.]+)", " ".join(paths)), dtype=float)


def test_the_contour_is_mirrored_and_lies_where_the_tally_has_its_value(tmp_path):
    result = turbid.run(ISODOSE, photons=1e5)
    result.save(tmp_path / "r.h5")
    turbid.plot(tmp_path / "r.h5", mirror=True, whole=True, contour="200mW/cm2", output=tmp_path / "p.svg")
    svg = (tmp_path / "p.svg").read_text()
    assert "2 mW/mm²" in svg
    boxes = [points_of([path]) for path in re.findall(r"d='(M[^']* Z)\s*'", svg)]
    frame = max(boxes, key=lambda box: np.ptp(box[:, 0]))
    drawn = points_of(re.findall(r"<path stroke='rgb\(\s*0,\s*0,\s*0\)'\s+d='([^']*)'", svg))
    across, down = ((drawn - frame.min(axis=0)) / np.ptp(frame, axis=0)).T
    r, z = 20 * across - 10, 10 * down
    assert abs(r.min() + r.max()) < 0.01
    # Each point lies between two neighbouring bins, of which only one reaches the level.
    reaches = 100 * result["fluence"]["mean"] >= 2
    assert len(r) > 200
    for at_r, at_z in zip(abs(r[::5]), z[::5]):
        near = reaches.sel(r=slice(at_r - 0.11, at_r + 0.11), z=slice(at_z - 0.11, at_z + 0.11))
        assert near.any()
        assert not near.all()


def test_a_scene_with_arrays_has_each_label_where_it_belongs(tmp_path):
    labels = np.ones((8, 8, 8), dtype=np.uint8)
    labels[6:, :, 4:] = 2
    scene = {
        "units": "mm",
        "media": {"fat": {"mua": 0.01, "mus": 1}, "blood": {"mua": 1, "mus": 1}},
        "geometry": {"type": "voxels", "file": labels, "spacing": 1, "labels": {1: "fat", 2: "blood"}},
        "source": {"type": "pencil", "position": [4, 4, 0]},
    }
    turbid.plot(scene, set={"media.fat.mua": 0.02}, output=tmp_path / "p.png")
    pixels = np.round(255 * plt.imread(tmp_path / "p.png")[:, :760, :3])
    fat, blood = (np.argwhere((pixels == colour).all(axis=2)) for colour in ([243, 217, 177], [166, 206, 227]))
    corner = (blood.min(axis=0) - fat.min(axis=0)) / np.ptp(fat, axis=0)
    np.testing.assert_allclose(corner, [4 / 8, 6 / 8], atol=0.01)
