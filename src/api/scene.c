/* The public functions that make and edit a scene. */
#include "api/scene.h"

#include "api/same_options.h"
#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stands in messages for an input that is no file. */
static const char UNNAMED[] = "scene";
/* These edit the input, and are not kept as options. */
static const char *const EDITS[] = {"input=", "text=", "set=", "photons=", "seed=", "importance=", NULL};

TurbidScene *turbid_scene_create(TurbidError *error) {
    TurbidScene *scene = calloc(1, sizeof *scene);
    if (!scene) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    scene->input = input_create(UNNAMED, error);
    if (scene->input) return scene;
    free(scene);
    return NULL;
}

static void free_options(char **options) {
    for (char **option = options; option && *option; option++) free(*option);
    free((void *)options);
}

void turbid_scene_free(TurbidScene *scene) {
    if (!scene) return;
    background_wait(&scene->background);
    runs_clear(&scene->runs);
    input_free(scene->input);
    free(scene->path);
    free_options(scene->options);
    free(scene);
}

bool scene_check_idle(const TurbidScene *scene, TurbidError *error) {
    return !scene->is_in_use || refuse(error, "the scene is in use until its run or check returns");
}

/* A new input or an edit of the one that is there. */
typedef struct {
    const char *path, *text; /* at most one is set */
    Settings settings;
} Edit;

static Input *edited_input(const Input *old, Edit edit, TurbidError *error) {
    if (edit.path) return input_open(edit.path, edit.settings, error);
    Input *input = edit.text ? input_parse(UNNAMED, edit.text, error) : input_copy(old, error);
    for (size_t i = 0; input && i < input_run_count(input); i++) {
        if (document_apply(input_document(input, i), edit.settings, error)) continue;
        input_free(input);
        return NULL;
    }
    return input;
}

static bool apply_edit(TurbidScene *scene, Edit edit, TurbidError *error) {
    char *path = edit.path ? strdup(edit.path) : NULL;
    if (edit.path && !path) return fail(error, "out of memory");
    Input *input = edited_input(scene->input, edit, error);
    if (!input) {
        free(path);
        return false;
    }
    runs_clear(&scene->runs);
    input_free(scene->input);
    scene->input = input;
    if (edit.path || edit.text) {
        free(scene->path);
        scene->path = path;
    }
    return true;
}

static TurbidScene *create_valid(Edit edit, TurbidError *error) {
    TurbidScene *scene = turbid_scene_create(error);
    if (scene && apply_edit(scene, edit, error) &&
        runs_read(scene->input, input_kind(scene->input), &scene->runs, error))
        return scene;
    turbid_scene_free(scene);
    return NULL;
}

TurbidScene *turbid_scene_load(const char *path, const char *const *settings, TurbidError *error) {
    return create_valid((Edit){.path = path, .settings = {settings, options_count(settings)}}, error);
}

TurbidScene *turbid_scene_parse(const char *yaml, const char *const *settings, TurbidError *error) {
    return create_valid((Edit){.text = yaml, .settings = {settings, options_count(settings)}}, error);
}

/* The options that stand for the key of their name. They follow every `set`. */
static const struct {
    const char *name;
    uint64_t least, most;
} COUNT_KEYS[] = {{"photons", 1, MAX_PHOTONS}, {"seed", 0, UINT64_MAX}};
enum { COUNT_KEY_COUNT = sizeof COUNT_KEYS / sizeof *COUNT_KEYS, SETTING_SIZE = 48 };

/* `setting` gets one for the list of all the names given, or stays NULL. The caller frees it. */
static bool list_goals(Options options, char **setting, TurbidError *error) {
    for (; options && *options; options++) {
        const char *name = option_if_named(*options, "importance");
        if (!name) continue;
        if (!*name) return refuse(error, OPTION("importance") " needs a name");
        if (strchr(name, '\'')) return refuse(error, OPTION("importance") " %s is no name", name);
        char *old = *setting;
        const int length = old ? asprintf(setting, "%.*s, '%s']", (int)strlen(old) - 1, old, name)
                               : asprintf(setting, "importance=['%s']", name);
        free(old);
        if (length >= 0) continue;
        *setting = NULL;
        return fail(error, "out of memory");
    }
    return true;
}

/* `settings` has room for one for each option. */
static bool edit_with(TurbidScene *scene, Options options, const char **settings, TurbidError *error) {
    Edit edit = {
        options_find(options, "input"), options_find(options, "text"), {settings, options_count(settings)}};
    if (edit.path && edit.text)
        return refuse(error, "give either " OPTION("input") " or " OPTION("text") ", not both");
    char counts[COUNT_KEY_COUNT][SETTING_SIZE];
    for (size_t i = 0; i < COUNT_KEY_COUNT; i++) {
        const char *name = COUNT_KEYS[i].name;
        if (!options_find(options, name)) continue;
        uint64_t count = 0;
        TRY(options_read_count(options, name, COUNT_KEYS[i].least, COUNT_KEYS[i].most, &count, error));
        snprintf(counts[i], SETTING_SIZE, "%s=%" PRIu64, name, count);
        settings[edit.settings.count++] = counts[i];
    }
    return !(edit.path || edit.text || edit.settings.count) || apply_edit(scene, edit, error);
}

/* Only rank 0 holds the input, so that the machines need not share its files. */
static bool edit_input(TurbidScene *scene, Options options, TurbidError *error) {
    if (scene->comm && comm_rank(scene->comm) != 0) return true;
    const char **settings = options_find_all(options, "set", error);
    char *goals = NULL;
    bool ok = settings && list_goals(options, &goals, error);
    if (ok) settings[options_count(settings)] = goals;
    ok = ok && edit_with(scene, options, settings, error);
    free(goals);
    free((void *)settings);
    return ok;
}

static bool check_names(Options options, TurbidError *error) {
    for (; options && *options; options++) {
        const char *option = *options;
        if (*option == '!' && option_is_in(option + 1, REQUEST_OPTIONS)) continue;
        TRY(option_check(option, option_is_in(option, EDITS) ? EDITS : REQUEST_OPTIONS, error));
    }
    return true;
}

/* The last of `options` that gives the name a value or its default; else `old`. NULL stands for the default.
 */
static const char *latest_option(Options options, const char *name, const char *old) {
    for (; options && *options; options++) {
        if (option_if_named(*options, name)) old = *options;
        if (**options == '!' && option_if_named(*options + 1, name)) old = NULL;
    }
    return old;
}

/* `merged` gets a list to be freed, also after a failure. */
static bool merge_options(Options old, Options given, char ***merged, TurbidError *error) {
    char **end = *merged = (char **)calloc(options_count(REQUEST_OPTIONS) + 1, sizeof *end);
    if (!end) return fail(error, "out of memory");
    for (Options name = REQUEST_OPTIONS; *name; name++) {
        const char *option = latest_option(given, *name, latest_option(old, *name, NULL));
        if (!option) continue;
        *end = strdup(option);
        if (!*end++) return fail(error, "out of memory");
    }
    return true;
}

static bool set_options(TurbidScene *scene, Options options, char ***merged, TurbidError *error) {
    const double start = clock_seconds();
    Request request;
    TRY(check_names(options, error));
    TRY(merge_options((Options)scene->options, options, merged, error));
    TRY(request_read((Options)*merged, &request, error));
    if (scene->comm) comm_set_timeout(scene->comm, request.rank_timeout);
    TRY(edit_input(scene, options, error));
    if (options_find(options, "max-time")) scene->deadline = start + request.max_time;
    if (!(request.max_time > 0)) scene->deadline = 0;
    char **old = scene->options;
    scene->options = *merged;
    *merged = old;
    return true;
}

bool turbid_scene_set(TurbidScene *scene, const char *const *options, TurbidError *error) {
    TRY(scene_check_idle(scene, error));
    char **unused = NULL;
    /* A fault in a rank's own options replaces the error that they differ. */
    const bool is_same = !scene->comm || check_same_options(scene->comm, options, EDITS, error);
    const bool ok = set_options(scene, options, &unused, error) && is_same;
    free_options(unused);
    return scene->comm ? comm_agree(scene->comm, ok, error) : ok;
}

void turbid_scene_listen(TurbidScene *scene, const TurbidListener *listener) {
    scene->listener = listener ? *listener : (TurbidListener){0};
}

void turbid_scene_share(TurbidScene *scene, TurbidCommunicator *communicator) {
    scene->comm = (Communicator *)communicator;
}

size_t turbid_scene_runs(const TurbidScene *scene) { return input_run_count(scene->input); }

void turbid_stop(TurbidScene *scene) { scene->must_stop = true; }
void turbid_save_progress(TurbidScene *scene) { scene->saves_asked++; }
bool turbid_has_threads(const TurbidScene *scene) { return background_is_running(&scene->background); }
bool turbid_has_work(const TurbidScene *scene) { return scene->has_work; }
