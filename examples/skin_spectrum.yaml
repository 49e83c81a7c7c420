# The reflectance spectrum of fair skin, at two oxygen saturations that share their photons.
units: mm
photons: 1e5
media:
  epidermis:
    absorbers: {melanin: 0.02, water: 0.2}
    scattering: {musp_500: 4.6, power: 1.4}
    g: 0.8
    n: 1.4
  dermis:
    absorbers: {blood: 0.02, saturation: 0.7, water: 0.6}
    scattering: {musp_500: 4.6, power: 1.4}
    g: 0.8
    n: 1.4
  fat:
    absorbers: {blood: 0.01, saturation: 0.7, water: 0.2, fat: 0.7}
    scattering: {musp_500: 1.8, power: 0.7}
    g: 0.8
    n: 1.4
geometry:
  type: layers
  layers:
    - {medium: epidermis, thickness: 0.06}
    - {medium: dermis, thickness: 1.5}
    - {medium: fat, thickness: 5}
source: {type: pencil}
sweep:
  media.dermis.absorbers.saturation: [0.3, 1]
  wavelength: {from: 450, to: 1000, steps: 111}
reuse_paths: true
