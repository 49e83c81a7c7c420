# Three vessels under two fibre bundles that slant towards the imaging plane, y = 0. Typical at 800 nm.
units: mm
photons: 1e6
media:
  tissue: {mua: 0.01, mus: 10, g: 0.9, n: 1.37, grueneisen: 0.15}
  blood: {mua: 0.43, mus: 50, g: 0.98, n: 1.37, grueneisen: 0.2}
geometry:
  type: voxels
  size: [96, 96, 64]
  spacing: 0.25
  origin: [-12, -12, 0]
  n_outside: 1.33
  walls: {x: absorbing, y: absorbing, z_max: absorbing}
  fill: tissue
  shapes:
    - {type: cylinder, from: [-5, -13, 3], to: [-5, 13, 3], radius: 0.6, medium: blood}
    - {type: cylinder, from: [0, -13, 6], to: [0, 13, 6], radius: 1.5, medium: blood}
    - {type: cylinder, from: [5, -13, 9], to: [5, 13, 9], radius: 1, medium: blood}
sources:
  front: {type: rectangle, width: 16, height: 1.5, x_axis: [1, 0, 0], position: [0, -6, -2], direction: [0, 1, 1.5]}
  back: {type: rectangle, width: 16, height: 1.5, x_axis: [1, 0, 0], position: [0, 6, -2], direction: [0, -1, 1.5]}
tallies:
  A: {quantity: absorption, grid: voxels}
