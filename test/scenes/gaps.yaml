# Light that leaves, flies through holes and past a mirror, and enters again, with every kind of detector.
units: mm
photons: 3000
media:
  gel: {mua: 0.2, mus: 2, g: 0.6, n: 1.4}
  ink: {mua: 1, mus: 1, g: 0, n: 1.6}
geometry:
  type: voxels
  size: [12, 10, 14]
  spacing: 0.5
  origin: [-3, -2.5, -2]
  walls: {x_min: mirror, y: periodic}
  shapes:
    - {type: slab, axis: z, from: 1, to: 4, medium: gel}
    - {type: sphere, center: [1, 0, -0.5], radius: 1.2, medium: ink}
    - {type: sphere, center: [-1, 0, 2.5], radius: 1, label: 0}
source: {type: cone, half_angle: 50, position: [-1, 0, -1]}
detectors:
  above: {position: [-1, 0, -4], width: 5, height: 3, time: {from: 0, to: 0.1, bins: 5}}
  ball: {shape: ball, position: [1, 0, -0.5], radius: 2, na: 0.8}
  below: {position: [0, 0, 4], radius: 2}
tallies:
  dose: {quantity: fluence, grid: voxels}
  out: {quantity: escape, z: {from: -2, to: 5, bins: 7}}
  paths: {quantity: sensitivity, z: {from: -2, to: 5, bins: 7}}
regions:
  corner: {tally: dose, label: gel, box: {x: [-1.2, 0.7]}}
  top: {tally: out, box: {z: [-2, 1.1]}}
