# An importance map with rings and times.
units: mm
importance: far
media: {a: {mua: 0.1, mus: 2, g: 0.5, n: 1.4}}
geometry: {type: layers, layers: [{medium: a, thickness: 3}]}
source: {type: pencil}
detectors: {far: {position: [4, 0, 0], radius: 1, time: {from: 0, to: 0.1, bins: 3}}}
tallies: {light: {quantity: fluence, z: {from: 0, to: 3, bins: 3}}}
