/* Builds a scene of voxels in memory, runs it to a precision with progress, and prints a depth profile:
 *     cc voxels.c $(pkg-config --cflags --libs turbid) -o voxels && ./voxels */
#include <stdio.h>
#include <turbid/turbid.h>

enum { SIDE = 20, SKIN_VOXELS = 4 };

static const char *const OPTIONS[] = {"text=units: mm\n"
                                      "media:\n"
                                      "  skin: {mua: 0.3, mus: 10, g: 0.8, n: 1.4}\n"
                                      "  fat: {mua: 0.1, mus: 5, g: 0.8, n: 1.4}\n"
                                      "geometry: {type: voxels, spacing: 0.5, labels: {1: skin, 2: fat}}\n"
                                      "source: {type: pencil, position: [5, 5, 0], direction: [0, 0, 1]}\n"
                                      "tallies:\n"
                                      "  depth: {quantity: absorption, z: {from: 0, to: 10, bins: 10}}\n",
                                      "photons=1e7", "precision=1%", NULL};

static bool hear(void *context, const TurbidEvent *event) {
    (void)context;
    if (event->kind == TURBID_WARNING) fprintf(stderr, "warning: %s\n", event->text);
    if (event->kind == TURBID_PROGRESS) fprintf(stderr, "%.0f %s\n", (double)event->done, event->text);
    return true; /* false would stop the run */
}

static bool build(TurbidScene *scene, TurbidError *error) {
    static uint8_t labels[SIDE][SIDE][SIDE];
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            for (int z = 0; z < SIDE; z++) labels[x][y][z] = z < SKIN_VOXELS ? 1 : 2;
    const size_t shape[] = {SIDE, SIDE, SIDE};
    const TurbidArray volume = {labels, "uint8", 3, shape, NULL};
    const TurbidListener listener = {hear, NULL};
    turbid_scene_listen(scene, &listener);
    return turbid_scene_set(scene, OPTIONS, error) &&
           turbid_scene_set_array(scene, "geometry.file", &volume, error);
}

static bool print_profile(TurbidResult *result, const char *tally, TurbidError *error) {
    printf("# z [%s], absorption [%s], standard error\n", turbid_tally_axis_units(result, tally, 0),
           turbid_tally_units(result, tally));
    for (size_t bin = 0; bin < turbid_tally_size(result, tally); bin++) {
        double mean, standard_error;
        if (!turbid_tally_read(result, tally, bin, 1, &mean, &standard_error, error)) return false;
        printf("%g %g %g\n", turbid_tally_centre(result, tally, 0, bin), mean, standard_error);
    }
    return true;
}

int main(void) {
    TurbidError error = {0};
    TurbidScene *scene = turbid_scene_create(&error);
    TurbidResult *result = scene && build(scene, &error) ? turbid_run(scene, 0, &error) : NULL;
    const bool ok = result && print_profile(result, "depth", &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    turbid_result_free(result);
    turbid_scene_free(scene);
    return ok ? 0 : (int)error.status;
}
