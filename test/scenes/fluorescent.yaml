# A dye with two bands and a lifetime under a layer, with split packets and each light in a tally.
units: mm
photons: 1501
bands: {green: {}, red: {}}
media:
  skin: {mua: 0.1, mus: 3, g: 0.7, n: 1.4, bands: {red: {mua: 0.02}}}
  stained:
    {mua: 0.5, mus: 4, g: 0.8, n: 1.37, emission: {mua: 0.1, mus: 2},
     fluorophore: {mua: 0.3, yield: 0.6, lifetime: 0.05, spectrum: {green: 3, red: 1}}}
geometry: {type: layers, layers: [{medium: skin, thickness: 0.5}, {medium: stained, thickness: 1}]}
source: {type: pencil}
detectors:
  eye: {position: [1, 0, 0], radius: 0.5, light: emission, modulation: [0, 900]}
tallies:
  glow: {quantity: reflectance, light: red, time: {from: 0, to: 0.2, bins: 4}}
  warmth: {quantity: absorption, light: heat, z: {from: 0, to: 1.5, bins: 3}}
importance: eye
