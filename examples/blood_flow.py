"""Diffuse correlation spectroscopy: g1 at 15 mm from the source, beside the theory of correlation diffusion."""

import matplotlib.pyplot as plt
import numpy as np

import turbid

MUA, MUSP, INDEX, DISTANCE = 0.01, 1.0, 1.37, 15.0  # in mm
WAVELENGTH = 785  # nm
FLOW = 1e-6  # the blood flow index, in mm^2/s
SCENE = {
    "units": "mm",
    "wavelength": WAVELENGTH,
    "media": {"tissue": {"mua": MUA, "musp": MUSP, "g": 0.8, "n": INDEX, "brownian_diffusion": FLOW}},
    "geometry": {"type": "layers", "layers": [{"medium": "tissue", "thickness": "inf"}]},
    "source": {"type": "pencil"},
    "detectors": {
        "fibre": {"position": [DISTANCE, 0, 0], "radius": 0.2, "g1": {"from": 1e-7, "to": 1e-3, "steps": 41, "scale": "log"}}
    },
    "importance": "fibre",
}


def correlation_diffusion(lags: np.ndarray) -> np.ndarray:
    """g1 on a half-space, from a source one transport length deep and its image in the extrapolated boundary."""
    wavenumber = 2 * np.pi * INDEX / (WAVELENGTH * 1e-6)
    reflection = -1.440 / INDEX**2 + 0.710 / INDEX + 0.668 + 0.0636 * INDEX
    depth, beyond = 1 / MUSP, 2 / (3 * MUSP) * (1 + reflection) / (1 - reflection)
    near, far = np.hypot(DISTANCE, depth), np.hypot(DISTANCE, depth + 2 * beyond)

    def field(lag: np.ndarray) -> np.ndarray:
        decay = np.sqrt(3 * MUSP * (MUA + 2 * MUSP * wavenumber**2 * FLOW * lag))
        return np.exp(-decay * near) / near - np.exp(-decay * far) / far

    return field(lags) / field(np.zeros(1))


if __name__ == "__main__":
    g1 = turbid.run(SCENE, photons=2e5)["fibre/g1"]
    plt.figure(figsize=(5, 3.5), layout="constrained")
    plt.errorbar(g1["lag"], g1["mean"], g1["stderr"], fmt=".", label="turbid")
    plt.plot(g1["lag"], correlation_diffusion(g1["lag"].values), label="correlation diffusion")
    plt.gca().set(xlabel="lag [s]", ylabel="g1", xscale="log")
    plt.legend()
    plt.savefig("blood_flow.png")
