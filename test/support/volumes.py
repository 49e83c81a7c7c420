"""Writes volumes of 3 x 5 x 7 voxels, label 2 at (0, 1, 4) and 1 elsewhere, without the library that reads them."""
import gzip
import struct

import h5py
import numpy as np

CODES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "c8": 32, "f8": 64, "u2": 512, "i8": 1024}


def nifti(data, kind="<u1", version=1, spacing=(1, 1, 1), unit=2, affine=None, scale=(0, 0), shape=None, quatern=None):
    order, shape = kind[0], shape or data.shape
    head = bytearray(352 if version == 1 else 544)

    def put(one, two, *values):
        offset, form = one if version == 1 else two
        struct.pack_into(order + form, head, offset, *values)

    put((0, "i"), (0, "i"), len(head) - 4)
    put((344, "4s"), (4, "8s"), b"n+1" if version == 1 else b"n+2\0\r\n\x1a\n")
    put((70, "2h"), (12, "2h"), CODES[kind[1:]], 8 * int(kind[2]))
    put((40, "8h"), (16, "8q"), len(shape), *shape, *[1] * (7 - len(shape)))
    put((76, "4f"), (104, "4d"), 1, *spacing)
    put((108, "3f"), (168, "q2d"), len(head), *scale)
    put((123, "b"), (500, "i"), unit)
    put((252, "2h"), (344, "2i"), quatern is not None, 2 * (affine is not None))
    if quatern is not None:
        put((256, "6f"), (352, "6d"), *quatern)
    if affine is not None:
        put((280, "12f"), (400, "12d"), *np.ravel(affine))
    return bytes(head) + data.astype(kind).tobytes("F")


labels = np.ones((3, 5, 7))
labels[0, 1, 4] = 2
mua = (labels - 1) / 2
plain = nifti(labels)
packed = gzip.compress(plain)
FILES = {
    "a.nii": plain,
    "A.NII.GZ": packed,
    "two.nii": nifti(labels, "<i8", 2),
    "two_big.nii.gz": gzip.compress(nifti(labels, ">f8", 2)),
    "big.nii": nifti(labels, ">i2", unit=0),
    "float.nii": nifti(labels[..., None], "<f4"),
    "scaled.nii": nifti(labels * 10 - 5, "<u2", scale=(0.1, 0.5)),
    "metres.nii": nifti(labels, spacing=(0.001,) * 3, unit=1),
    "microns.nii": nifti(labels, spacing=(100, 200, 300), unit=3),
    "a.bin": labels.astype("u1").tobytes("F"),
    "mua.nii": nifti(mua, "<f4"),
    "mua.bin": mua.astype("<f4").tobytes("F"),
    "moved.nii": nifti(labels, affine=[[1, 0, 0, 10], [0, 1, 0, 20], [0, 0, 1, 30]]),
    "flipped.nii": nifti(labels, affine=[[0, 0, -1, 14], [-1, 0, 0, 21], [0, 1, 0, 33]]),
    "turned.nii": nifti(labels, quatern=(0, 0, 0.1**0.5, 10.6, 20.2, 30)),
    "sheared.nii": nifti(labels, affine=[[1, 0.6, 0, 0], [0, 0.8, 0, 0], [0, 0, 1, 0]]),
    "stale.nii": nifti(labels, affine=[[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 1, 0]]),
    "centred.nii": nifti(labels, affine=np.eye(3, 4)),
    "fine.nii": nifti(labels, spacing=(0.2,) * 3, unit=3, affine=np.eye(3, 4) * 0.2),
    "fine_flipped.nii": nifti(labels, spacing=(0.2,) * 3, unit=3, affine=np.eye(3, 4) * [-0.2, 0.2, 0.2, 0]),
    "old.mat": b"MATLAB 5.0 MAT-file".ljust(200),
    "cut.nii": plain[:-1],
    "cut.nii.gz": packed[:-4],
    "head.nii": plain[:200],
    "long.nii.gz": gzip.compress(plain + bytes(1 << 20)),
    "damaged.nii.gz": packed[:-8] + bytes(4) + packed[-4:],
    "empty.nii.gz": gzip.compress(nifti(labels, shape=(1000, 1000, 1000))),
    "huge.nii": nifti(labels, version=2, shape=(1 << 40, 1 << 40, 1)),
    "far.nii": plain[:108] + np.array(2e9, "<f4").tobytes() + plain[112:],
    "series.nii": nifti(np.stack([labels, labels], -1)),
    "complex.nii": nifti(labels, "<c8"),
    "blurred.nii": nifti(labels * 0.75, "<f4"),
    "flat.nii": nifti(labels, spacing=(1, 0, 1)),
    "negative.nii": nifti(-mua, "<f4"),
    "text.nii": b"not an image\n" * 50,
}
for name, content in FILES.items():
    with open(name, "wb") as file:
        file.write(content)
with h5py.File("a.h5", "w") as file:
    file.create_dataset("head/labels", data=labels.astype(">i4"), compression="gzip")
    file["notes"] = np.arange(4)
with h5py.File("both.hdf5", "w") as file:
    file["labels"], file["mua"] = labels, mua
# MATLAB and Octave store the first index fastest, and mark what they write.
with h5py.File("both.mat", "w", userblock_size=512) as file:
    for name, values in ("vol", labels), ("maps/mua", mua):
        file.create_dataset(name, data=values.T, compression="gzip").attrs["MATLAB_class"] = np.bytes_("double")
with h5py.File("one.mat", "w", userblock_size=512) as file:
    file.create_dataset("vol", data=labels.T.astype("u1")).attrs["MATLAB_class"] = np.bytes_("uint8")
with h5py.File("octave.h5", "w") as file:
    file["vol/value"] = labels.T
    file["vol"].attrs["OCTAVE_NEW_FORMAT"] = np.uint8(1)
with open("a.h5", "rb") as whole, open("cut.h5", "wb") as file:
    file.write(whole.read()[:-40])
