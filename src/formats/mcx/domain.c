/* Domain: the media, and the volume that a file, an embedded array or shapes give. */
#include "formats/mcx/packed.h"
#include "formats/mcx/parts.h"
#include "formats/mcx/svmc.h"
#include "formats/volume/volume.h"

#include <math.h>
#include <search.h>
#include <string.h>

enum { MAX_SHAPE_FILE_BYTES = 4 << 20 };
static const char *const PROPERTY_NAMES[] = {"mua", "mus", "g", "n"};

/* The last four are in the order of Packing. */
typedef enum {
    BYTE,
    SHORT,
    INTEGER,
    SVMC,
    MUA_FLOAT,
    MUAMUS_FLOAT,
    ASGN_FLOAT,
    MUAMUS_HALF,
    MUAMUS_SHORT,
    ASGN_BYTE,
    LABELPLUS
} MediaFormat;

static const char *const FORMAT_NAMES[] = {"byte",         "short",        "integer",    "svmc",
                                           "mua_float",    "muamus_float", "asgn_float", "muamus_half",
                                           "muamus_short", "asgn_byte",    "labelplus",  NULL};
static const struct {
    ItemType type;
    size_t channels;
} FORMATS[] = {{ITEM_UINT8, 1},  {ITEM_UINT16, 1}, {ITEM_UINT32, 1}, {ITEM_UINT8, SVMC_BYTES},
               {ITEM_FLOAT, 1},  {ITEM_FLOAT, 2},  {ITEM_FLOAT, 4},  {ITEM_UINT32, 1},
               {ITEM_UINT32, 1}, {ITEM_UINT32, 1}, {ITEM_UINT32, 1}};

typedef struct {
    MediaFormat format;
    const Node *node; /* that gives the volume */
    double media[MAX_TISSUES + 1][PROPERTIES];
    size_t lines[MAX_TISSUES + 1], count;
    double given[MAX_TISSUES + 1][PROPERTIES]; /* the file's media, which those of the voxels replace */
    PackedVoxels packed;
    void *pairs; /* a tsearch tree of the media, by g and n */
} Domain;

static bool has_maps(const Domain *domain) { return domain->format >= MUA_FLOAT; }
static bool is_packed(const Domain *domain) { return domain->format >= MUAMUS_HALF; }
static bool has_pairs(const Domain *domain) {
    return domain->format == ASGN_FLOAT || domain->format >= ASGN_BYTE;
}

static void read_media(Draft *draft, const Node *list, Domain *domain) {
    if (!list) return;
    const size_t least = domain->format != ASGN_FLOAT; /* whose voxels have all four properties */
    if (list->kind != NODE_LIST || list->count < least + 1 || list->count > MAX_TISSUES + 1)
        mcx_refuse(draft, list, "expected a list of the outside and %zu to %d media", least, MAX_TISSUES);
    for (const Node *node = list->first; node && !draft->has_failed; node = node->next) {
        domain->lines[domain->count] = line_of(node);
        mcx_read_medium(draft, node, domain->media[domain->count++]);
    }
}

/* The first entry of MieScatter, or NULL. */
static const Node *first_spheres(const Mcx *mcx, const Domain *domain) {
    const Node *list = json_find(mcx->domain, "MieScatter");
    if (!list) return NULL;
    if (domain->format > INTEGER)
        mcx_refuse(mcx->draft, list, "as in MCX, this needs a MediaFormat of labels");
    if (list->kind != NODE_LIST || list->count + 1 != domain->count)
        mcx_refuse(mcx->draft, list, "expected a list with an entry for each of the Media after the first");
    return mcx->draft->has_failed ? NULL : list->first;
}

static void add_media(const Mcx *mcx, const Domain *domain) {
    Draft *draft = mcx->draft;
    Node *media = draft_add(draft, draft->root, "media", NODE_MAP, domain->lines[0]);
    Node *labels = draft_add(draft, mcx->geometry, "labels", NODE_MAP, domain->lines[0]);
    draft_real(draft, mcx->geometry, "n_outside", domain->media[0][N], domain->lines[0]);
    const Node *spheres = first_spheres(mcx, domain);
    const Node *cosines = json_find(mcx->domain, "InverseCDF");
    if (cosines && spheres) json_ignore(draft, cosines, NULL);
    for (size_t label = 1; label < domain->count; label++) {
        const size_t line = domain->lines[label];
        Node *medium = draft_add(draft, media, mcx_medium_name(label).text, NODE_MAP, line);
        for (size_t i = 0; !spheres && i < PROPERTIES; i++)
            if (i == G && cosines)
                mcx_put_phase_table(draft, medium, cosines, domain->count - 1);
            else
                draft_real(draft, medium, PROPERTY_NAMES[i], domain->media[label][i], line);
        if (spheres) {
            mcx_put_spheres(mcx, medium, spheres, domain->media[label][MUS], domain->media[label][G]);
            spheres = spheres->next;
        }
        draft_text(draft, labels, mcx_name("", label, 0).text, mcx_medium_name(label).text, line);
    }
}

static int compare_pairs(const void *one, const void *other) {
    const double *a = one, *b = other;
    const size_t i = a[G] == b[G] ? N : G;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

/* Voxels may have their own mua and mus, but each pair of g and n needs a medium. */
static uint16_t label_of_pair(Draft *draft, Domain *domain, double g, double n) {
    const double wanted[PROPERTIES] = {[G] = g, [N] = n};
    if (isnan(g) || isnan(n)) return mcx_refuse(draft, domain->node, "a voxel's g or n is not a number");
    const char *const *found = (const char *const *)tfind(wanted, &domain->pairs, compare_pairs);
    if (found) return (uint16_t)((size_t)(*found - (const char *)domain->media) / sizeof *domain->media);
    if (domain->count > MAX_TISSUES)
        return mcx_refuse(draft, domain->node, "the volume has more than %d pairs of g and n; round them",
                          MAX_TISSUES);
    domain->lines[domain->count] = line_of(domain->node);
    if (!tsearch(memcpy(domain->media[domain->count], wanted, sizeof wanted), &domain->pairs, compare_pairs))
        return fail(draft->error, "out of memory") || mcx_stop(draft);
    return (uint16_t)domain->count++;
}

static void keep_medium(void *medium) { (void)medium; }

static void set_voxel(Draft *draft, Domain *domain, size_t voxel, const double values[PROPERTIES]) {
    Image *image = &draft->out->image;
    if (!has_maps(domain)) {
        if (*values >= 0 && *values < (double)domain->count && *values == floor(*values))
            image->labels[voxel] = (uint16_t)*values;
        else
            mcx_refuse(draft, domain->node, "label %.10g has no medium in Domain.Media", *values);
    } else if (!isnan(values[MUA]) && !isnan(values[MUS])) {
        image->labels[voxel] = has_pairs(domain) ? label_of_pair(draft, domain, values[G], values[N]) : 1;
        image->mua[voxel] = (float)values[MUA];
        image->mus[voxel] = (float)values[MUS];
    }
}

static void set_voxels(Draft *draft, Domain *domain, const McxArray *array) {
    const Image *image = &draft->out->image;
    const size_t channels = FORMATS[domain->format].channels, nx = image->size[0], ny = image->size[1],
                 nz = image->size[2];
    double values[PROPERTIES] = {[MUS] = domain->media[1][MUS]};
    for (size_t i = 0; i < nx * ny * nz && !draft->has_failed; i++) {
        for (size_t channel = 0; channel < channels; channel++)
            values[channel] = mcx_array_item(array, i * channels + channel);
        if (is_packed(domain) && !unpack_voxel(&domain->packed, (uint32_t)*values, values))
            mcx_refuse(draft, domain->node, "voxel %zu needs a medium that Domain.Media lacks", i);
        set_voxel(draft, domain, image->is_raw ? (i % nx * ny + i / nx % ny) * nz + i / nx / ny : i, values);
    }
}

static void split_voxels(Draft *draft, const Domain *domain, const McxArray *array) {
    TurbidError cause;
    if (svmc_read(array->items, domain->count, &draft->out->image, &cause)) return;
    mcx_refuse(draft, domain->node, "%s", cause.message);
    draft->error->status = cause.status;
}

static void make_image(const Mcx *mcx, Domain *domain, const McxArray *array, bool is_x_fastest) {
    Draft *draft = mcx->draft;
    Image *image = &draft->out->image;
    const size_t voxels = array->count / FORMATS[domain->format].channels;
    for (size_t i = 0; i < 3; i++) image->size[i] = (uint64_t)mcx->size[i];
    image->is_raw = is_x_fastest;
    const uint64_t bytes = sizeof *image->labels + (has_maps(domain) ? 2 * sizeof(float) : 0);
    TurbidError cause;
    if (!volume_check_size(image->size, bytes, &cause)) {
        mcx_refuse(draft, domain->node, "%s", cause.message);
        return;
    }
    image->labels = calloc(voxels, sizeof *image->labels);
    if (has_maps(domain)) {
        image->mua = calloc(voxels, sizeof *image->mua);
        image->mus = calloc(voxels, sizeof *image->mus);
        memcpy(domain->given, domain->media, domain->count * sizeof *domain->media);
        if (is_packed(domain))
            domain->packed = (PackedVoxels){(Packing)(domain->format - MUAMUS_HALF), *domain->given,
                                            domain->count, mcx->unit};
        domain->count = has_pairs(domain) ? 1 : 2;
    }
    if (!image->labels || (has_maps(domain) && (!image->mua || !image->mus))) {
        draft->has_failed = !fail(draft->error, "out of memory for the volume");
        return;
    }
    if (domain->format == SVMC)
        split_voxels(draft, domain, array);
    else
        set_voxels(draft, domain, array);
}

static bool decode_volume(Mcx *mcx, const Domain *domain, McxArray *array) {
    Draft *draft = mcx->draft;
    const size_t channels = FORMATS[domain->format].channels;
    if (!mcx_array_decode_bytes(draft, domain->node, MAX_VOXELS, array)) return false;
    size_t voxels = 1;
    for (size_t i = 0; i < 3; i++) {
        const size_t length = i < array->rank ? array->size[i] : 1;
        if (mcx->size[i] != 0 && mcx->size[i] != (double)length)
            return mcx_refuse(draft, domain->node, "_ArraySize_ disagrees with Domain.Dim");
        mcx->size[i] = (double)length;
        voxels *= length;
    }
    if (domain->format == SVMC)
        return (array->count == voxels * channels && array->type == ITEM_UINT8) ||
               mcx_refuse(
                   draft, domain->node,
                   "MediaFormat svmc needs one uint64 or 8 uint8 in each voxel, compressed or in base64");
    return (array->count == voxels * channels &&
            (is_packed(domain) ? array->type == ITEM_UINT32
                               : !has_maps(domain) || array->type >= ITEM_FLOAT)) ||
           mcx_refuse(draft, domain->node,
                      "MediaFormat %s needs an array of that type with %zu in each voxel",
                      FORMAT_NAMES[domain->format], channels);
}

static void add_shape_file(Mcx *mcx, const Domain *domain) {
    Draft *draft = mcx->draft;
    Tree tree = {0};
    const Node *root = json_load(draft, domain->node, MAX_SHAPE_FILE_BYTES, &tree),
               *shapes = json_need(draft, root, "Shapes");
    json_check_keys(draft, root, "Shapes");
    if (shapes) {
        /* Messages about the native shapes name their own file too. */
        const char *own = draft->name;
        draft->name = root->origin.name;
        mcx_add_shapes(mcx, shapes, domain->count);
        draft->name = own;
    }
    tree_free(&tree);
}

static void add_volume(Mcx *mcx, Domain *domain) {
    Draft *draft = mcx->draft;
    const Node *file = json_find(mcx->domain, "VolumeFile"), *shapes = json_find(mcx->root, "Shapes");
    domain->node = file ? file : shapes;
    if (!file == !shapes) mcx_refuse(draft, mcx->domain, "give either a VolumeFile or Shapes");
    const bool has_shapes =
        file ? strcasestr(json_text(draft, file, ""), ".json") != NULL : !json_find(shapes, "_ArraySize_");
    if (file && !has_shapes) json_need(draft, mcx->domain, "Dim");
    if (has_shapes && domain->format > INTEGER)
        mcx_refuse(draft, mcx->domain, "shapes need a MediaFormat of labels%s",
                   domain->format == SVMC
                       ? "; for true surfaces, use byte and " OPTION("set") " geometry.surfaces=smooth"
                       : "");
    if (draft->has_failed || !domain->node) return;
    const size_t voxels = (size_t)(mcx->size[0] * mcx->size[1] * mcx->size[2]);
    McxArray array = {FORMATS[domain->format].type, .count = voxels * FORMATS[domain->format].channels};
    if (has_shapes && file)
        add_shape_file(mcx, domain);
    else if (has_shapes)
        mcx_add_shapes(mcx, shapes, domain->count);
    else if (file ? mcx_array_load(draft, file, &array) : decode_volume(mcx, domain, &array))
        make_image(mcx, domain, &array, file != NULL);
    free(array.items);
    if (mcx->size[0] == 0) json_need(draft, mcx->domain, "Dim");
}

static void read_unit(Mcx *mcx) {
    const Node *step = json_find(mcx->domain, "Step"), *unit = json_find(mcx->domain, "LengthUnit");
    double steps[3] = {1, 1, 1};
    json_reals(mcx->draft, step, 3, 3, steps);
    if (step && (steps[0] != steps[1] || steps[0] != steps[2]))
        mcx_refuse(mcx->draft, step, "MCX's voxels are cubes");
    mcx->unit = json_real(mcx->draft, unit, 1);
    if (mcx->unit == 1) mcx->unit = steps[0];
    if (mcx->unit <= 0) mcx_refuse(mcx->draft, mcx->domain, "LengthUnit and Step must be above 0");
}

/* A volume that is one voxel thick along exactly one axis is a 2-D domain to MCX. */
static void add_plane(const Mcx *mcx) {
    const double *size = mcx->size;
    if ((size[0] == 1) + (size[1] == 1) + (size[2] == 1) != 1) return;
    const char *plane = size[0] == 1 ? "yz" : size[1] == 1 ? "xz" : "xy";
    draft_text(mcx->draft, mcx->geometry, "scattering_plane", plane, line_of(mcx->domain));
}

void mcx_add_domain(Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *json = mcx->domain;
    json_check_keys(draft, json,
                    "VolumeFile Dim OriginType LengthUnit Step Media MediaFormat CacheBoxP0 CacheBoxP1 "
                    "MieScatter InverseCDF VoxelSize");
    mcx->is_polarised = json_find(json, "MieScatter") != NULL;
    json_lack(draft, json, "VoxelSize", "voxels of varying size");
    read_unit(mcx);
    mcx->corner = !json_flag(draft, json_find(json, "OriginType"), false);
    mcx_read_size(mcx, json_find(json, "Dim"));
    Domain *domain = calloc(1, sizeof *domain);
    if (!domain) {
        draft->has_failed = !fail(draft->error, "out of memory");
        return;
    }
    domain->format = (MediaFormat)json_word(draft, json_find(json, "MediaFormat"), FORMAT_NAMES);
    read_media(draft, json_need(draft, json, "Media"), domain);
    mcx->geometry = draft_add(draft, draft->root, "geometry", NODE_MAP, line_of(json));
    draft_text(draft, mcx->geometry, "type", "voxels", line_of(json));
    const Node *saves_escape = json_find(mcx->session, "DoSaveRef");
    if (domain->format == SVMC && json_flag(draft, saves_escape, false))
        mcx_refuse(draft, saves_escape,
                   "a split voxel holds tissue too, and one number cannot give both its fluence and the "
                   "light that leaves");
    draft_text(draft, mcx->geometry, "surfaces", domain->format == SVMC ? "smooth" : "faces", line_of(json));
    add_volume(mcx, domain);
    for (const Node *const *shapes = mcx->overlays; *shapes; shapes++) {
        if (domain->format > INTEGER) mcx_refuse(draft, *shapes, "shapes need a MediaFormat of labels");
        mcx_add_shapes(mcx, *shapes, domain->count);
    }
    add_media(mcx, domain);
    tdestroy(domain->pairs, keep_medium);
    free(domain);
    add_plane(mcx);
    mcx_add_vector(&(Mcx){draft, .unit = 1}, mcx->geometry, "size", mcx->size, line_of(json));
    mcx_add_length(mcx, mcx->geometry, "spacing", 1, line_of(json));
}
