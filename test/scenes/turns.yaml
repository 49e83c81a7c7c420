# Detectors that are averaged over turns about the beam: in contact and apart, behind a mask, and tilted.
units: mm
photons: 3001
media:
  gel: {mua: 0.3, mus: 4, g: 0.5, n: 1.33}
geometry:
  type: layers
  layers: [{medium: gel, thickness: 1}]
source: {type: fibre, position: [1, 2, 0], radius: 0.1, na: 0.3}
detectors:
  a: {position: [1.6, 2, 0], radius: 0.1, mask: true}
  b: {position: [1.5, 2.1, 0], radius: 0.2, time: {from: 0, to: 0.02, bins: 4}, modulation: [500]}
  c: {position: [0, 2, -1], width: 1, height: 0.5, direction: [1, 0, 1], na: 0.8}
importance: detectors
