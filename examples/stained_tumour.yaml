# A camera behind a filter sees a stained tumour, 2 mm under skin that glows faintly too. The optical properties are round figures.
units: mm
photons: 2e6
wavelength: 780
bands: {infrared: {wavelength: 830}}
media:
  skin:
    {mua: 0.02, mus: 10, g: 0.85, n: 1.4,
     fluorophore: {mua: 0.001, yield: 0.01, lifetime: 2}, emission: {mua: 0.015, mus: 9}}
  tumour:
    {mua: 0.06, mus: 10, g: 0.85, n: 1.4,
     fluorophore: {mua: 0.03, yield: 0.1, lifetime: 0.6}, emission: {mua: 0.03, mus: 9}}
geometry:
  type: voxels
  size: [30, 30, 15]
  spacing: 1
  origin: [-15, -15, 0]
  fill: skin
  shapes:
    - {type: sphere, center: [3, 0, 4], radius: 2, medium: tumour}
source: {type: rectangle, width: 20, height: 20}
detectors:
  probe: {position: [3, 0, 0], radius: 3, light: emission, modulation: [100]}
tallies:
  glow:
    quantity: image
    light: emission
    camera: {position: [0, 0, -50], direction: [0, 0, 1], aperture: 10, focus: 50, field: 20, pixels: 40}
