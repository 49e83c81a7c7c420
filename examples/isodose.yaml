# Photodynamic therapy: a red beam of 100 mW on skin. The coefficients are typical at 630 nm.
units: mm
photons: 5e6
power: 0.1
media:
  epidermis: {mua: 0.3, musp: 4, g: 0.8, n: 1.4}
  dermis: {mua: 0.04, musp: 2.5, g: 0.8, n: 1.4}
  fat: {mua: 0.01, musp: 1.4, g: 0.8, n: 1.4}
  muscle: {mua: 0.1, musp: 0.8, g: 0.8, n: 1.4}
geometry:
  type: layers
  layers:
    - {medium: epidermis, thickness: 0.1}
    - {medium: dermis, thickness: 1.9}
    - {medium: fat, thickness: 3}
    - {medium: muscle, thickness: inf}
source: {type: disk, radius: 3}
tallies:
  fluence: {quantity: fluence, r: {from: 0, to: 10, bins: 100}, z: {from: 0, to: 10, bins: 100}}
