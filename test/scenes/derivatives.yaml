# Derivatives, g1 and the collisions of records, with split packets and a detector that stands apart.
units: mm
photons: 1201
wavelength: 800
time_limit: 0.05
media:
  a: {absorbers: {blood: 0.3, saturation: 0.7}, mus: 5, g: 0.6, n: 1.4, brownian_diffusion: 1e-6}
  b: {mua: 0.5, mus: 2, g: -0.2, n: 1.6, brownian_diffusion: 1e-5}
geometry: {type: layers, layers: [{medium: a, thickness: 0.4}, {medium: b, thickness: 0.5}, {medium: a, thickness: 1}]}
source: {type: pencil}
detectors:
  fibre: {position: [1, 0, 0], radius: 0.3, g1: {from: 1e-5, to: 1e-2, steps: 4, scale: log}}
  diode: {position: [0, 0, -1], radius: 1, g1: [0, 1e-3]}
derivatives: [media.a.absorbers.blood, media.b.mua, media.a.musp]
importance: fibre
