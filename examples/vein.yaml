# A camera looks at a vein under skin, in even near-infrared light. The optical properties are round figures.
units: mm
photons: 4e6
media:
  epidermis: {mua: 0.1, mus: 15, g: 0.85, n: 1.4}
  dermis: {mua: 0.02, mus: 10, g: 0.85, n: 1.4}
  blood: {mua: 0.55, mus: 50, g: 0.98, n: 1.4}
geometry:
  type: voxels
  size: [120, 120, 60]
  spacing: 0.2
  origin: [-12, -12, 0]
  fill: dermis
  shapes:
    - {type: slab, normal: [0, 0, 1], from: 0, to: 0.2, medium: epidermis}
    - {type: cylinder, from: [-6, -13, 1.4], to: [6, 13, 1.4], radius: 0.7, medium: blood}
# The lamp is to one side, so that its reflection misses the lens.
source: {type: rectangle, width: 12, height: 16, direction: [1, 0, 1]}
tallies:
  view:
    quantity: image
    camera: {position: [0, 0, -50], direction: [0, 0, 1], aperture: 5, focus: 50, field: [10, 10], pixels: [50, 50]}
