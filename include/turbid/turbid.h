/* turbid: Monte Carlo transport of light in turbid media. Build with `pkg-config --cflags --libs turbid`.
 *
 * A scene or a result is used by one thread at a time; different ones may be used at once. No pointer may be
 * NULL unless its comment says so. Texts that are passed in are copied.
 *
 * `options` is always NULL, or a list ended by NULL. Its texts are the flags of the turbid command without
 * their dashes: "NAME=VALUE", or "NAME" for a switch, as in {"precision=1%", "force", NULL}. */
#ifndef TURBID_TURBID_H
#define TURBID_TURBID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <turbid/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An input, and the options with which it runs. It may be a sweep, a grating, or a file of several runs. */
typedef struct TurbidScene TurbidScene;
typedef struct TurbidResult TurbidResult;
typedef struct TurbidCommunicator TurbidCommunicator;

/* Such as "1.2.3". */
const char *turbid_version(void);
/* Results of one physics version can be added together. */
uint32_t turbid_physics_version(void);
/* The back ends that can run on this machine, numbered from 0; NULL past the last. */
const char *turbid_backend_name(size_t index);

/* Optional, for a program that uses HDF5 only through turbid: call it first in main. It turns off HDF5's
 * clean-up at exit, which can crash after a failed write or a damaged file, and has malloc reserve less
 * address space. */
void turbid_prepare_process(void);

/* ---- Events: the library prints nothing, and tells a listener instead ---- */

/* Later versions may add kinds, which a listener should ignore. */
typedef enum {
    TURBID_TEXT = 1,     /* `text` is the next piece of what the command prints on its standard output */
    TURBID_NOTE = 2,     /* `text` is one line, without a newline; if indented, it adds to the line before */
    TURBID_WARNING = 3,  /* `text` is one line; during a run it may come from any thread */
    TURBID_START = 4,    /* a run of `total` items begins; `text` names them: "photons" or "points" */
    TURBID_PROGRESS = 5, /* several times a second: `done` of them are finished, `resumed` by earlier runs */
    TURBID_RESULT = 6    /* a run has ended, or stopped early; `result` may be read, but not saved or freed */
} TurbidEventKind;

/* It lasts as long as the call, and so does all that it points to. Later versions may add to its end. */
typedef struct {
    TurbidEventKind kind;
    const char *text;              /* never NULL */
    uint64_t done, resumed, total; /* with a precision, `total` starts as the cap and becomes a forecast */
    TurbidResult *result;
} TurbidEvent;

/* `hear` returns true to go on. During turbid_run, false has the effect of turbid_stop. It must not free the
 * scene that it hears, and its calls to change, run or check that scene are refused. */
typedef struct {
    bool (*hear)(void *context, const TurbidEvent *event);
    void *context;
} TurbidListener;

/* ---- Scenes ---- */

/* A scene from a file, or from YAML or JSON text. `settings` is NULL, or a list ended by NULL of "KEY=VALUE"
 * overrides as `turbid run --set` takes them, such as "photons=1e6". Files that a scene names are relative to
 * `path`, or for text to the working directory. They may be read again after an edit, so give absolute paths
 * if the working directory will change. */
TurbidScene *turbid_scene_load(const char *path, const char *const *settings, TurbidError *error);
TurbidScene *turbid_scene_parse(const char *yaml, const char *const *settings, TurbidError *error);
/* An empty scene, to be filled in by the next two functions. */
TurbidScene *turbid_scene_create(TurbidError *error);
/* Accepts NULL. */
void turbid_scene_free(TurbidScene *scene);

/* Adds to the scene's options: all of them, or on failure none. They are those of `turbid run` and `turbid
 * grating` but for `json` and `quiet`, and these:
 *     input=PATH, text=YAML   the input, as for turbid_scene_load and turbid_scene_parse
 *     problem=KIND            refuse an input of any kind but `transport`, or but `grating`
 *     run=N                   of a file with several runs, take only the Nth, counted from 1
 *     save                    write the command's files under its default names; `output` implies this
 * `input` and `text` replace the whole input, and `set`, `photons`, `seed` and `importance` edit it. It need
 * not be complete or valid until turbid_run or turbid_check. Any other option holds until it is given again,
 * or until "!NAME" restores its default. `max-time` counts from this call for the next run, and from its own
 * start for each later one. */
bool turbid_scene_set(TurbidScene *scene, const char *const *options, TurbidError *error);

/* Numbers in memory, in the machine's byte order. */
typedef struct {
    const void *data;
    const char *type;       /* "uint8", "int8", and so on to "int64", or "float32" or "float64" */
    size_t rank;            /* the count of axes */
    const size_t *shape;    /* the size of each: [x, y, z] for a volume, [row, column] for a table */
    const int64_t *strides; /* the bytes from one element to the next along each; NULL for C order */
} TurbidArray;

/* Gives a copy of the array to a key that could name the file of a volume or a table, such as "geometry.file"
 * or "source.pattern". */
bool turbid_scene_set_array(TurbidScene *scene, const char *key, const TurbidArray *array,
                            TurbidError *error);
/* Puts a copy of array number N wherever the input has the text "<array N>". It stands for a file where the
 * key could name one, also among the values of a sweep, and elsewhere for the nested lists of its numbers. */
bool turbid_scene_fill_arrays(TurbidScene *scene, const TurbidArray *arrays, size_t count,
                              TurbidError *error);
/* Keeps a copy of the listener, for turbid_run and turbid_check. NULL removes it. */
void turbid_scene_listen(TurbidScene *scene, const TurbidListener *listener);
/* How many runs the input has. */
size_t turbid_scene_runs(const TurbidScene *scene);

/* ---- Running ---- */

/* Runs the scene and returns its result, which does not refer to the scene. With 0 `threads` it takes the
 * option `threads`, else OMP_NUM_THREADS, else every core it may use.
 *
 * Without options it writes no file, and without a communicator it makes no MPI call. With `output` or `save`
 * it does all that the command does: it resumes a checkpoint, extends or keeps an output that holds the same
 * run, and refuses to replace any other without `force`. Several runs need one of these options, or `run`;
 * the listener gets each result, and the last is returned.
 *
 * A run that is stopped fails with TURBID_UNFINISHED. A grating whose orders did not converge still gives its
 * result: ask turbid_result_status. */
TurbidResult *turbid_run(const TurbidScene *scene, uint32_t threads, TurbidError *error);
/* Refuses what turbid_run would, but for the state of its outputs. The listener gets the text of `turbid
 * check`: the scene with its defaults spelt out, and the memory that it needs. */
bool turbid_check(const TurbidScene *scene, TurbidError *error);
/* Draws the scene with its sources and detectors, as `turbid plot` does with an input, and with that
 * command's options but for `set` and `run`. `map` is "labels", "mua", "mus", or NULL for the first. */
bool turbid_scene_plot(const TurbidScene *scene, const char *map, const char *const *options,
                       TurbidError *error);

/* Does what `turbid mcx` does with these words, which are MCX's flags and end with NULL: it replaces the
 * scene's input, runs it and writes MCX's files. The listener gets the text that the command prints. */
bool turbid_mcx(TurbidScene *scene, const char *const *words, TurbidError *error);

/* These four may be called at any time, from any thread or a signal handler. */
/* Has the scene's run, or else its next one, save its checkpoint if it has one and end soon. */
void turbid_stop(TurbidScene *scene);
/* Has this rank save its part of the checkpoint now and go on, as when it may soon be killed. The save may
 * be finished by a forked process. */
void turbid_save_progress(TurbidScene *scene);
/* True from when a run begins to compute until it returns with its output written. At other times nothing is
 * lost if the process ends, and a stop may have to wait, as while a volume is read. */
bool turbid_has_work(const TurbidScene *scene);
/* Whether a grating's run has left a thread inside LAPACK, which cannot be interrupted. The next turbid_run
 * and turbid_scene_free wait for it. A process that will not wait must end by _exit. */
bool turbid_has_threads(const TurbidScene *scene);

/* ---- Several processes ---- */

/* A copy of one of the caller's MPI communicators, given as MPI_Comm_c2f(comm). All its ranks call this, and
 * MPI must have been started with at least MPI_THREAD_SERIALIZED. */
TurbidCommunicator *turbid_communicator_copy(int32_t fortran_handle, TurbidError *error);
/* The rank that mpirun or srun gave this process, or 0. It does not start MPI. */
uint32_t turbid_launcher_rank(void);
/* For a program with no MPI calls of its own, once: all the ranks that mpirun or srun started, or else this
 * process alone. For several ranks it starts MPI, and freeing it ends MPI. It refuses the launcher of another
 * MPI, and ranks of different builds. It may widen the binding to cores and ignore SIGPIPE and SIGUSR1, and
 * ends the process if either step hangs. */
TurbidCommunicator *turbid_communicator_join(TurbidError *error);
/* All its ranks call this, after the last use of their scenes. Accepts NULL. */
void turbid_communicator_free(TurbidCommunicator *communicator);
/* True on the one rank that should speak for all: rank 0, or rank 1 once rank 0 is lost. */
bool turbid_communicator_leads(const TurbidCommunicator *communicator);
/* All ranks call this. True if `ok` on each; otherwise each gets the error of the lowest that failed. */
bool turbid_communicator_agree(TurbidCommunicator *communicator, bool ok, TurbidError *error);

/* Spreads the scene's runs over the communicator's ranks; NULL undoes that. Every rank then calls
 * turbid_scene_set, turbid_run and turbid_check together, and each call fails on all or on none. Only rank 0
 * needs the input and its arrays, and only it has events other than warnings and progress, whose `done` is 0
 * elsewhere. The other ranks get a result with no tallies and the summary "{}". */
void turbid_scene_share(TurbidScene *scene, TurbidCommunicator *communicator);

/* ---- Results ---- */

/* The file stays open until the result is freed. */
TurbidResult *turbid_result_open(const char *path, TurbidError *error);
/* Writes what `turbid run` would. An existing file is refused unless `replace` is true, and so is a
 * convolution. */
bool turbid_result_save(TurbidResult *result, const char *path, bool replace, TurbidError *error);
/* Accepts NULL. Strings that came from the result end with it. */
void turbid_result_free(TurbidResult *result);

/* Fails for the result of an unfinished run, and for a grating with a point that missed its tolerance. */
bool turbid_result_status(TurbidResult *result, TurbidError *error);
/* The line of JSON that `turbid info --json` prints. For a sweep or a grating, it is of the run as a whole.
 */
const char *turbid_result_summary(const TurbidResult *result);
/* Gives the listener the summary as the command prints it, with its warnings. With the option `json`, that is
 * one line for the run, or one for each point of a sweep or a grating. */
bool turbid_result_report(TurbidResult *result, const char *const *options, const TurbidListener *listener,
                          TurbidError *error);
/* One entry of the energy balance, such as "absorbed", as a fraction of the launched energy. A sweep has a
 * tally of that name instead. */
bool turbid_result_total(const TurbidResult *result, const char *name, double *mean, double *standard_error,
                         TurbidError *error);

/* Tallies are numbered from 0 in the order of their names; NULL past the last. Those of detectors follow:
 * NAME/power, and NAME/time_of_flight and NAME/modulated if it has them. Last come the totals of a sweep. A
 * grating has orders/reflected, orders/transmitted, and totals/reflected and so on as in its file. */
const char *turbid_tally_name(const TurbidResult *result, size_t index);
/* The summary's estimates, each read as a tally, for a sweep too: balance/PART, balance/tissues,
 * regions/NAME, and a detector's NAME/packets and NAME/paths. They are numbered from 0; NULL past the last.
 */
const char *turbid_estimate_name(const TurbidResult *result, size_t index);
/* The count of bins; 0 if there is no such tally. */
size_t turbid_tally_size(const TurbidResult *result, const char *tally);
/* Such as "1/cm^2"; NULL if there is no such tally. */
const char *turbid_tally_units(const TurbidResult *result, const char *tally);
/* The name of an axis, numbered from 0 with the slowest first, and its count of bins; NULL past the last. The
 * axes of a sweep come first, each named by its first key. */
const char *turbid_tally_axis(const TurbidResult *result, const char *tally, size_t axis, size_t *bins);
/* Empty for an axis of names, and for a swept key without known units; NULL if there is no such axis. */
const char *turbid_tally_axis_units(const TurbidResult *result, const char *tally, size_t axis);
/* The centre of a bin along an axis, the swept number there, or the label of a tissue along `medium`; NaN if
 * there is no such bin or number. */
double turbid_tally_centre(const TurbidResult *result, const char *tally, size_t axis, size_t bin);
/* Where a bin begins, or for the one past the last where the axis ends; NaN for an axis that is a list. */
double turbid_tally_edge(const TurbidResult *result, const char *tally, size_t axis, size_t bin);
/* The name at a place on an axis of names, such as of sources or swept texts; NULL on an axis of numbers. */
const char *turbid_tally_label(const TurbidResult *result, const char *tally, size_t axis, size_t bin);
/* Fills both arrays with `count` bins from number `first`, in C order. An error that is unknown is NaN. That
 * of a grating's efficiency is the estimated error of truncation. */
bool turbid_tally_read(TurbidResult *result, const char *tally, size_t first, size_t count, double *mean,
                       double *standard_error, TurbidError *error);
/* Whether the tally has an axis of frequencies, and so a phase. */
bool turbid_tally_has_phase(const TurbidResult *result, const char *tally);
/* As turbid_tally_read, for the phase lag, in degrees, of a tally with frequencies; its mean is the
 * amplitude. */
bool turbid_tally_read_phase(TurbidResult *result, const char *tally, size_t first, size_t count,
                             double *phase, double *standard_error, TurbidError *error);

/* The mesh of a point of a sweep, numbered from 0 in C order; without a sweep the point is 0. The axis
 * `element` of a tally runs over its elements. A file holds only a sweep's first mesh, unless it has such a
 * tally. */
bool turbid_mesh_size(TurbidResult *result, size_t point, size_t *nodes, size_t *elements,
                      TurbidError *error);
/* Fills those arrays that are not NULL: x, y and z of each node, and for each element its 4 nodes counted
 * from 0, its label and its volume. */
bool turbid_mesh_read(TurbidResult *result, size_t point, double *nodes, uint32_t *elements, uint16_t *labels,
                      double *volumes, TurbidError *error);

/* The swept keys, numbered from 0, and the axis along which each varies; NULL past the last. The columns of a
 * sweep's table share an axis. */
const char *turbid_sweep_key(const TurbidResult *result, size_t key, size_t *axis);
/* A key's value at a place on its axis, as YAML; NULL if there is none. */
const char *turbid_sweep_value(const TurbidResult *result, size_t key, size_t place);

/* The columns of the detectors' records, such as "fibre/records/weight", numbered from 0; NULL past the last.
 * Each is read as a tally whose first axis is `record`. */
const char *turbid_records_name(const TurbidResult *result, size_t index);
/* The numbers of the photons in `count` of a detector's records, from record `first`. */
bool turbid_records_photons(TurbidResult *result, const char *detector, size_t first, size_t count,
                            uint64_t *photons, TurbidError *error);
/* Which of a detector's records belong to one point of a sweep, numbered from 0 in C order. */
bool turbid_records_of_point(TurbidResult *result, const char *detector, size_t point, size_t *first,
                             size_t *count, TurbidError *error);

/* ---- Tools for stored results ---- */

/* Each does what the command of its name does, with that command's options. The listener, which may be NULL,
 * gets the text and the warnings. `tally` may be NULL where the command's operand may be left out. `paths` is
 * ended by NULL. turbid_info and turbid_merge take checkpoint folders too, and turbid_plot may start gnuplot.
 */
bool turbid_info(const char *path, const char *const *options, const TurbidListener *listener,
                 TurbidError *error);
bool turbid_merge(const char *const *paths, const char *const *options, const TurbidListener *listener,
                  TurbidError *error);
bool turbid_convolve(const char *path, const char *const *options, const TurbidListener *listener,
                     TurbidError *error);
bool turbid_heat(const char *path, const char *tally, const char *const *options,
                 const TurbidListener *listener, TurbidError *error);
bool turbid_pressure(const char *path, const char *tally, const char *const *options,
                     const TurbidListener *listener, TurbidError *error);
bool turbid_plot(const char *path, const char *tally, const char *const *options,
                 const TurbidListener *listener, TurbidError *error);
bool turbid_export(const char *path, const char *tally, const char *const *options,
                   const TurbidListener *listener, TurbidError *error);
bool turbid_query(const char *path, const char *tally, const char *const *options,
                  const TurbidListener *listener, TurbidError *error);

#ifdef __cplusplus
}
#endif

#endif
