# A glass ball focuses a beam into faintly turbid water. The ball is exact, whatever the spacing.
units: mm
photons: 5e5
media:
  water: {mua: 0.01, mus: 0.1, g: 0.8, n: 1.33}
  glass: {mua: 0, mus: 0, n: 1.85}
geometry:
  type: voxels
  size: [40, 40, 70]
  spacing: 0.1
  origin: [-2, -2, -2]
  n_outside: 1.33
  fill: water
  shapes:
    - {type: sphere, center: [0, 0, 0], radius: 1.5, medium: glass}
source: {type: disk, position: [0, 0, -2], radius: 1.1}
tallies:
  fluence:
    quantity: fluence
    x: {from: -2, to: 2, bins: 100}
    y: {from: -0.04, to: 0.04, bins: 1}
    z: {from: -2, to: 5, bins: 175}
