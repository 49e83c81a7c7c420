"""Writes volumes of label 1, with 20 x 24 x 16 voxels of 1 mm around (2, 0, 0), whose axes are not the world's."""
import struct
from math import cos, sin, prod

SIZE, CENTRE = (20, 24, 16), (2, 0, 0)
a, b = 0.5, 0.3
TURNS = {
    "flipped": [[-1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "swapped": [[0, 0, -1], [-1, 0, 0], [0, 1, 0]],
    "oblique": [[-cos(a) * cos(b), -sin(a), cos(a) * sin(b)], [-sin(a) * cos(b), cos(a), sin(a) * sin(b)], [sin(b), 0, cos(b)]],
}
for name, turn in TURNS.items():
    head = bytearray(352)
    struct.pack_into("<i", head, 0, 348)
    struct.pack_into("<8h", head, 40, 3, *SIZE, 1, 1, 1, 1)
    struct.pack_into("<2h", head, 70, 2, 8)
    struct.pack_into("<4f", head, 76, 1, 1, 1, 1)
    struct.pack_into("<f", head, 108, 352)
    struct.pack_into("<h", head, 254, 2)
    for i, row in enumerate(turn):
        struct.pack_into("<4f", head, 280 + 16 * i, *row, CENTRE[i] - sum(r * (n - 1) / 2 for r, n in zip(row, SIZE)))
    head[344:347] = b"n+1"
    with open(f"world_{name}.nii", "wb") as file:
        file.write(head + b"\1" * prod(SIZE))
