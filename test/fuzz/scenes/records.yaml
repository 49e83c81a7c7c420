# Records, and a table.
units: mm
records: 20
media:
  a: {mua: 0.1, mus: 2, n: 1.4, phase_table: [[0, 4], [90, 1], [180, 0.5]]}
geometry: {type: voxels, size: [3, 3, 2], spacing: 1, fill: a}
source: {type: pencil, position: [1.5, 1.5, 0]}
detectors:
  near: {position: [1.5, 1.5, 0], radius: 2, time: {from: 0, to: 0.1, bins: 3}}
