"""The AC/DC ratio of a wrist sensor, for a pulse that adds 1% to the blood in the deep dermis."""

import matplotlib.pyplot as plt
import xarray

import turbid

BLOOD = 0.04
KEY = "media.deep_dermis.absorbers.blood"


def medium(musp_500: float, **absorbers: float) -> dict:
    return {"absorbers": absorbers, "scattering": {"musp_500": musp_500, "power": 1.2}, "g": 0.8, "n": 1.4}


# Round figures, for illustration.
THICKNESSES = {"epidermis": 0.1, "dermis": 0.9, "deep_dermis": 0.6, "fat": "inf"}
SCENE = {
    "units": "mm",
    "media": {
        "epidermis": medium(6, melanin=0.03, water=0.2),
        "dermis": medium(4, blood=0.005, saturation=0.7, water=0.65),
        "deep_dermis": medium(3, blood=BLOOD, saturation=0.95, water=0.65),
        "fat": medium(2, blood=0.005, saturation=0.7, fat=0.8),
    },
    "geometry": {"type": "layers", "layers": [{"medium": m, "thickness": t} for m, t in THICKNESSES.items()]},
    "source": {"type": "disk", "radius": 0.3, "spread": "lambertian"},
    "detectors": {"diode": {"position": [4, 0, 0], "width": 2, "height": 2}},
    "importance": "diode",
    "derivatives": [KEY],
    "sweep": {"wavelength": {"from": 480, "to": 960, "steps": 25}},
}


def ac_over_dc(scene: dict, photons: float) -> xarray.Dataset:
    """The share of the signal that the pulse takes away, with its standard error."""
    slope = turbid.run(scene, photons=photons)["diode/relative_derivatives"].sel(key=KEY)
    return abs(slope * 0.01 * BLOOD)


if __name__ == "__main__":
    ratio = 100 * ac_over_dc(SCENE, 5e4)
    for colour, wavelength in ("green", 520), ("red", 660), ("infrared", 940):
        at = ratio.sel(wavelength=wavelength)
        print(f"{colour}, {wavelength} nm: AC/DC = {at['mean']:.4f} +- {at['stderr']:.4f} %")
    plt.figure(figsize=(5, 3.5), layout="constrained")
    plt.errorbar(ratio["wavelength"], ratio["mean"], ratio["stderr"], fmt=".-")
    plt.gca().set(xlabel="wavelength [nm]", ylabel="AC/DC [%]", yscale="log")
    plt.gca().yaxis.set_major_locator(plt.matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    plt.gca().yaxis.set_major_formatter("{x:g}")
    plt.savefig("pulse.png")
