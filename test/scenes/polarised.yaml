# Polarised light in a ball and a block between mirrors, with split packets and every way of reading it.
units: mm
photons: 1501
wavelength: 633
media:
  beads: {mua: 0.2, mus: 3, n: 1.33, mie: {radius: 0.2, n: 1.59}}
  chalk: {mua: 0.5, mus: 2, g: 0.5, n: 1.5, depolarises: true}
geometry:
  type: voxels
  size: [8, 8, 8]
  spacing: 0.5
  origin: [-2, -2, 0]
  walls: {x: mirror}
  shapes:
    - {type: sphere, center: [0, 0, 2], radius: 1.6, medium: beads}
    - {type: box, from: [1, -1, 0.2], to: [3, 1, 1], medium: chalk}
source: {type: cone, position: [0.1, 0, -1], half_angle: 50}
detectors:
  eye: {position: [0, 0, -2], direction: [0, 0, 1], radius: 3, stokes: fixed}
  crossed: {position: [0, 0, 6], direction: [0, 0, -1], radius: 3, analyser: [1, 0, 0, 1]}
tallies:
  back: {quantity: reflectance, mueller: fixed, x: {from: -1, to: 1, bins: 2}}
  inside: {quantity: fluence, stokes: meridian, grid: voxels}
  along: {quantity: fluence, analyser: 30, z: {from: 0, to: 4, bins: 4}}
  view: {quantity: image, stokes: fixed, camera: {position: [0, 0, -10], direction: [0, 0, 1], aperture: 4, focus: 11, field: 4, pixels: 3}}
regions:
  deep: {tally: along, box: {z: [2, 4]}}
importance: deep
