# A pencil beam in the hollow of a ball, whose reflection must be followed.
units: mm
photons: 3000
media: {gel: {mua: 0.3, mus: 3, g: 0.5, n: 1.5}}
geometry:
  type: voxels
  size: [16, 16, 16]
  spacing: 0.5
  origin: [-4, -4, -4]
  shapes:
    - {type: sphere, center: [0, 0, 0], radius: 3.7, medium: gel}
    - {type: sphere, center: [0, 0, 0], radius: 2, label: 0}
source: {type: pencil, position: [0.1, 0.2, 0], direction: [1, 2, 3]}
detectors:
  side: {position: [2.6, 0, 2.6], radius: 1, na: 0.7}
tallies:
  dose: {quantity: absorption, grid: voxels}
regions:
  half: {box: {x: [0, inf], z: [-1, 2.5]}}
  wall: {label: gel}
