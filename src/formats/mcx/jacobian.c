/* A sensitivity as the volume of MCX's replay: x, y, z, gate, and then detector and source. */
#include "formats/mcx/mc2.h"

#include "scene/source.h"
#include "tally/normalise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* MCX numbers only the detectors of its input, which follow those of the walls. */
static size_t first_numbered(const Scene *scene) {
    size_t first = 0;
    while (first < scene->detector_count && strncmp(scene->detectors[first].name, "bc_", 3) == 0) first++;
    return first;
}

uint64_t mc2_jacobian_maps(const Scene *scene) {
    return scene->mc2_detector < 0 ? scene->detector_count - first_numbered(scene) : 1;
}

static Range detectors_of(const Scene *scene, uint64_t map) {
    if (scene->mc2_detector == 0) return (Range){0, scene->detector_count};
    const uint64_t index =
        first_numbered(scene) + (scene->mc2_detector < 0 ? map : (uint64_t)scene->mc2_detector - 1);
    return (Range){index, index + 1};
}

/* What each detector's sensitivity is multiplied by. Normalised, that is its share of the detected power, and
 * the map is in mm. Otherwise the map sums weight times path over the photons. */
static void find_factors(const Mc2Tally *mc2, size_t source, Range detectors, double *factors) {
    const Scene *scene = mc2->scene;
    const Layout layout = layout_of(scene);
    double total = 0;
    for (size_t i = detectors.first; i < detectors.end; i++) {
        Tally power;
        detector_tally(scene, &scene->detectors[i], DETECTED_POWER, &power);
        total += factors[i] =
            bin_estimate(&power, &layout.detectors[i][DETECTED_POWER], mc2->head, COMPONENT_MEAN, source)
                .mean;
    }
    const double photons =
        (double)mc2->photons / (double)source_results(scene) / (1 - mc2->specular - mc2->missed);
    double scale = mm_per_unit(scene) / total;
    if (scene->mc2_normalise == NORMALISE_NONE) scale = photons / mc2_length_unit(scene);
    if (scene->mc2_normalise == NORMALISE_INSIDE && mc2_jacobian_maps(scene) > 1)
        scale = photons * mm_per_unit(scene);
    for (size_t i = detectors.first; i < detectors.end; i++)
        factors[i] = factors[i] > 0 ? factors[i] * scale : 0;
}

/* `values` has room for two volumes. */
static bool write_map(const Mc2Tally *mc2, size_t source, Range detectors, float *values, FILE *stream,
                      TurbidError *error) {
    const uint64_t *size = mc2->scene->geometry.size, voxels = size[0] * size[1] * size[2],
                   gates = axis_cells(mc2->tally, AXIS_TIME);
    double factors[MAX_DETECTORS];
    find_factors(mc2, source, detectors, factors);
    for (uint64_t gate = 0; gate < gates; gate++) {
        memset(values, 0, voxels * sizeof *values);
        for (uint64_t i = detectors.first; i < detectors.end; i++) {
            if (factors[i] == 0) continue;
            const uint64_t frame = (source * mc2->scene->detector_count + i) * gates + gate;
            TRY(volume_frame_fill(&(VolumeFrame){size, frame, factors[i], values + voxels, 1}, mc2->bins,
                                  error));
            for (uint64_t voxel = 0; voxel < voxels; voxel++) values[voxel] += values[voxels + voxel];
        }
        fwrite(values, sizeof *values, voxels, stream);
    }
    return true;
}

bool mc2_jacobian_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error) {
    const Scene *scene = mc2->scene;
    if (scene->channel_count)
        return refuse(error, "MCX's volumes have no place for a list of channels; export .nii.gz instead");
    if (scene->mc2_detector != floor(scene->mc2_detector) ||
        detectors_of(scene, 0).end > scene->detector_count)
        return refuse(error, "mc2_detector is %g, and the scene has no such detector", scene->mc2_detector);
    const uint64_t *size = scene->geometry.size, maps = mc2_jacobian_maps(scene);
    float *values = calloc(2 * size[0] * size[1] * size[2], sizeof *values);
    if (!values) return fail(error, "out of memory");
    bool ok = true;
    for (uint64_t i = 0; ok && i < source_results(scene) * maps && !ferror(stream); i++)
        ok = write_map(mc2, i / maps, detectors_of(scene, i % maps), values, stream, error);
    free(values);
    return ok;
}
