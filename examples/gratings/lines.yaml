# Glass lines on glass, half as wide as their period, in the light of a helium-neon laser.
units: um
grating:
  period: 1.0
  n_above: 1
  n_below: 1.5
  layers:
    - {thickness: 0.5, n: 1, shapes: [{type: line, width: 0.5, n: 1.5}]}
light: {wavelength: 0.633, theta: 10, phi: 0, polarization: s}
