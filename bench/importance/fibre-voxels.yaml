# The skin of fibre-layers.yaml in voxels of 0.1 mm.
units: mm
media:
  epidermis: {mua: 0.4, mus: 22, g: 0.8, n: 1.4}
  dermis: {mua: 0.04, mus: 12, g: 0.8, n: 1.4}
  fat: {mua: 0.02, mus: 8, g: 0.8, n: 1.44}
geometry:
  type: voxels
  size: [160, 160, 80]
  spacing: 0.1
  origin: [-8, -8, 0]
  fill: fat
  shapes:
    - {type: slab, axis: z, from: 0, to: 0.1, medium: epidermis}
    - {type: slab, axis: z, from: 0.1, to: 1.6, medium: dermis}
source: {type: fibre, radius: 0.1, na: 0.22}
detectors:
  fibre: {position: [0.5, 0, 0], radius: 0.1, na: 0.22}
