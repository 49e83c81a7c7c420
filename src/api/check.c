/* turbid_check: prints each run of the input as it was understood, with the memory that it needs. */
#include "api/events.h"
#include "api/paths.h"
#include "api/session.h"
#include "base/memory.h"
#include "config/number.h"
#include "run/budget.h"
#include "scene/phase.h"
#include "scene/sweep.h"
#include "tally/parts.h"

#include <inttypes.h>
#include <stdlib.h>

/* Those that the text does not show. */
static void print_coefficients(const Scene *scene, FILE *out) {
    for (const Medium *medium = scene->media; medium < scene->media + scene->media_count; medium++)
        if (medium_has_matrix(medium))
            fprintf(out, "# %s: mua %.7g, mus %.7g, g %.7g, in a table of %zu angles\n", medium->name,
                    medium->mua, medium->mus, medium_mean_cosine(medium), medium->phase_table.rows);
        else if (medium->absorber_count || medium->scattering.is_given)
            fprintf(out, "# %s at %s nm: mua %s, mus %s\n", medium->name, real_text(scene->wavelength).text,
                    real_text(medium->mua).text, real_text(medium->mus).text);
}

static bool print_scene(const Session *session, const Scene *scene, FILE *out, TurbidError *error) {
    const Communicator *comm = session->comm;
    const RunOptions *options = &session->request.run;
    TRY(transport_check(comm, scene, options, error));
    TRY(target_set(options->target, scene, &(Summary){0}, error));
    char *yaml = scene_to_yaml(scene);
    if (!yaml) return fail(error, "out of memory");
    fputs(yaml, out);
    free(yaml);
    if (scene->geometry.is_from_world)
        fputs("# the positions above are turned to the volume's axes; results are in the world's\n", out);
    if (scene->sweep) fprintf(out, "# points: %" PRIu64 "\n", scene_points(scene));
    if (scene->sweep && scene->sweep->reuses_paths)
        fprintf(out, "# sets of photons: %" PRIu64 "\n", parts_of(scene).count);
    print_coefficients(scene, out);
    const uint64_t bytes = run_peak_bytes(comm, scene, options);
    fprintf(out, "# memory per rank: %s (%" PRIu64 " bytes) with " OPTION("threads") " %" PRIu32 "\n",
            byte_text(bytes).text, bytes, run_threads(comm, options));
    /* Only a warning, since the run may be meant for a larger machine. */
    Budget budget;
    if (!budget_plan(comm, scene, options, &budget, &budget.shortage) || budget.is_short)
        emit_line(&session->scene->listener, TURBID_WARNING, "%s", budget.shortage.message);
    return true;
}

static bool print_gratings(GratingSweep *gratings, FILE *out, TurbidError *error) {
    uint64_t bytes = 0;
    TRY(gratings_check(gratings, 1, &bytes, error));
    fprintf(out, "%s# points: %" PRIu64 "\n# memory per thread: at least %s (%" PRIu64 " bytes)\n",
            gratings->text, gratings->points, byte_text(bytes).text, bytes);
    return true;
}

static bool print_runs(const Session *session, FILE *out, TurbidError *error) {
    Runs *runs = &session->scene->runs;
    if (runs->kind == PROBLEM_GRATING) return print_gratings(&runs->gratings, out, error);
    const Range chosen = session_runs(session);
    for (size_t i = chosen.first; i < chosen.end; i++) {
        const InputRun *run = &runs->list.items[i];
        if (runs->list.count > 1) fprintf(out, "--- # run %zu, from line %zu\n", i + 1, run->line);
        TRY(print_scene(session, &run->scene, out, error));
    }
    return true;
}

static bool check(const Session *session, TurbidError *error) {
    TRY(session_read_runs(session, error));
    TRY(run_paths_check(&session->request, &session->scene->runs.list, error));
    Printer printer;
    TRY(printer_open(&printer, &session->scene->listener, error));
    const bool ok = print_runs(session, printer.stream, error);
    printer_close(&printer);
    return ok;
}

bool turbid_check(const TurbidScene *scene, TurbidError *error) {
    Session session;
    TRY(session_open(scene, &session, error));
    const bool ok = comm_agree(session.comm, comm_rank(session.comm) != 0 || check(&session, error), error);
    session_close(&session);
    return ok;
}
