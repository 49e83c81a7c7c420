# The fluence 25 mm deep in a dark tissue, where it is a millionth of that beneath the surface.
units: mm
media:
  tissue: {mua: 0.1, mus: 10, g: 0.9, n: 1.4}
geometry:
  type: layers
  layers:
    - {medium: tissue, thickness: inf}
source: {type: pencil}
tallies:
  depth: {quantity: fluence, z: {from: 0, to: 30, bins: 30}}
regions:
  deep: {box: {z: [25, 26]}}
