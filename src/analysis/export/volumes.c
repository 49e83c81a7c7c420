/* Gives the writers of volumes what they need from a view. */
#include "analysis/export/writers.h"
#include "formats/export_file.h"
#include "formats/mcx/mc2.h"
#include "formats/nifti/nifti.h"

#include <stdlib.h>

static const Format NIFTI = {".nii", NIFTI_MARK, "an image that turbid exported"};
static const Format MC2 = {".mc2", "", "an MCX volume"};

static bool read_mean(void *view, uint64_t bin, double *mean, TurbidError *error) {
    Estimate value;
    TRY(view_read(view, bin, &value, error));
    *mean = value.mean;
    return true;
}

typedef struct {
    TallyImage image;
    const char *path;
} NamedImage;

static bool write_nifti(FILE *stream, void *content, TurbidError *error) {
    const NamedImage *named = content;
    return nifti_tally_write(&named->image, stream, named->path, error);
}

bool nifti_export(View *view, const char *path, TurbidError *error) {
    TRY(nifti_check_tally(view->tally, view->series.name, error));
    const Scene *scene = view_point_scene(view, error);
    NamedImage named = {{scene, view->tally, view->series.quantity, view->units, {read_mean, view}}, path};
    return scene && format_write(&NIFTI, path, write_nifti, &named, error);
}

static bool write_mc2(FILE *stream, void *content, TurbidError *error) {
    View *view = content;
    const bool needs_point = counts_launches(view->scene) || sweeps_key(view->scene, "source");
    Sums head = {0};
    const Scene *scene = needs_point ? view_exact_point(view, &head, error) : view_point_scene(view, error);
    Mc2Tally mc2 = {scene, view->tally, {read_mean, view}, .head = &head};
    TRY(scene);
    TRY(view_read_total(view, "specular", &mc2.specular, error));
    TRY(view_read_total(view, "missed", &mc2.missed, error));
    return mc2_tally_write(&mc2, stream, error);
}

/* Where the scene asks for energy, its absorption stands in for its fluence. */
static bool turn_to_absorption(View *view, TurbidError *error) {
    size_t count;
    Series *list = series_list(view->scene, &count);
    if (!list) return fail(error, "out of memory");
    const Series *found = series_find(list, count, QUANTITY_NAMES[QUANTITY_ABSORPTION]);
    const bool ok = found && found->tally.quantity == QUANTITY_ABSORPTION
                        ? view_turn_to(view, found, error)
                        : refuse(error, "'mc2: energy' needs a tally of absorption, named so");
    free(list);
    return ok;
}

bool mc2_export(View *view, const char *path, TurbidError *error) {
    if (view->series.is_map)
        return refuse(error, "an .mc2 holds light; export the importance map as .nii or .csv");
    if (view->scene->mc2 == MC2_ENERGY && view->tally->quantity == QUANTITY_FLUENCE)
        TRY(turn_to_absorption(view, error));
    TRY(mc2_check_tally(view->tally, error));
    return format_write(&MC2, path, write_mc2, view, error);
}
