/* Gives the writers of volumes what they need from a view. */
#include "analysis/export/writers.h"
#include "formats/export_file.h"
#include "formats/nifti/nifti.h"

static const Format NIFTI = {".nii", NIFTI_MARK, "an image that turbid exported"};

bool read_view_mean(void *view, uint64_t bin, double *mean, TurbidError *error) {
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
    NamedImage named = {{scene, view->tally, view->series.quantity, view->units, {read_view_mean, view}},
                        path};
    return scene && format_write(&NIFTI, path, write_nifti, &named, error);
}
