#include "load/input.h"

#include "config/keys.h"
#include "config/words.h"
#include "formats/mcml/mci.h"
#include "formats/mcx/benchmarks.h"
#include "formats/mcx/command.h"
#include "formats/mcx/json.h"
#include "formats/mcx/mcx.h"
#include "formats/mmc/mmc.h"
#include "load/files.h"
#include "load/seeds.h"

#include <stdlib.h>
#include <string.h>

/* The volume that a foreign reader gave. Copies of an input share it. */
typedef struct {
    uint32_t owners; /* changed atomically */
    Image image;
} SharedImage;

struct Input {
    Translation translation; /* without its image */
    SharedImage *image;
    Twins *volumes;   /* of the last reading; or NULL */
    InputFiles files; /* that any reading has opened, since its volume may be in use */
};

static bool read_yaml(Draft *draft, const char *text, size_t size) {
    Document *document = translation_add_run(draft->out, NULL, draft->error);
    TRY(document && document_parse(draft->name, text, size, is_scene_atlas, document, draft->error));
    const Node *root = document->root;
    if (root->kind == NODE_EMPTY) return refuse_node(draft->error, root, "the scene is empty");
    return expect_kind(root, NODE_MAP, "a scene, with lines such as 'units: cm'", draft->error);
}

/* The long lists of MCX and MMC, or the like in a native scene. */
static bool is_json_atlas(const Node *node) {
    static const char *const LISTS[] = {"Media", "MeshNode", "MeshElem", NULL};
    return (node->depth == 2 && word_index(LISTS, node->key) >= 0) || is_scene_atlas(node);
}

static bool read_json(Draft *draft, const char *text, size_t size) {
    Tree json = {.is_atlas = is_json_atlas};
    Node *root = tree_add(&json, NULL, NULL, (Origin){.name = draft->name, .line = 1}, draft->error);
    const bool ok = root && json_read(&json, root, text, size, draft->error) &&
                    (draft->command       ? mcx_translate_command
                     : is_mmc_input(root) ? mmc_translate
                                          : mcx_translate)(draft, &json, root);
    tree_free(&json);
    return ok;
}

static bool read_inp(Draft *draft, const char *text, size_t size) {
    return (is_mcx_inp(text, size) ? mcx_read_inp : mmc_read_inp)(draft, text, size);
}

typedef bool (*FormatReader)(Draft *draft, const char *text, size_t size);

/* Any other ending means YAML. */
static const struct {
    const char *ending;
    FormatReader read;
} FOREIGN_FORMATS[] = {{".mci", mcml_read}, {".json", read_json}, {".inp", read_inp}};

static FormatReader format_of(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof FOREIGN_FORMATS / sizeof *FOREIGN_FORMATS; i++)
        if (strcasecmp(ending, FOREIGN_FORMATS[i].ending) == 0) return FOREIGN_FORMATS[i].read;
    return read_yaml;
}

static Input *allocate_input(TurbidError *error) {
    Input *input = calloc(1, sizeof *input);
    if (!input) error_set(error, TURBID_FAILED, "out of memory");
    return input;
}

static Input *keep_if(bool ok, Input *input) {
    if (!ok) input_free(input);
    return ok ? input : NULL;
}

static bool translate(FormatReader read, Draft *draft, const char *text, size_t size) {
    if (size > MAX_INPUT_BYTES)
        return refuse(draft->error, "%s: a scene may have at most %d MiB", draft->name, MAX_INPUT_MIB);
    TRY(read(draft, text, size));
    for (size_t i = 0; i < draft->out->run_count; i++)
        TRY(document_apply(&draft->out->runs[i].document, draft->settings, draft->error));
    return true;
}

static bool take_image(Input *input, TurbidError *error) {
    input->image = malloc(sizeof *input->image);
    if (!input->image) return fail(error, "out of memory");
    *input->image = (SharedImage){.owners = 1, .image = input->translation.image};
    input->translation.image = (Image){0};
    return true;
}

/* `draft` has its name, settings and error. */
static Input *input_of_text(FormatReader read, Draft draft, const char *text, size_t size) {
    Input *input = allocate_input(draft.error);
    if (!input) return NULL;
    draft.out = &input->translation;
    draft.tree.is_atlas = is_scene_atlas;
    const bool ok = translate(read, &draft, text, size) && take_image(input, draft.error);
    tree_free(&draft.tree);
    return keep_if(ok, input);
}

Input *input_create(const char *name, TurbidError *error) { return input_parse(name, "{}", error); }

Input *input_parse(const char *name, const char *yaml, TurbidError *error) {
    return input_of_text(read_yaml, (Draft){name, .error = error}, yaml, strlen(yaml));
}

Input *input_open(const char *path, Settings settings, TurbidError *error) {
    size_t size;
    char *text = input_file_read(path, &size, error);
    Input *input =
        text ? input_of_text(format_of(path), (Draft){path, settings, .error = error}, text, size) : NULL;
    free(text);
    return input;
}

Input *input_open_mcx(McxCommand *command, TurbidError *error) {
    const char *given = mcx_flag(&command->flags, "--input");
    Draft draft = {given, .error = error, .command = command};
    const char *benchmark = mcx_flag(&command->flags, "--bench");
    Text json = {0};
    if (benchmark && !mcx_benchmark(benchmark, &json, error)) return NULL;
    if (benchmark) given = json.chars;
    if (given && *given == '{') {
        draft.name = benchmark ? "--bench" : "--input";
        return input_of_text(read_json, draft, given, strlen(given));
    }
    const bool is_piped = !given || strcmp(given, "-") == 0;
    const bool is_json = given && (is_piped || strcasestr(given, ".json"));
    if (is_piped) draft.name = "stdin";
    size_t size;
    char *text =
        is_piped ? input_stream_read(stdin, draft.name, &size, error) : input_file_read(given, &size, error);
    Input *input = text ? input_of_text(is_json ? read_json : mcx_read_inp, draft, text, size) : NULL;
    free(text);
    return input;
}

Input *input_copy(const Input *input, TurbidError *error) {
    Input *copy = allocate_input(error);
    if (!copy) return NULL;
    copy->image = input->image;
    __atomic_add_fetch(&copy->image->owners, 1, __ATOMIC_RELAXED);
    copy->volumes = twins_share(input->volumes);
    const bool ok = translation_copy(&input->translation, &copy->translation, error) &&
                    input_files_add_all(&copy->files, &input->files, error);
    return keep_if(ok, copy);
}

void input_free(Input *input) {
    if (!input) return;
    translation_free(&input->translation);
    if (input->image && !__atomic_sub_fetch(&input->image->owners, 1, __ATOMIC_ACQ_REL)) {
        image_free(&input->image->image);
        free(input->image);
    }
    twins_release(input->volumes);
    input_files_free(&input->files);
    free(input);
}

size_t input_run_count(const Input *input) { return input->translation.run_count; }

Document *input_document(Input *input, size_t run) { return &input->translation.runs[run].document; }

bool input_is_grating(const Input *input) {
    const Node *root = input->translation.runs->document.root;
    return node_find(root, "grating") && !node_find(root, "geometry");
}

static bool read_scene(Input *input, const Document *document, Scene *scene, TurbidError *error) {
    SceneSource source;
    TRY(source_with_files(&input->files, &source, error));
    source.image = &input->image->image;
    source.earlier = input->volumes;
    Twins *volumes = twins_share(source.twins);
    const bool ok = scene_read_document(&source, document, scene, error);
    twins_release(ok ? input->volumes : volumes);
    if (ok) input->volumes = volumes;
    const char *csv = ok && scene->sweep ? sweep_csv(scene->sweep) : NULL;
    return ok && (!csv || input_files_add(&input->files, csv, error));
}

static bool read_run(Input *input, const DraftRun *draft, InputRun *run, TurbidError *error) {
    const Translation *translation = &input->translation;
    const Node *root = draft->document.root;
    run->line = root->origin.line;
    run->mco = draft->mco ? strdup(draft->mco) : NULL;
    if (draft->mco && !run->mco) return fail(error, "out of memory");
    TRY(input_files_add_all(&run->files, &translation->files, error));
    TRY(read_scene(input, &draft->document, &run->scene, error));
    return input_files_add_all(&run->files, &input->files, error);
}

static bool read_runs(Input *input, InputRuns *runs, TurbidError *error) {
    const Translation *translation = &input->translation;
    const Document *first = &translation->runs->document;
    if (input_is_grating(input))
        return refuse_node(error, first->root,
                           "this is a grating, not a scene for photons; use 'turbid grating'");
    runs->items = calloc(translation->run_count, sizeof *runs->items);
    if (!runs->items) return fail(error, "out of memory");
    runs->count = translation->run_count;
    runs->unread_line = translation->unread_line;
    runs->draw_seeds = translation->draw_seeds;
    for (size_t i = 0; i < runs->count; i++)
        TRY(read_run(input, &translation->runs[i], &runs->items[i], error));
    const Review *review = &translation->review;
    if (review->check) TRY(review->check(review, &runs->items->scene, &runs->warning, error));
    return seeds_settle(runs, first->root, error);
}

bool input_read(Input *input, InputRuns *runs, TurbidError *error) {
    *runs = (InputRuns){0};
    const bool ok = read_runs(input, runs, error);
    if (!ok) runs_free(runs);
    return ok;
}

void runs_free(InputRuns *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        scene_free(&runs->items[i].scene);
        free(runs->items[i].mco);
        input_files_free(&runs->items[i].files);
    }
    free(runs->items);
    *runs = (InputRuns){0};
}

bool scene_read_text(const char *name, const char *text, Settings settings, Scene *scene,
                     TurbidError *error) {
    *scene = (Scene){0};
    Input *input = input_of_text(read_yaml, (Draft){name, settings, .error = error}, text, strlen(text));
    InputRuns runs;
    const bool ok = input && input_read(input, &runs, error);
    input_free(input);
    if (!ok) return false;
    *scene = runs.items->scene;
    runs.items->scene = (Scene){0};
    runs_free(&runs);
    return true;
}
