# An octahedron of two tissues with a notch, lit from outside, with every kind of detector.
units: mm
photons: 1500
media:
  gel: {mua: 0.2, mus: 2, g: 0.6, n: 1.4}
  ink: {mua: 1, mus: 1, g: 0, n: 1.6}
geometry: {type: mesh, nodes: node_notch.dat, elements: elem_notch.dat, labels: {1: gel, 2: ink}}
source: {type: cone, half_angle: 30, position: [0.4, 0.5, -3]}
detectors:
  above: {position: [0, 0, -4], width: 5, height: 3, time: {from: 0, to: 0.1, bins: 5}}
  below: {position: [-0.6, -0.6, 0.8], radius: 0.6}
tallies:
  dose: {quantity: fluence, grid: elements, time: {from: 0, to: 0.1, bins: 2}}
  out: {quantity: escape, z: {from: -2, to: 2, bins: 7}}
  paths: {quantity: sensitivity, grid: elements}
regions:
  ink: {tally: dose, label: ink}
