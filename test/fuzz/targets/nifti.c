/* A NIfTI file, plain and compressed, as labels and as a map of absorption. */
#include "fuzz/checks.h"

#include <zlib.h>

#define SCENE(files)                                                                                         \
    "units: mm\nsource: {type: pencil}\nmedia: {m: {mua: 1, mus: 1, g: 0, n: 1}}\n"                          \
    "geometry: {type: voxels, labels: {1: m, 2: m}, " files "}\n"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    check_runs(sandbox_beside(SCENE("file: named.nii"), bytes, size));
    const Sample sample = sandbox_beside(SCENE("file: named.nii.gz, mua_file: named.nii.gz"), NULL, 0);
    gzFile packed = gzopen(sandbox_path("named").text, "wb1");
    demand(packed && gzfwrite(bytes, 1, size, packed) == size && gzclose(packed) == Z_OK, "cannot write", "");
    check_runs(sample);
    return 0;
}
