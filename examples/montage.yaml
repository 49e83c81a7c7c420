# Two sources and three detectors on a small round head, and what each channel sees of it.
units: mm
photons: 1e5
media:
  scalp: {mua: 0.018, musp: 0.8, g: 0, n: 1.4}
  skull: {mua: 0.012, musp: 0.9, g: 0, n: 1.4}
  brain: {mua: 0.02, musp: 1.1, g: 0, n: 1.4}
geometry:
  type: voxels
  size: [91, 91, 46]
  spacing: 1
  origin: [-45.5, -45.5, -1]
  shapes:
    - {type: sphere, center: [0, 0, 45], radius: 45, medium: scalp}
    - {type: sphere, center: [0, 0, 45], radius: 41, medium: skull}
    - {type: sphere, center: [0, 0, 45], radius: 36, medium: brain}
sources:
  s1: {type: pencil, position: [-14, 0, 0], snap: true}
  s2: {type: pencil, position: [14, 25, 7], snap: true}
detectors:
  d1: {position: [14, 0, 0], radius: 1.5, snap: true}
  d2: {position: [-14, 25, 7], radius: 1.5, snap: true}
  short: {position: [-22, 0, 3], radius: 1.5, snap: true}
channels: [[s1, d1], [s1, d2], [s1, short], [s2, d1], [s2, d2]]
tallies:
  jacobian: {quantity: sensitivity, grid: voxels, method: adjoint}
