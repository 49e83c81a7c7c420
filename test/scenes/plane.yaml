# Scattering in a plane, of light that starts out of it, with detectors that overlap.
units: mm
photons: 3000
media:
  gel: {mua: 0.2, mus: 3, g: 0.6, n: 1.4}
geometry: {type: voxels, size: [10, 2, 8], spacing: 0.5, fill: gel, scattering_plane: xz}
source: {type: isotropic, position: [2.4, 0.5, 0.7]}
detectors:
  a: {shape: ball, position: [2, 0.5, 0], radius: 0.5, mask: true}
  b: {position: [2.5, 0.5, 0], radius: 1, exclusive: true}
  c: {shape: ball, position: [2.5, 0.5, 0], radius: 2}
tallies:
  dose: {quantity: fluence, grid: voxels}
