# A detector 30 mm from a beam on a head of five flat layers, near 830 nm. It catches two parts in a million.
units: mm
photons: 1e6
importance: far
media:
  scalp: {mua: 0.019, mus: 7.8, g: 0.89, n: 1.37}
  skull: {mua: 0.019, mus: 7.8, g: 0.89, n: 1.37}
  csf: {mua: 0.004, mus: 0.3, g: 0.89, n: 1.37}
  grey: {mua: 0.02, mus: 9, g: 0.89, n: 1.37}
  white: {mua: 0.08, mus: 40.9, g: 0.84, n: 1.37}
geometry:
  type: voxels
  size: [120, 100, 50]
  spacing: 1
  origin: [-44.5, -49.5, 0]
  fill: white
  shapes:
    - {type: slab, axis: z, from: 0, to: 4, medium: scalp}
    - {type: slab, axis: z, from: 4, to: 11, medium: skull}
    - {type: slab, axis: z, from: 11, to: 13, medium: csf}
    - {type: slab, axis: z, from: 13, to: 17, medium: grey}
source: {type: pencil, entry: direct}
detectors:
  far: {position: [30, 0, 0], radius: 1.5}
