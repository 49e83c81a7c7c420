# Truncated glass cones on glass: a table of their radii and heights.
# Points that differ only in height share their eigenmodes.
units: um
grating:
  period: [0.5, 0.5]
  n_below: 1.5
  layers:
    - thickness: 0.3
      n: 1
      slices: 7
      shapes:
        - {type: cone, top_radius: 0.1, bottom_radius: 0.2, n: 1.5}
light: {wavelength: 0.633, theta: 20, polarization: s}
orders: 4  # for a quick look; without this key, each point converges to 1e-3
sweep:
  grating.layers.0.shapes.0.top_radius: [0.05, 0.1, 0.15]
  grating.layers.0.shapes.0.bottom_radius: [0.2, 0.24]
  grating.layers.0.thickness: {from: 0.1, to: 0.55, steps: 10}
