# A sweep in a volume, with a region.
units: mm
media:
  a: {mua: 0.1, mus: 2, g: 0.5, n: 1.4}
geometry: {type: voxels, size: [3, 3, 2], spacing: 1, fill: a}
source: {type: pencil, position: [1.5, 1.5, 0]}
tallies:
  light: {quantity: fluence, grid: voxels}
regions:
  end: {tally: light, box: {x: [1, 3]}}
sweep: {media.a.mus: [1, 2], media.a.g: [0, 0.5]}
