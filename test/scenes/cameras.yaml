# Two cameras on a ball with a hole in it, with probes, a phase table, split packets and a region of an image.
units: mm
photons: 1501
media:
  a: {mua: 0.2, mus: 5, g: 0.8, n: 1.4}
  b: {mua: 0.5, mus: 2, n: 1.5, phase_table: [[0, 9], [40, 3], [40, 2], [180, 1]]}
geometry:
  type: voxels
  size: [8, 8, 8]
  spacing: 0.5
  origin: [-2, -2, 0]
  shapes:
    - {type: sphere, center: [0, 0, 2], radius: 1.8, medium: a}
    - {type: box, from: [0, -1, 0.2], to: [1, 1, 1], medium: b}
source: {type: pencil, position: [0.1, 0, -1]}
tallies:
  top: {quantity: image, time: {from: 0, to: 0.1, bins: 2}, camera: {position: [0, 0, -10], direction: [0, 0, 1], aperture: 2, focus: 11, field: 4, pixels: 3}}
  side: {quantity: image, camera: {position: [10, 0, 2], direction: [-1, 0, 0], aperture: 1, focus: 9, field: [3, 4], pixels: [2, 3]}}
regions:
  left: {tally: top, box: {x: [-2, 0]}}
importance: top
