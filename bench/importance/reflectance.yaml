# All the light that skin reflects, which a plain run already finds with ease.
units: mm
media:
  epidermis: {mua: 0.4, mus: 22, g: 0.8, n: 1.4}
  dermis: {mua: 0.04, mus: 12, g: 0.8, n: 1.4}
  fat: {mua: 0.02, mus: 8, g: 0.8, n: 1.44}
geometry:
  type: layers
  layers:
    - {medium: epidermis, thickness: 0.1}
    - {medium: dermis, thickness: 1.5}
    - {medium: fat, thickness: 6.4}
source: {type: pencil}
detectors:
  all: {radius: 1000}
