/* Reading scenes, and writing them back as YAML. */
#ifndef TURBID_LOAD_INPUT_H
#define TURBID_LOAD_INPUT_H

#include "base/error.h"
#include "scene/scene.h"

/* Overrides of single keys, each "dotted.key=value", applied in order. */
typedef struct {
    const char *const *items;
    size_t count;
} Settings;

typedef struct {
    char **paths;
    size_t count;
} InputFiles;

/* Keeps a copy of the path, unless it has one. */
bool input_files_add(InputFiles *files, const char *path, TurbidError *error);
void input_files_free(InputFiles *files);

typedef struct {
    Scene scene;
    InputFiles files; /* of its volumes and its sweep, which no output may replace */
    char *mco;   /* the name of the .mco that it asks for, or NULL; in a file of several runs each has one */
    size_t line; /* where it starts */
} InputRun;

typedef struct {
    InputRun *items;
    size_t count;
    size_t unread_line;  /* where text follows the last run; 0 if none does */
    bool draw_seeds;     /* the format asks for seeds from the clock, and no setting gives one */
    TurbidError warning; /* about keys that have no effect; its message is empty if there are none */
} InputRuns;

/* Gives one or more valid runs, each with the settings applied. The name's ending tells the format. */
bool runs_read_file(const char *path, Settings settings, InputRuns *runs, TurbidError *error);
void runs_free(InputRuns *runs);

/* For an input of one run. Both give a valid scene, to be released with scene_free. `name` stands for the
 * text in messages. */
bool scene_read_file(const char *path, Settings settings, Scene *scene, TurbidError *error);
bool scene_read_text(const char *name, const char *text, Settings settings, Scene *scene, TurbidError *error);
/* For the text of scene_to_yaml. It opens no file, and leaves a geometry of voxels without its volume and a
 * sweep without its points. */
bool scene_read_stored(const char *name, const char *text, Scene *scene, TurbidError *error);

/* The scene with every default spelt out. Reading it back gives the same scene to the bit, and equal scenes
 * give equal text. The caller frees it; NULL when memory runs out. */
char *scene_to_yaml(const Scene *scene);

/* Reads a whole number exactly: "1000000", "1e6", "2.5E+9". False for anything else, or past 64 bits. */
bool parse_count(const char *text, uint64_t *count);

#endif
