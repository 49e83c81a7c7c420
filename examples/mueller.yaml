# The Mueller matrix of the light that polystyrene beads in water scatter back, around a narrow beam.
#   turbid run mueller.yaml && turbid plot mueller.h5 -o mueller.png
units: mm
photons: 2e7
wavelength: 632.8
media:
  beads: {mua: 0.01, musp: 1, n: 1.33, mie: {radius: 0.15, n: 1.59}}
geometry:
  type: layers
  layers: [{medium: beads, thickness: 4}]
source: {type: pencil}
tallies:
  back:
    quantity: reflectance
    mueller: fixed
    x: {from: -2, to: 2, bins: 50}
    y: {from: -2, to: 2, bins: 50}
