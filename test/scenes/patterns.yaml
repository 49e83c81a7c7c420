# Patterns of one source, which count what an .mc2 is scaled by.
units: mm
photons: 2000
media:
  gel: {mua: 1, mus: 3, g: 0.5, n: 1.4}
geometry: {type: voxels, size: [3, 3, 3], spacing: [0.5, 0.5, 0.5], fill: gel}
separate_sources: true
mc2_patterns: true
sources:
  one: &mask {type: rectangle, width: 2, height: 1, position: [0.5, 0.7, -1], pattern: [[1, 0], [2, 3]]}
  two: {<<: *mask, pattern: [[1, -1], [0, 3]]}
tallies:
  map: {quantity: absorption, grid: voxels}
