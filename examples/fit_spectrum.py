"""Recovers the blood fraction and its saturation from the spectrum of a fibre probe on tissue."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import least_squares

import turbid

KEYS = ["media.tissue.absorbers.blood", "media.tissue.absorbers.saturation"]
WAVELENGTHS = np.arange(510, 631, 6)
SCENE = {
    "units": "mm",
    "media": {"tissue": {"absorbers": {"water": 0.65}, "scattering": {"musp_500": 2, "power": 1.3}, "g": 0.8, "n": 1.4}},
    "geometry": {"type": "layers", "layers": [{"medium": "tissue", "thickness": "inf"}]},
    "source": {"type": "fibre", "radius": 0.1, "na": 0.22},
    "detectors": {"probe": {"inner_radius": 1.3, "radius": 1.7, "na": 0.5}},  # a ring of fibres
    "importance": "probe",
    "derivatives": KEYS,
}


def simulate(values: np.ndarray, first_seed: int = 1) -> turbid.Result:
    """Each wavelength has a seed of its own, since the fit takes their errors to be independent."""
    seeds = {"with": "wavelength", "values": first_seed + np.arange(len(WAVELENGTHS))}
    scene = SCENE | {"sweep": {"wavelength": WAVELENGTHS, "seed": seeds}}
    return turbid.run(scene, photons=2e4, set=dict(zip(KEYS, values)), quiet=True)


def fit(measured: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The blood fraction and the saturation, their standard errors, and the spectrum that they give."""
    runs = {}

    def run(values: np.ndarray) -> turbid.Result:
        if tuple(values) not in runs:
            runs[tuple(values)] = simulate(values)
        return runs[tuple(values)]

    def sigma(values: np.ndarray) -> np.ndarray:
        return np.hypot(noise, run(values)["probe"]["stderr"].values)  # the simulation's own error counts too

    found = least_squares(
        lambda values: (run(values)["probe"]["mean"].values - measured) / sigma(values),
        [0.01, 0.5],
        lambda values: run(values)["probe/derivatives"]["mean"].values / sigma(values)[:, None],
        bounds=(0, 1),
        x_scale="jac",
        max_nfev=6,
    )
    return found.x, np.sqrt(np.diag(np.linalg.inv(found.jac.T @ found.jac))), run(found.x)["probe"]["mean"].values


def measure(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stands in for a spectrometer: other photons than the fit's, and their errors."""
    probe = simulate(values, first_seed=1000)["probe"]
    return probe["mean"].values, probe["stderr"].values


if __name__ == "__main__":
    measured, noise = measure(np.array([0.02, 0.7]))
    values, errors, model = fit(measured, noise)
    title = f"blood {values[0]:.4f} ± {errors[0]:.4f}, saturation {values[1]:.2f} ± {errors[1]:.2f}"
    print(title)
    plt.figure(figsize=(5, 3.5), layout="constrained")
    plt.errorbar(WAVELENGTHS, measured, noise, fmt=".", label="measured")
    plt.plot(WAVELENGTHS, model, label="fit")
    plt.gca().set(xlabel="wavelength [nm]", ylabel="share of the light that is caught", title=title)
    plt.legend()
    plt.savefig("fit_spectrum.png")
