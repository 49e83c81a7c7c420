# Every kind of exact shape, nested and overlapping, in few voxels, with importance and a source on a surface.
units: mm
photons: 1000
media:
  gel: {mua: 0.2, mus: 2, g: 0.6, n: 1.4}
  ink: {mua: 1, mus: 1, g: 0, n: 1.6}
geometry:
  type: voxels
  size: [5, 4, 3]
  spacing: [1, 1.2, 1.5]
  origin: [-2.5, -2.4, -1]
  shapes:
    - {type: slab, normal: [0.2, 0.1, 1], from: 0, to: 3, medium: gel}
    - {type: ellipsoid, center: [1, 0, 0.5], radii: [1, 0.6, 1.2], medium: ink}
    - {type: cylinder, from: [-2, -2, 1], to: [2, 1, 1.5], radius: 0.4, medium: ink}
    - {type: box, from: [-1.2, -0.3, 0.8], to: [-0.4, 0.9, 1.7], label: 0}
source: {type: cone, half_angle: 30}
importance: side
detectors:
  side: {position: [-1.5, 1, 0.2], radius: 0.5}
tallies:
  dose: {quantity: fluence, grid: voxels}
regions:
  ink: {label: ink}
