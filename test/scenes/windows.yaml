# Packets split on their way to two detectors, through a void, with replays and every kind of sum over a history.
units: mm
photons: 600
importance: detectors
media:
  a: {mua: 0.3, mus: 4, g: 0.5, n: 1.4}
  b: {mua: 0.6, mus: 6, g: 0.7, n: 1.5}
geometry:
  type: voxels
  size: [12, 8, 5]
  spacing: 1
  fill: a
  shapes:
    - {type: box, from: [4, 2, 1], to: [7, 6, 3], medium: b}
    - {type: box, from: [2, 3, 2], to: [3, 5, 4], label: 0}
source: {type: disk, radius: 0.5, position: [1.5, 4, 0]}
detectors:
  far: {position: [7, 4, 0], radius: 1, time: {from: 0, to: 0.2, bins: 4}}
  under: {position: [5, 4, 6], radius: 1.5}
tallies:
  map: {quantity: sensitivity, grid: voxels}
  light: {quantity: fluence, grid: voxels}
  out: {quantity: escape, x: {from: 0, to: 12, bins: 4}}
regions:
  block: {tally: light, label: b}
  end: {tally: out, box: {x: [6, 12]}}
