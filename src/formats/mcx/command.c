#include "formats/mcx/command.h"

#include "config/words.h"
#include "formats/mcx/mcx.h"
#include "formats/mcx/overrides.h"
#include "formats/mcx/parts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double MOST_RECORDS = 1e9;

static void read_name(Draft *draft, const Node *node, const char *absent, char name[PATH_MAX]) {
    if (snprintf(name, PATH_MAX, "%s", json_text(draft, node, absent)) >= PATH_MAX && node)
        mcx_refuse(draft, node, "the name is too long");
}

static uint32_t read_columns(Draft *draft, const Node *session) {
    const Node *mask = json_find(session, "SaveDataMask");
    uint32_t columns = mask ? 0 : MCX_DETECTOR | MCX_PATHS;
    for (size_t i = 0; PHOTON_FIELDS[i]; i++)
        if (mcx_has_flag(draft, mask, PHOTON_FIELDS, (char[]){PHOTON_FIELDS[i], '\0'})) columns |= 1U << i;
    if (json_flag(draft, json_find(session, "DoSaveExit"), false)) columns |= MCX_POSITION | MCX_DIRECTION;
    if (json_flag(draft, json_find(session, "DoDCS"), false)) columns |= MCX_MOMENTUM;
    return columns;
}

static bool read_compression(const char *name, McxCompression *compression, TurbidError *error) {
    static const char *const NAMES[] = {"zlib", "gzip", "base64", NULL}, *const NUMBERS[] = {"0", "1", "2",
                                                                                             NULL};
    if (!name) return true;
    const ptrdiff_t index = word_index(word_index(NAMES, name) >= 0 ? NAMES : NUMBERS, name);
    if (index < 0)
        return refuse(error, "--zip: turbid does not write '%.40s'; the choices are zlib, gzip, base64",
                      name);
    *compression = (McxCompression)index;
    return true;
}

static bool read_output(Draft *draft, const Node *session, McxCommand *command) {
    static const char *const FORMATS[] = {"mc2", "nii", "jnii", "bnii", NULL};
    read_name(draft, json_find(session, "ID"), "default", command->session);
    read_name(draft, json_find(session, "RootPath"), "", command->folder);
    McxOutput *output = &command->output;
    *output = mcx_output_defaults(command->session);
    output->folder = command->folder;
    const Node *format = json_find(session, "OutputFormat");
    if (format) output->format = (McxFormat)json_word(draft, format, FORMATS);
    output->saves_volume = json_flag(draft, json_find(session, "DoSaveVolume"), true);
    const Node *paths = json_find(session, "DoPartialPath");
    if (strcmp(json_text(draft, paths, ""), "3") == 0)
        mcx_refuse(draft, paths,
                   "turbid lacks a stop at a count of detected photons; give 1, and a count to launch");
    output->saves_photons = json_flag(draft, paths, true);
    output->saves_seeds = json_flag(draft, json_find(session, "DoSaveSeed"), false);
    output->columns = read_columns(draft, session);
    output->max_photons = (uint64_t)json_whole(draft, json_find(session, "MaxDetPhoton"), 0, UINT32_MAX,
                                               (double)output->max_photons);
    command->shows_progress = mcx_has_flag(draft, json_find(session, "DebugFlag"), "RMPT", "P");
    return !draft->has_failed &&
           read_compression(mcx_flag(&command->flags, "--zip"), &output->compression, draft->error);
}

static bool set_key(Draft *draft, const char *setting) {
    return document_apply(&draft->out->runs->document, (Settings){&setting, 1}, draft->error);
}

static bool ask_for_records(Draft *draft, McxOutput *output) {
    const Node *detectors = node_find(draft->root, "detectors");
    if (!detectors || !detectors->count || !output->max_photons) output->saves_photons = false;
    if (!output->saves_photons) return true;
    output->max_photons = (uint64_t)fmin((double)output->max_photons, MOST_RECORDS);
    Text setting = {0};
    text_list(&setting, "records=%" PRIu64, output->max_photons);
    return set_key(draft, setting.chars);
}

bool mcx_translate_command(Draft *draft, Tree *json, Node *root) {
    McxCommand *command = draft->command;
    const Node *overlays[3];
    TRY(mcx_override(draft, &command->flags, json, root, overlays));
    TRY(read_output(draft, json_find(root, "Session"), command));
    TRY(mcx_translate_painted(draft, json, root, overlays));
    draft->out->review.photon_keys = (Text){0};
    /* Shapes and embedded arrays have only one order. */
    if (draft->out->image.is_raw && json_find(json_find(root, "Domain"), "VolumeFile") &&
        mcx_flag_number(&command->flags, "--array", 0) != 0)
        TRY(set_key(draft, "geometry.order=z_fastest"));
    return ask_for_records(draft, &command->output);
}
