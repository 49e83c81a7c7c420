# Sources that are launched again until they enter, with uneven and negative light, among gaps and detectors.
units: mm
photons: 2000
media:
  gel: {mua: 1, mus: 3, g: 0.5, n: 1.4}
geometry:
  type: voxels
  size: [4, 4, 4]
  spacing: [0.3, 0.3, 0.3]
  fresnel: false
  shapes:
    - {type: box, from: [0, 0, 0], to: [1.2, 0.6, 1.2], medium: gel}
    - {type: box, from: [0, 0.9, 0], to: [1.2, 1.2, 0.6], medium: gel}
relaunch: true
sources:
  face: {type: isotropic, position: [0.3, 0.3, 0], starts_in_voxel: true}
  signs: {type: rectangle, width: 2, height: 1, position: [0.3, 0.6, -1], pattern: [[3, -1, 0], [0, 2, -2]], entry: always_refract}
  dim: {type: rectangle, width: 2, height: 1, position: [0, 0.6, 0], fringes: {cycles_1: 0.05, phase: 150}, weight: 9}
  slit: {type: line, position: [0, 0, -1], end: [1, 0, -0.5], spread: gaussian, divergence: 20, spreads_along_line: true, focus: 2}
  lamp: {type: line, position: [0, 0, -1], end: [1, 1, -1], spread: lambertian, divergence: 20, vacuum_flight: true}
detectors:
  above: {position: [0.6, 0.6, -2], direction: [0, 0, 1], radius: 3}
tallies:
  map: {quantity: fluence, grid: voxels}
regions:
  top: {tally: map, box: {z: [0, 0.3]}}
