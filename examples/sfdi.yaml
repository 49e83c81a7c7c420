# A look-up table for spatial frequency domain imaging: the reflectance of a half-space under stripes of light.
# One set of paths serves all 600 points.
units: mm
photons: 1e5
media:
  tissue: {mua: 0.01, musp: 1, g: 0.8, n: 1.4}
geometry:
  type: layers
  layers: [{medium: tissue, thickness: inf}]
source: {type: pencil}
tallies:
  stripes: {quantity: reflectance, spatial_frequency: {from: 0, to: 0.3, steps: 7}}
reuse_paths: true
sweep:
  media.tissue.mua: {from: 0.002, to: 0.2, steps: 20, scale: log}
  media.tissue.musp: {from: 0.3, to: 3.2, steps: 30}
