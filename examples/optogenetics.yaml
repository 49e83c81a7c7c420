# A 200 um fibre, 1 mm deep in cortex, with blue light. The coefficients are typical at 473 nm.
units: mm
photons: 5e5
power: 0.01
media:
  cortex:
    {mua: 0.37, mus: 11, g: 0.88, n: 1.36, thermal: {conductivity: 0.53, heat_capacity: 3.8e6, perfusion: 0.008}}
geometry: {type: layers, layers: [{medium: cortex, thickness: inf}]}
source: {type: fibre, radius: 0.1, na: 0.22, position: [0, 0, 1]}
heat:
  surface: {cooled: 25} # a window open to the air, in W/(m^2 K)
tallies:
  A: {quantity: absorption, z: {from: 0, to: 7, bins: 280}, r: {from: 0, to: 5, bins: 200}}
  fluence: {quantity: fluence, z: {from: 0, to: 7, bins: 280}, r: {from: 0, to: 5, bins: 200}}
