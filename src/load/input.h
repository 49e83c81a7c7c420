/* An input of any format, held in memory as documents that can be changed and then read into valid scenes. */
#ifndef TURBID_LOAD_INPUT_H
#define TURBID_LOAD_INPUT_H

#include "config/document.h"
#include "config/input_file.h"
#include "config/number.h"
#include "formats/mcx/command.h"
#include "scene/scene.h"
#include "scene/text.h"

typedef struct Input Input;

/* Each gives NULL on failure. `name` stands for the input in messages, and the files that it names are
 * relative to that path. Of the keys, only those of a foreign format are checked here. */
Input *input_create(const char *name, TurbidError *error);
Input *input_parse(const char *name, const char *yaml, TurbidError *error);
/* The path's ending tells the format. The settings are applied to each run. */
Input *input_open(const char *path, Settings settings, TurbidError *error);
/* The input that MCX's flags name, as they change it. It fills in the rest of the command. */
Input *input_open_mcx(McxCommand *command, TurbidError *error);
Input *input_copy(const Input *input, TurbidError *error);
/* Accepts NULL. */
void input_free(Input *input);

/* Only MCML's files may have more than one. */
size_t input_run_count(const Input *input);
/* To be changed with the functions of config/document.h. It lives as long as the input. */
Document *input_document(Input *input, size_t run);
/* If so, its document is for grating_input_create. */
bool input_is_grating(const Input *input);

typedef struct {
    Scene scene;
    InputFiles files; /* of its volumes, tables and sweep, which no output may replace */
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

/* Gives a valid scene for each run, with every point of its sweep checked. The scenes may outlive the input.
 * The input keeps the volume, and the next reading shares it unless a key that makes it has changed. */
bool input_read(Input *input, InputRuns *runs, TurbidError *error);
void runs_free(InputRuns *runs);

/* Gives a valid scene from YAML, to be released with scene_free. */
bool scene_read_text(const char *name, const char *text, Settings settings, Scene *scene, TurbidError *error);

#endif
