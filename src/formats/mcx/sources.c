/* Optode.Source. MCX places a flat source by a corner, and the native keys by its centre. */
#include "formats/mcx/parts.h"
#include "scene/sources/list.h"
#include "scene/table_set.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    PENCIL,
    ISOTROPIC,
    CONE,
    ARCSINE,
    ZGAUSSIAN,
    HYPERBOLOID,
    LINE,
    SLIT,
    GAUSSIAN,
    DISK,
    RING,
    PLANAR,
    PATTERN,
    FOURIER,
    FOURIERX,
    FOURIERX2D,
    PENCILARRAY,
    PATTERN3D
} Type;

static const char *const TYPES[] = {"pencil",      "isotropic",   "cone",      "arcsine",  "zgaussian",
                                    "hyperboloid", "line",        "slit",      "gaussian", "disk",
                                    "ring",        "planar",      "pattern",   "fourier",  "fourierx",
                                    "fourierx2d",  "pencilarray", "pattern3d", NULL};

typedef struct {
    const Mcx *mcx;
    const Node *json;
    Type type;
    double position[4], direction[4], first[4], second[4]; /* Pos, Dir, Param1 and Param2 */
    McxArray patterns;
    size_t pattern_count, pattern; /* the patterns' values are interleaved */
    Node *keys;
    size_t line;
} Light;

static void put_text(const Light *light, const char *key, const char *text) {
    draft_text(light->mcx->draft, light->keys, key, text, light->line);
}

static void put_real(const Light *light, const char *key, double number) {
    draft_real(light->mcx->draft, light->keys, key, number, light->line);
}

static void put_length(const Light *light, const char *key, double voxels) {
    mcx_add_length(light->mcx, light->keys, key, voxels, light->line);
}

static double degrees(double radians) { return radians * 180 / M_PI; }
static double fraction(double number) { return number - floor(number); }
static double length_of(const double *v) { return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

static void put_spread(const Light *light, Spread spread, double radians) {
    put_text(light, "spread", SPREAD_NAMES[spread]);
    if (spread == SPREAD_GAUSSIAN || spread == SPREAD_ZGAUSSIAN)
        put_real(light, "divergence", degrees(radians));
    else
        put_real(light, "half_angle", fmin(degrees(radians), 180));
}

static bool is_broadened(const Light *light) {
    return !light->mcx->is_mmc && (light->second[0] > 0 || light->second[1] > 0);
}

static void put_focus(const Light *light) {
    const double focus = light->direction[3];
    if (!isfinite(focus))
        put_text(light, "spread", SPREAD_NAMES[isnan(focus) ? SPREAD_ISOTROPIC : SPREAD_LAMBERTIAN]);
    else if (light->type == SLIT)
        put_text(light, "spread", SPREAD_NAMES[is_broadened(light) ? SPREAD_GAUSSIAN : SPREAD_COLLIMATED]);
    if (isfinite(focus) && focus != 0) put_length(light, "focus", focus);
}

/* Param2 moves the focus of a pattern3d by half its own length. */
static void shift_focus(Light *light) {
    double *direction = light->direction;
    const double focus = direction[3], length = length_of(direction);
    if (!isfinite(focus) || focus == 0 || length == 0) return;
    for (size_t i = 0; i < 3; i++) direction[i] = direction[i] / length + light->second[i] / 2 / focus;
    direction[3] *= length_of(direction);
}

static const SourceKind *put_point(const Light *light) {
    if (light->type == PENCIL) return &PENCIL_SOURCE;
    if (light->type == ISOTROPIC) return &ISOTROPIC_SOURCE;
    if (light->type == CONE)
        put_spread(light, light->first[1] > 0 ? SPREAD_EVEN_ANGLE : SPREAD_CONE, light->first[0]);
    if (light->type == ARCSINE) put_spread(light, SPREAD_EVEN_ANGLE, M_PI);
    if (light->type == ZGAUSSIAN) put_spread(light, SPREAD_ZGAUSSIAN, light->first[0]);
    return &CONE_SOURCE;
}

static const SourceKind *put_line(const Light *light) {
    double end[3];
    for (size_t i = 0; i < 3; i++) end[i] = light->position[i] + light->first[i];
    mcx_add_vector(light->mcx, light->keys, "end", end, light->line);
    if (light->type == LINE) {
        put_spread(light, SPREAD_FAN, light->second[0] > 0 ? light->second[0] : M_PI);
        return &LINE_SOURCE;
    }
    put_focus(light);
    if (is_broadened(light) && !isnan(light->direction[3])) {
        put_real(light, "divergence", degrees(fabs(light->second[0])));
        put_real(light, "divergence_along", degrees(fabs(light->second[1])));
        put_text(light, "spreads_along_line", "true");
    }
    return &LINE_SOURCE;
}

static const SourceKind *put_gaussian(const Light *light) {
    double waist = fabs(light->first[0]);
    if (waist == 0) {
        if (light->type == HYPERBOLOID || isfinite(light->direction[3])) return &PENCIL_SOURCE;
        put_length(light, "radius", 0);
        put_focus(light);
        return &DISK_SOURCE;
    }
    if (light->type == HYPERBOLOID) {
        put_length(light, "focus", light->first[1]);
        put_length(light, "rayleigh_range", light->first[2]);
    } else {
        /* With a wavelength, the waist is that at the focus, and the beam starts as wide as diffraction says.
         */
        const double focus = light->direction[3], wavelength = light->first[1];
        const double ranges = focus * wavelength / (M_PI * waist * waist);
        if (isfinite(ranges)) waist *= sqrt(1 + ranges * ranges);
        put_focus(light);
    }
    /* MMC's irradiance falls to 1/e at its waist, not to 1/e². */
    put_length(light, "waist", light->mcx->is_mmc ? M_SQRT2 * waist : waist);
    return &GAUSSIAN_SOURCE;
}

/* In a tilted beam, MCX's azimuth 0 points the way that the direction moves as its tilt from +z grows. */
static void put_x_axis(const Light *light) {
    const double *direction = light->direction, tilt = hypot(direction[0], direction[1]);
    if (tilt == 0) return;
    const double axis[3] = {direction[0] / tilt * direction[2], direction[1] / tilt * direction[2], -tilt};
    mcx_add_vector(&(Mcx){light->mcx->draft, .unit = 1}, light->keys, "x_axis", axis, light->line);
}

static const SourceKind *put_disk(const Light *light) {
    const double *first = light->first, outer = first[0], inner = first[1];
    put_length(light, "radius", outer >= inner ? outer : sqrt(2 * inner * inner - outer * outer));
    put_length(light, "inner_radius", inner);
    if (light->type == RING && (first[2] > 0 || first[3] > 0)) {
        const double from = degrees(fmin(first[2], first[3]));
        put_real(light, "azimuth_from", from);
        put_real(light, "azimuth_to", fmin(degrees(fmax(first[2], first[3])), fmin(from, 0) + 360));
        put_x_axis(light);
    }
    put_focus(light);
    return &DISK_SOURCE;
}

static void put_fringes(const Light *light) {
    Light fringes = *light;
    fringes.keys = draft_add(light->mcx->draft, light->keys, "fringes", NODE_MAP, light->line);
    const double *second = light->second;
    const double packed[] = {floor(light->first[3]), floor(second[3]), light->first[3], fraction(second[3])};
    const double *wave = light->type == FOURIER ? packed : second;
    const bool is_crossed = light->type == FOURIERX2D; /* a product of sines, not cosines */
    put_real(&fringes, "cycles_1", wave[0]);
    put_real(&fringes, is_crossed ? "crossed_cycles" : "cycles_2", wave[1]);
    const bool is_inverted = !is_crossed && wave[3] > 1;
    put_real(&fringes, "phase", 360 * fraction(wave[2]) - 90 * is_crossed - 180 * is_inverted);
    put_real(&fringes, is_crossed ? "crossed_phase" : "depth",
             is_crossed ? 360 * fraction(wave[3]) - 90 : fabs(1 - wave[3]));
}

/* Columns, rows and slices; returns their product. */
static size_t pattern_shape(const Light *light, size_t shape[3]) {
    const double flat[] = {light->first[3], light->second[3], 1};
    const double *given = light->type == PATTERN3D ? light->first : flat;
    for (size_t i = 0; i < 3; i++) {
        const bool is_valid = given[i] >= 1 && given[i] <= MAX_TABLE_NUMBERS && given[i] == floor(given[i]);
        if (!is_valid)
            mcx_refuse(light->mcx->draft, light->json,
                       "Param1 and Param2 must give the pattern's size in whole numbers");
        shape[i] = is_valid ? (size_t)given[i] : 1;
    }
    if ((double)shape[0] * (double)shape[1] * (double)shape[2] <= MAX_TABLE_NUMBERS)
        return shape[0] * shape[1] * shape[2];
    mcx_refuse(light->mcx->draft, light->json, "a pattern may have at most %d numbers", MAX_TABLE_NUMBERS);
    return 1;
}

/* MCX takes the numbers of a JData array as they come, while to MMC its first index is the fastest. */
static size_t pattern_item(const Light *light, size_t index) {
    const McxArray *array = &light->patterns;
    if (!light->mcx->is_mmc || !array->rank) return index;
    size_t item = 0;
    for (size_t axis = 0; axis < array->rank; index /= array->size[axis++])
        item = item * array->size[axis] + index % array->size[axis];
    return item;
}

static void put_pattern(const Light *light) {
    Draft *draft = light->mcx->draft;
    size_t shape[3];
    const size_t cells = pattern_shape(light, shape);
    if (cells * light->pattern_count != light->patterns.count)
        mcx_refuse(draft, light->json, "Pattern has %zu numbers, but Param1, Param2 and SrcNum need %zu",
                   light->patterns.count, cells * light->pattern_count);
    if (light->type == PATTERN3D) put_real(light, "slices", (double)shape[2]);
    if (draft->has_failed) return;
    double *values = malloc(cells * sizeof *values);
    for (size_t cell = 0; values && cell < cells; cell++)
        values[cell] = mcx_array_item(&light->patterns,
                                      pattern_item(light, cell * light->pattern_count + light->pattern));
    draft_table(draft, light->keys, "pattern", values, shape[1] * shape[2], shape[0], light->line);
}

static const SourceKind *put_edges(Light *light) {
    static const char *const KEYS[] = {"edge_1", "edge_2", "edge_3"};
    const double *first = light->first, *direction = light->direction;
    const Type type = light->type;
    double edges[3][3] = {{0}};
    for (size_t i = 0; i < 3; i++) {
        const size_t j = (i + 1) % 3, k = (i + 2) % 3;
        edges[type == PATTERN3D ? i : 0][i] = first[i];
        if (type == FOURIERX || type == FOURIERX2D)
            edges[1][i] = (direction[j] * first[k] - direction[k] * first[j]) * first[3] /
                          (length_of(first) * length_of(direction));
        else if (type != PATTERN3D)
            edges[1][i] = light->second[i];
        light->position[i] += (edges[0][i] + edges[1][i] + edges[2][i]) / 2;
    }
    for (size_t i = 0; i < (type == PATTERN3D ? 3 : 2); i++)
        mcx_add_vector(light->mcx, light->keys, KEYS[i], edges[i], light->line);
    if (type == PATTERN3D && !json_find(light->json, "AngleInverseCDF")) shift_focus(light);
    put_focus(light);
    if (type >= FOURIER && type <= FOURIERX2D) put_fringes(light);
    if (type == PATTERN || type == PATTERN3D) put_pattern(light);
    if (type != PENCILARRAY) return type == PATTERN3D ? &BOX_SOURCE : &RECTANGLE_SOURCE;
    put_real(light, "columns", first[3]);
    put_real(light, "rows", light->second[3]);
    return &ARRAY_SOURCE;
}

static bool has_rows(const Node *list) {
    return list && list->kind == NODE_LIST && list->first->kind == NODE_LIST;
}

/* One list, or one for each of several sources. */
static const Node *row_of(Draft *draft, const Node *list, size_t index, size_t count) {
    if (list && (has_rows(list) ? list->count : 1) != count) {
        mcx_refuse(draft, list, "expected one list of numbers for each of the %zu in Pos", count);
        return NULL;
    }
    if (!has_rows(list)) return list;
    const Node *row = list->first;
    while (index--) row = row->next;
    return row;
}

static void read_light(Light *light, size_t index, size_t count) {
    Draft *draft = light->mcx->draft;
    const Node *json = light->json;
    json_reals(draft, row_of(draft, json_need(draft, json, "Pos"), index, count), 3, 4, light->position);
    json_direction(draft, row_of(draft, json_need(draft, json, "Dir"), index, count), light->direction);
    json_reals(draft, row_of(draft, json_find(json, "Param1"), index, count), 1, 4, light->first);
    json_reals(draft, row_of(draft, json_find(json, "Param2"), index, count), 1, 4, light->second);
    if (light->direction[3] == INFINITY) light->direction[3] = 0;
    if (index == 0) light->position[3] = json_real(draft, json_find(json, "Weight"), light->position[3]);
    for (size_t i = 0; i < 3; i++) light->position[i] -= light->mcx->corner;
}

/* MCX's Mie amplitudes are the conjugates of ours, and so its V has the other sign. Its Q = 1 is azimuth 0.
 */
static void put_stokes(const Light *light, const SourceKind *native) {
    Draft *draft = light->mcx->draft;
    const Node *given = json_find(light->json, "IQUV");
    const size_t line = given ? line_of(given) : light->line;
    double stokes[STOKES_PARAMETERS] = {1, 0, 0, 0};
    json_reals(draft, given, STOKES_PARAMETERS, STOKES_PARAMETERS, stokes);
    stokes[3] = 0 - stokes[3];
    Node *list = draft_add(draft, light->keys, "stokes", NODE_LIST, line);
    for (size_t i = 0; i < STOKES_PARAMETERS; i++) draft_real(draft, list, NULL, stokes[i], line);
    if (!native->lacks_direction && !native->has_end && !node_find(light->keys, "x_axis")) put_x_axis(light);
}

/* The table takes the place of the source's own directions. Dir's fourth number is then no focus: above 0, it
 * keeps to the table's angles, and outside 0 to 1.5 it has MCX turn each ray a second time. */
static const SourceKind *put_angles(const Light *light, const Node *list, const SourceKind *native) {
    static const char *const REPLACED[] = {"spread",           "half_angle",         "divergence",
                                           "divergence_along", "spreads_along_line", "focus"};
    Draft *draft = light->mcx->draft;
    const Type type = light->type;
    const double mode = light->direction[3];
    const bool diverges = (type > PENCIL && type <= LINE) || (type == SLIT && is_broadened(light));
    if (type == HYPERBOLOID)
        mcx_refuse(draft, list, "the directions of a hyperboloid make its shape; use a gaussian source");
    if (diverges && !(mode >= 0 && mode < 1.5))
        mcx_refuse(draft, list,
                   "a source has one spread, and this would add to that of its Type; make Dir's fourth "
                   "number 0 or 1 to replace that");
    for (size_t i = 0; light->keys && i < sizeof REPLACED / sizeof *REPLACED; i++)
        if (node_find(light->keys, REPLACED[i])) node_remove((Node *)node_find(light->keys, REPLACED[i]));
    mcx_put_angles(draft, light->keys, list, !(mode > 0));
    return native == &PENCIL_SOURCE || native == &ISOTROPIC_SOURCE ? &CONE_SOURCE : native;
}

static void put_light(Light *light) {
    const Mcx *mcx = light->mcx;
    const Type type = light->type;
    const SourceKind *native = type <= ZGAUSSIAN              ? put_point(light)
                               : type == LINE || type == SLIT ? put_line(light)
                               : type <= GAUSSIAN             ? put_gaussian(light)
                               : type <= RING                 ? put_disk(light)
                                                              : put_edges(light);
    const Node *angles = json_find(light->json, "AngleInverseCDF");
    if (angles) native = put_angles(light, angles, native);
    put_text(light, "type", native->name);
    mcx_add_vector(mcx, light->keys, "position", light->position, light->line);
    if (!native->lacks_direction)
        mcx_add_vector(&(Mcx){mcx->draft, .unit = 1}, light->keys, "direction", light->direction,
                       light->line);
    put_text(light, "entry", ENTRY_NAMES[mcx->entry]);
    if (mcx->is_polarised) put_stokes(light, native);
    if (mcx->is_mmc) return;
    put_text(light, "starts_in_voxel", "true");
    put_text(light, "vacuum_flight", "true");
}

static void read_patterns(Light *light) {
    Draft *draft = light->mcx->draft;
    const Node *pattern = json_need(draft, light->json, "Pattern");
    McxArray *array = &light->patterns;
    light->pattern_count = (size_t)json_whole(draft, json_find(light->json, "SrcNum"), 1, MAX_SOURCES, 1);
    if (json_find(pattern, "_ArraySize_")) {
        if (mcx_array_decode(draft, pattern, MAX_SCENE_NUMBERS, array) && light->type == PATTERN &&
            array->rank == 3 && array->size[2] > 1)
            light->pattern_count = array->size[0];
        return;
    }
    json_check_keys(draft, pattern, "Nx Ny Nz Data");
    const Node *data = json_need(draft, pattern, "Data");
    if (draft->has_failed || !data) return;
    if (data->kind == NODE_LIST) {
        array->count = data->count;
        mcx_array_list(draft, data, array);
        return;
    }
    Light first = *light;
    size_t shape[3];
    read_light(&first, 0, has_rows(json_find(light->json, "Pos")) ? json_find(light->json, "Pos")->count : 1);
    *array = (McxArray){ITEM_FLOAT, .count = pattern_shape(&first, shape) * light->pattern_count};
    if (array->count > MAX_SCENE_NUMBERS)
        mcx_refuse(draft, data, "at most %d numbers fit here", MAX_SCENE_NUMBERS);
    mcx_array_load(draft, data, array);
}

/* Returns the map of their names. */
static Node *add_several(const Mcx *mcx, bool are_patterns, bool are_apart, size_t line) {
    Draft *draft = mcx->draft;
    if (are_patterns || are_apart) draft_text(draft, draft->root, "separate_sources", "true", line);
    if (!mcx->is_mmc)
        draft_text(draft, draft->root, are_patterns ? "mc2_patterns" : "relaunch", "true", line);
    return draft_add(draft, draft->root, "sources", NODE_MAP, line);
}

/* That of a single source scales only the sums that are not normalised. MCX ignores it with several patterns.
 */
static void put_weight(const Light *light, bool is_single) {
    const double weight = light->position[3];
    if (is_single ? weight > 0 && !light->mcx->is_mmc : weight != 0) put_real(light, "weight", weight);
}

void mcx_add_sources(const Mcx *mcx, const Node *source) {
    Draft *draft = mcx->draft;
    json_check_keys(
        draft, source,
        "Type Pos Dir Param1 Param2 Weight Pattern SrcNum ID IQUV WaveLength Frequency AngleInverseCDF");
    if (mcx->is_mmc)
        json_lack(draft, source, "Frequency", "MMC's modulated sources; use a tally with `modulation`");
    const Node *wavelength = mcx->is_polarised ? json_need(draft, source, "WaveLength") : NULL;
    if (wavelength)
        draft_real(draft, draft->root, "wavelength", json_real(draft, wavelength, 0), line_of(wavelength));
    Light common = {mcx, source, (Type)json_word(draft, json_find(source, "Type"), TYPES), .pattern_count = 1,
                    .line = line_of(source)};
    if (common.type == PATTERN || common.type == PATTERN3D)
        read_patterns(&common);
    else if (json_find(source, "Pattern"))
        json_ignore(draft, json_find(source, "Pattern"), NULL);
    const Node *position = json_find(source, "Pos");
    const size_t places = has_rows(position) ? position->count : 1, count = places * common.pattern_count;
    if (places > 1 && common.pattern_count > 1)
        mcx_refuse(draft, source, "several patterns need a single Pos");
    const double chosen = json_whole(draft, json_find(source, "ID"), -1, (double)places, 0);
    const bool is_single = count == 1 || (places > 1 && chosen > 0);
    Node *named = is_single ? NULL : add_several(mcx, places == 1, chosen < 0, common.line);
    for (size_t i = 0; i < count && !draft->has_failed; i++) {
        if (is_single && chosen > 0 && (double)(i + 1) != chosen) continue;
        Light light = common;
        light.pattern = i / places;
        light.keys = draft_add(draft, is_single ? draft->root : named,
                               is_single ? "source" : mcx_name("s", i + 1, count).text, NODE_MAP, light.line);
        read_light(&light, i % places, places);
        put_light(&light);
        if (is_single || places > 1) put_weight(&light, is_single);
    }
    free(common.patterns.items);
}
