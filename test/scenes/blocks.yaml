# Long hops through blocks of voxels, past closed walls and a true surface.
units: mm
photons: 500
time_limit: 0.3
media:
  tissue: {mua: 0.05, mus: 1, g: 0.5, n: 1.4}
  bead: {mua: 0.3, mus: 3, g: 0.8, n: 1.5}
geometry:
  type: voxels
  size: [32, 30, 28]
  spacing: [0.3, 0.35, 0.4]
  fill: tissue
  walls: {x: periodic, y: mirror}
  shapes:
    - {type: sphere, center: [2, 2, 2], radius: 0.9, medium: bead}
source: {type: pencil, position: [0.9, 1.4, 0], direction: [0.2, 0.1, 1]}
regions:
  corner: {box: {x: [0, 3], z: [0, 4]}}
tallies:
  map: {quantity: fluence, grid: voxels}
