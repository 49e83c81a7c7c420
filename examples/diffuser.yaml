# Interstitial photodynamic therapy: a cylindrical diffuser, 10 mm long and 1 mm thick, lies in a tumour.
# Its light fades along it, and rises again at a mirror in its tip. The numbers are illustrative.
units: mm
photons: 5e5
media:
  tissue: {mua: 0.02, mus: 10, g: 0.9, n: 1.4}
  tumour: {mua: 0.04, mus: 10, g: 0.9, n: 1.4}
geometry:
  type: voxels
  size: [60, 60, 60]
  spacing: 0.4
  origin: [-12, -12, 0]
  fill: tissue
  shapes:
    - {type: sphere, center: [0, 0, 12], radius: 7, medium: tumour}
source: {type: line, position: [0, 0, 7], end: [0, 0, 17], radius: 0.5, profile: [[0, 1], [8, 0.6], [10, 1.2]]}
tallies:
  fluence: {quantity: fluence, grid: voxels}
regions:
  target: {label: tumour}
