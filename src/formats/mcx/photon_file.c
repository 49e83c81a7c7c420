/* Writes detected photons as MCX's .mch, or as JData. */
#include "base/text.h"
#include "formats/export_file.h"
#include "formats/mcx/jdata.h"
#include "formats/mcx/mch.h"
#include "formats/mcx/photons.h"
#include "scene/source.h"

#include <stdlib.h>

static const Format MCH = {".mch", "MCXH", "a file of detected photons"},
                    JDAT = {".jdat", "MCXData", "a file of detected photons"};

typedef struct {
    const McxPhotons *photons;
    MchHeader header;
    JdataStyle style;
} Content;

static MchHeader header_of(const McxPhotons *photons) {
    const Scene *scene = photons->scene;
    const uint64_t repeats = photons->run / INT32_MAX + 1;
    return (MchHeader){.magic = {'M', 'C', 'X', 'H'},
                       .version = 1,
                       .media = photons->media,
                       .detectors = photons->detectors,
                       .columns = photons->starts[PHOTON_GROUPS],
                       .launched = (uint32_t)(photons->launched / repeats),
                       .detected = (uint32_t)photons->rows,
                       .saved = (uint32_t)photons->rows,
                       .voxel_mm = (float)(mc2_length_unit(scene) * mm_per_unit(scene)),
                       .seed_bytes = photons->seeds ? MCX_SEED_BYTES : 0,
                       .normaliser = (float)photons->normaliser,
                       .repeats = (uint32_t)repeats,
                       .patterns = scene->mc2_patterns ? (uint32_t)source_results(scene) : 1,
                       .mask = photons->mask,
                       .sources = (uint32_t)scene->source_count,
                       .run = (uint32_t)(photons->run / repeats)};
}

static bool write_mch(FILE *stream, void *context, TurbidError *error) {
    (void)error;
    const Content *content = context;
    const McxPhotons *photons = content->photons;
    fwrite(&content->header, sizeof content->header, 1, stream);
    fwrite(photons->cells, sizeof *photons->cells, photons->rows * content->header.columns, stream);
    if (photons->seeds) fwrite(photons->seeds, sizeof *photons->seeds, photons->rows, stream);
    return true;
}

static void put_medium(Json list, const Medium *medium, double mm) {
    const Json object = put_object(list, NULL);
    put_short_real(object, "mua", medium->mua / mm);
    put_short_real(object, "mus", medium->mus / mm);
    put_short_real(object, "g", medium->g);
    put_short_real(object, "n", medium->n);
}

/* The outside comes first, and stands in for each label that the scene lacks. */
static void put_media(Json list, const McxPhotons *photons) {
    const Scene *scene = photons->scene;
    const Medium outside = {.g = 1, .n = scene->geometry.n_outside > 0 ? scene->geometry.n_outside : 1};
    for (size_t number = 0, region = 0; number <= photons->media; number++) {
        const bool exists = number == mcx_medium_number(scene, region);
        put_medium(list, exists ? scene_region_medium(scene, region++) : &outside, mm_per_unit(scene));
    }
}

static void put_info(Json info, const Content *content) {
    const MchHeader *header = &content->header;
    const Scene *scene = content->photons->scene;
    put_count(info, "Version", header->version);
    put_count(info, "MediaNum", header->media);
    put_count(info, "DetNum", header->detectors);
    put_count(info, "ColumnNum", header->columns);
    put_count(info, "TotalPhoton", content->photons->launched);
    put_count(info, "DetectedPhoton", header->detected);
    put_count(info, "SavedPhoton", header->saved);
    put_short_real(info, "LengthUnit", mc2_length_unit(scene) * mm_per_unit(scene));
    put_count(info, "SeedByte", header->seed_bytes);
    put_short_real(info, "Normalizer", content->photons->normaliser);
    put_count(info, "Repeat", 1);
    put_count(info, "SrcNum", header->patterns);
    put_count(info, "SaveDetFlag", header->mask);
    put_count(info, "TotalSource", header->sources);
    put_count(info, "RunPhoton", content->photons->run);
    put_media(put_list(info, "Media"), content->photons);
}

typedef PhotonCell (*Conversion)(PhotonCell cell);
static PhotonCell unchanged(PhotonCell cell) { return cell; }
static PhotonCell detector_of(PhotonCell cell) {
    return (PhotonCell){.whole = cell.real < 0 ? UINT32_MAX : (uint32_t)cell.real % MCX_SOURCE_FACTOR};
}
static PhotonCell source_of(PhotonCell cell) {
    return (PhotonCell){.whole = cell.real < 0 ? 0 : (uint32_t)cell.real / MCX_SOURCE_FACTOR};
}

static bool put_group(Json data, const char *key, const Content *content, size_t group, Conversion convert,
                      TurbidError *error) {
    const McxPhotons *photons = content->photons;
    const uint64_t width = group_width(photons, group), shape[2] = {photons->rows, width};
    if (!width) return true;
    PhotonCell *cells = calloc(photons->rows * width + 1, sizeof *cells);
    if (!cells) return fail(error, "out of memory for the detected photons");
    for (uint64_t i = 0; i < photons->rows * width; i++)
        cells[i] =
            convert(photons->cells[i / width * content->header.columns + photons->starts[group] + i % width]);
    const JdataArray array = {group <= PHOTON_SCATTERINGS ? "uint32" : "single", sizeof *cells, 2, shape,
                              .items = cells};
    const bool ok = put_jdata_array(data, key, &array, content->style, error);
    free(cells);
    return ok;
}

static bool put_photons(Json data, const Content *content, TurbidError *error) {
    static const char *const KEYS[PHOTON_GROUPS] = {"detid", "nscat", "ppath", "mom", "p", "v", "w0", "s"};
    for (size_t group = 0; group < PHOTON_GROUPS; group++)
        TRY(put_group(data, KEYS[group], content, group, group == PHOTON_DETECTOR ? detector_of : unchanged,
                      error));
    if (content->header.sources > 1)
        TRY(put_group(data, "srcid", content, PHOTON_DETECTOR, source_of, error));
    const uint64_t shape[2] = {content->photons->rows, MCX_SEED_BYTES};
    const JdataArray seeds = {"uint8", 1, 2, shape, .items = content->photons->seeds};
    return !seeds.items || put_jdata_array(data, "seed", &seeds, content->style, error);
}

static bool write_jdata(FILE *stream, void *context, TurbidError *error) {
    const Content *content = context;
    bool failed;
    const Json root = json_line_begin(&failed), all = put_object(root, "MCXData");
    put_info(put_object(all, "Info"), content);
    return jdata_finish(root, put_photons(put_object(all, "PhotonData"), content, error), content->style,
                        stream, error);
}

bool mcx_photons_check_replaceable(const char *path, TurbidError *error) {
    return format_check_replaceable(format_matches(&MCH, path) ? &MCH : &JDAT, path, error);
}

bool mcx_photons_write(const McxPhotons *photons, McxCompression compression, const char *path,
                       TurbidError *error) {
    Content content = {photons, header_of(photons), {compression, has_extension(path, ".jdb")}};
    return format_matches(&MCH, path) ? format_write(&MCH, path, write_mch, &content, error)
                                      : format_write(&JDAT, path, write_jdata, &content, error);
}
