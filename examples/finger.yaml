# Near-infrared light through a finger, as a mesh of tetrahedra. The coefficients are illustrative.
units: mm
photons: 2e5
media:
  skin: {mua: 0.03, musp: 1.6, g: 0.8, n: 1.42}
  flesh: {mua: 0.02, musp: 0.8, g: 0.8, n: 1.38}
  bone: {mua: 0.01, musp: 2, g: 0.8, n: 1.55}
geometry:
  type: mesh
  nodes: node_finger.dat
  elements: elem_finger.dat
  labels: {1: skin, 2: flesh, 3: bone}
source: {type: disk, position: [0, 0, -10], radius: 1}
detectors:
  diode: {position: [0, 0, 7], width: 3, height: 3}
tallies:
  fluence: {quantity: fluence, grid: elements}
