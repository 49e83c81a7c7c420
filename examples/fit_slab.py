"""Recovers mua and musp of a slab from its total reflectance and transmittance, as an integrating sphere measures them."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import least_squares

import turbid

KEYS = ["media.slab.mua", "media.slab.musp"]


def simulate(scene: dict, values: np.ndarray, photons: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """R and T, their slopes in mua and musp, and their covariance."""
    balance = turbid.run(scene, photons=photons, set=dict(zip(KEYS, values))).summary["balance"]
    r, t = balance["reflected"], balance["transmitted"]
    slopes = [[part["derivatives"][key]["mean"] for key in KEYS] for part in (r, t)]
    both = (balance["escaped"]["stderr"] ** 2 - r["stderr"] ** 2 - t["stderr"] ** 2) / 2  # escaped is their sum
    covariance = [[r["stderr"] ** 2, both], [both, t["stderr"] ** 2]]
    return np.array([r["mean"] + balance["specular"]["mean"], t["mean"]]), np.array(slopes), np.array(covariance)


def fit(r: float, t: float, thickness: float, n: float, g: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """mua and musp in 1/mm, their standard errors, and the values that were tried."""
    scene = {
        "units": "mm",
        "media": {"slab": {"g": g, "n": n}},
        "geometry": {"type": "layers", "layers": [{"medium": "slab", "thickness": thickness}]},
        "source": {"type": "pencil"},
        "derivatives": KEYS,
    }
    runs = {}

    def run(logs: np.ndarray) -> tuple[np.ndarray, ...]:
        if tuple(logs) not in runs:
            runs[tuple(logs)] = simulate(scene, np.exp(logs), 5e4)
        return runs[tuple(logs)]

    # A search in logarithms with few photons, and then one step of Newton's method with many.
    start = np.log([0.1, 1]) - np.log(thickness)
    found = least_squares(lambda x: run(x)[0] - [r, t], start, lambda x: run(x)[1] * np.exp(x), xtol=1e-3, max_nfev=12)
    model, slopes, covariance = simulate(scene, np.exp(found.x), 4e6)
    inverse = np.linalg.inv(slopes)
    values = np.exp(found.x) + inverse @ ([r, t] - model)
    return values, np.sqrt(np.diag(inverse @ covariance @ inverse.T)), np.exp(list(runs))


if __name__ == "__main__":
    values, errors, tried = fit(r=0.276111, t=0.256443, thickness=2, n=1.4, g=0.9)
    for key, value, error in zip(KEYS, values, errors):
        print(f"{key} = {value:.5f} +- {error:.5f} /mm")
    plt.figure(figsize=(5, 3.5), layout="constrained")
    plt.plot(*tried.T, ".-", label="tried")
    plt.errorbar(*values, xerr=errors[0], yerr=errors[1], fmt="o", label="found")
    plt.gca().set(xlabel="mua [1/mm]", ylabel="musp [1/mm]")
    plt.legend()
    plt.savefig("fit_slab.png")
