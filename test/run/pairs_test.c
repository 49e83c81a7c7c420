/* Every pair of features either gives the right digest, or is refused by scene/conflicts.h.
 *
 * To add a feature, add a line to FEATURES. Each trial switches many on at once, and the trials are chosen so
 * that every feature runs both with and without each other one. A trial's digest must be that of one plain
 * run, which has only the features that change the scene. */
#include "scene/conflicts.h"
#include "support/meshes.h"
#include "support/suite.h"
#include "support/summary.h"
#include "turbid/turbid.h"

#include <inttypes.h>

#define SCENE                                                                                                \
    "units: mm\nmedia: {gel: {mua: 0.5, mus: 2, g: 0.5, n: 1.4}, ink: {mua: 2, mus: 1, n: 1.4}}\n"           \
    "geometry: {type: layers, layers: [{medium: gel, thickness: 1}, {medium: ink, thickness: 1}]}\n"         \
    "sources: {a: {type: rectangle, width: 3, height: 1, position: [0, 0, 0.25]}}\n"

typedef struct {
    const char *name;               /* as in CONFLICTS, if it is there */
    const char *group;              /* a trial has at most one feature of a group */
    const char *needs, *also_needs; /* other features */
    const char *keys;               /* options that change the scene, and so the digest */
    const char *more;               /* the same, but they must leave the digest of the last point alone */
    const char *options;
    /* Shell commands around the run, which writes out.h5. They may call `run`, or `scene` for one without
     * `options`. */
    const char *before, *after;
    const char *launcher, *program;
    uint64_t photons; /* if it needs more than a few */
} Feature;

#define SET(setting) " --set '" setting "'"
#define RANKS MPIRUN "2 --bind-to none"
#define RECOVERY " $(mpirun --version | grep -q ') 4[.]' && echo --enable-recovery || echo --with-ft ulfm)"
/* Ever later stops, until one comes after some photons. */
#define STOPS                                                                                                \
    "for seconds in 0.002 0.004 0.008 0.016 0.03 0.06 0.12 0.25 0.5; do\n"                                   \
    "  run -n $photons -o out.h5 --max-time $seconds >stopped; case $? in 0) rm out.h5;; 75) ;; *) exit "    \
    "1;; esac\n"                                                                                             \
    "  ! grep -q 'per_second.: [1-9]' stopped || break\n"                                                    \
    "done"

/* clang-format off */
static const Feature FEATURES[] = {
    {"layers", "geometry", .keys = ""},
    {"voxels", "geometry", .keys = SET("geometry={type: voxels, size: [4, 4, 4], spacing: 0.5, origin: [-1, -1, 0], "
        "fill: gel, shapes: [{type: sphere, center: [0, 0, 1], radius: 0.5, medium: ink}]}")},
    {"a mesh", "geometry", .keys = SET("geometry={type: mesh, nodes: node_box.dat, elements: elem_box.dat, labels: {1: gel, 2: ink}}")},
    {"a cylinder", "geometry", .keys = SET("geometry={type: cylinder, radius: 1, medium: gel}")},
    {"an infinite medium", "geometry", .keys = SET("geometry={type: infinite, medium: gel}") SET("roulette.threshold=0.1")},
    {"coefficients from a file", .needs = "voxels", .keys = SET("geometry.mus_file=mus.raw")},
    {"two phase terms", .keys = SET("media.gel.g2=-0.3") SET("media.gel.weight2=0.2")},
    {"thermal keys", .keys = SET("media.gel.thermal={conductivity: 0.5, heat_capacity: 4e6}") SET("media.gel.grueneisen=0.2") SET("heat.z_min={cooled: 9}")},
    {"spectra", .keys = SET("wavelength=600") SET("spectra.dye={table: [[500, 1], [700, 3]], units: mm}")
        SET("media.ink.absorbers={dye: 0.5, blood: 0.1, saturation: 0.5}")},
    {"Mie spheres", .keys = SET("wavelength=600") SET("media.ink.mie={radius: 0.1, n: 1.6, k: 0.01}") SET("media.ink.density=0.5")},
    {"a time limit", .keys = SET("time_limit=0.02")},
    {"several sources", .keys = SET("sources.b={type: isotropic, position: [0, 0.3, 1]}")},
    {"separate sources", .needs = "several sources", .keys = SET("separate_sources=true")},
    {"relaunch", .keys = SET("relaunch=true")},
    {"mc2_patterns", .needs = "separate sources", .keys = SET("mc2_patterns=true")},
    {"a negative pattern", .keys = SET("sources.a.pattern=[[4, -1], [2, 3]]")},
    {"a diffuser", .keys = SET("sources.c={type: line, position: [0, 0, 0.3], end: [0.5, 0, 0.6], radius: 0.1, profile: [[0, 1], [1, 3]]}")},
    {"a table of angles", .keys = SET("sources.a.spread=table") SET("sources.a.angles=[[0, 20], [50, 55]]")},
    {"a volume source", .keys = SET("sources.d={type: volume, file: mus.raw, size: [4, 4, 4], spacing: 0.2, origin: [0, 0, 0]}")},
    {"detectors", .keys = SET("detectors.ball={shape: ball, position: [1, 0, 0], radius: 1, modulation: [0, 900]}")},
    {"an instrument response", .needs = "detectors", .keys = SET("detectors.ball.time={from: 0, to: 0.02, bins: 4}")
        SET("detectors.ball.irf=[[-0.004, 0], [0, 2], [0.01, 0]]")},
    {"snap", .needs = "detectors", .keys = SET("sources.a.position=[0, 0.1, 0.25]") SET("sources.a.snap=true") SET("detectors.ball.snap=true")},
    {"a tally of fluence or absorption", .keys = SET("tallies.in={quantity: fluence, "
        "z: {from: 0, to: 1, bins: 3}, time: {from: 0, to: 0.01, bins: 2}}")},
    {"modulated fluence", .needs = "a tally of fluence or absorption", .keys = SET("tallies.wave={quantity: fluence, z: {from: 0, to: 1, bins: 3}, time: {from: 0, to: 0.01, bins: 2}, modulation: [0, 900]}")},
    {"a tally on elements", .needs = "a mesh", .keys = SET("tallies.cells={quantity: escape, grid: elements}")},
    {"a tally beyond the voxels", .needs = "voxels", .keys = SET("tallies.beyond={quantity: escape, grid: voxels_beyond}") SET("mc2_normalise=none")},
    {"a tally of light that leaves", .keys = SET("tallies.out={quantity: escape, x: {from: -1, to: 1, bins: 3}, overflow: true}")},
    {"a camera", .needs = "a tally of light that leaves", .keys = SET("tallies.view={quantity: image, modulation: [0, 900], "
        "camera: {position: [4, 0, -6], direction: [-2, 0, 3], aperture: 1, focus: 7, field: 3, pixels: 2}}")},
    {"a sensitivity", .needs = "detectors", .keys = SET("tallies.banana={quantity: sensitivity, z: {from: 0, to: 1, bins: 3}}")},
    {"an adjoint sensitivity", .needs = "a sensitivity", .keys = SET("tallies.fields={quantity: sensitivity, method: adjoint, "
        "x: {from: -1, to: 1, bins: 2}, y: {from: -1, to: 1, bins: 2}, z: {from: 0, to: 1, bins: 2}, modulation: [300]}")},
    {"a replay in gates", .needs = "a sensitivity", .keys = SET("tallies.gated={quantity: sensitivity, signal: steady, "
        "time: {from: 0, to: 0.02, bins: 2}, modulation: [900]}")},
    {"channels", .needs = "a sensitivity", .keys = SET("channels=[[a, ball]]")},
    {"a region inside", .needs = "a tally of fluence or absorption", .keys = SET("regions.deep={tally: in, box: {z: [0.7, 1]}}")},
    {"a region of light that leaves", .needs = "a tally of light that leaves", .keys = SET("regions.side={tally: out, box: {x: [0, 1]}}")},
    {"derivatives", .keys = SET("derivatives=[media.gel.mua, media.ink.mua]")},
    {"g1", .needs = "detectors", .keys = SET("wavelength=600") SET("media.gel.brownian_diffusion=1e-5") SET("detectors.ball.g1=[1e-4]")},
    {"polarisation", .keys = SET("sources.a.stokes=[1, 0.6, 0, 0.8]") SET("media.gel.depolarises=true")
        SET("wavelength=600") SET("media.ink.mie={radius: 0.1, n: 1.6}")},
    {"a Stokes tally", .needs = "a tally of fluence or absorption", .keys = SET("tallies.in.stokes=meridian") SET("media.gel.depolarises=true")
        SET("media.ink.depolarises=true")},
    {"a fluorophore", .keys = SET("bands={green: {wavelength: 620}, red: {wavelength: 680}}") SET("media.gel.emission={mus: 1, g: 0.3}") SET("media.ink.emission={mua: 1, mus: 2, g: 0.1}") SET("media.ink.depolarises=true")
        SET("media.gel.fluorophore={mua: 0.2, yield: 0.8, lifetime: 0.002, spectrum: {green: 2, red: 1}}")},
    {"a detector of emitted light", .needs = "a fluorophore", .also_needs = "detectors", .keys = SET("detectors.ball.light=emission")},
    {"importance for a detector", "importance", "detectors", .keys = SET("importance=ball")},
    {"importance for a region", "importance", "a region inside", .keys = SET("importance=deep")},
    {"reuse_paths", .keys = SET("reuse_paths=true") SET("sweep.media.gel.mua=[0.3, 0.5]")},
    {"a sweep", .more = SET("sweep.media.gel.g=[0.2, 0.5]")},
    {"records", .needs = "detectors", .more = SET("records=40")},
    {"threads", .options = " --threads 3"},
    {"the scalar back end", "back end", .options = " --backend scalar"},
#ifdef TURBID_CUDA
    {"a GPU", "back end", .options = " --backend cuda", .program = "\"$TURBID_BUILD/test/backend/cuda/turbid\""},
#endif
    {"ranks", .launcher = RANKS},
    {"recovery", .needs = "ranks", .launcher = RECOVERY},
    {"events", .options = " --scoring events"},
    {"no error bars", .options = " --no-error-bars"},
    {"a precision", .options = " --precision 0.1 --watch absorbed", .photons = 20000},
    {"a checkpoint", .options = " --checkpoint saved", .before = "run -n 300 -o early.h5"},
    {"an extension", .before = "run -n 600 -o out.h5"},
    {"a stop", .before = STOPS, .photons = 10000},
    {"a merge", .options = " --first-photon 400",
     .after = "scene -n 400 -o first.h5 >/dev/null && " TURBID " merge --json first.h5 out.h5 -o merged.h5"},
};
/* clang-format on */
enum { FEATURE_COUNT = sizeof FEATURES / sizeof *FEATURES, FEW_PHOTONS = 1500, MOST_TRIALS = 64 };
_Static_assert(FEATURE_COUNT <= 64, "a set of features is one word");

/* A bit for each feature. */
typedef uint64_t Set;
#define EACH_FEATURE(i) for (size_t i = 0; (i) < FEATURE_COUNT; (i)++)
static Set only(size_t feature) { return (Set)1 << feature; }

/* Empty for an unknown name. */
static Set named(const char *name) {
    EACH_FEATURE(i) if (name && !strcmp(FEATURES[i].name, name)) return only(i);
    return 0;
}

/* What follows from the tables. */
static struct {
    Set needs[FEATURE_COUNT], rivals[FEATURE_COUNT], conflicts[CONFLICT_KINDS];
    Set trials[MOST_TRIALS];
    size_t trial_count;
    Set unmet[FEATURE_COUNT][2]; /* the features that each has yet to run without, and with */
} plan;

static Set with_needs(Set set) {
    EACH_FEATURE(i) if (set & only(i)) set |= plan.needs[i];
    return set;
}

static bool has_rivals(Set set) {
    EACH_FEATURE(i) if (set & only(i) && set & plan.rivals[i]) return true;
    return false;
}

static bool has_conflict(Set set, ConflictKind kind) {
    return (set & plan.conflicts[kind]) == plan.conflicts[kind];
}

static bool is_allowed(Set set) {
    for (ConflictKind kind = 0; kind < CONFLICT_KINDS; kind++)
        if (has_conflict(set, kind)) return false;
    return !has_rivals(set);
}

/* A feature needs only those above it. */
static void read_tables(void) {
    for (ConflictKind kind = 0; kind < CONFLICT_KINDS; kind++)
        plan.conflicts[kind] = named(CONFLICTS[kind].one) | named(CONFLICTS[kind].other);
    EACH_FEATURE(i) {
        plan.needs[i] = with_needs(named(FEATURES[i].needs) | named(FEATURES[i].also_needs));
        const char *group = FEATURES[i].group;
        EACH_FEATURE(j)
        if (i != j && group && FEATURES[j].group && !strcmp(group, FEATURES[j].group))
            plan.rivals[i] |= only(j);
    }
    EACH_FEATURE(i) {
        plan.unmet[i][false] = (only(FEATURE_COUNT - 1) * 2 - 1) & ~with_needs(only(i));
        EACH_FEATURE(j) if (is_allowed(with_needs(only(i) | only(j)))) plan.unmet[i][true] |= only(j);
    }
}

static int32_t gain_of(Set trial) {
    int32_t gain = 0;
    EACH_FEATURE(i)
    if (trial & only(i))
        gain += __builtin_popcountll((plan.unmet[i][true] & trial) | (plan.unmet[i][false] & ~trial));
    return gain;
}

static Set toggled(Set trial, size_t feature) {
    Set added = 0, dropped = only(feature);
    if (!(trial & only(feature))) {
        added = with_needs(only(feature));
        dropped = 0;
        EACH_FEATURE(i) if (!is_allowed(added | with_needs(only(i)))) dropped |= only(i);
    }
    EACH_FEATURE(i) if (plan.needs[i] & dropped) dropped |= only(i);
    return (trial & ~dropped) | added;
}

/* Switches single features for as long as that meets more pairs. */
static Set improved(Set trial) {
    for (Set before = ~trial; before != trial;) {
        before = trial;
        EACH_FEATURE(i) if (gain_of(toggled(trial, i)) > gain_of(trial)) trial = toggled(trial, i);
    }
    return trial;
}

/* Greedy: each trial is the best of those grown from a pair that is still unmet. */
static void plan_trials(void) {
    while (plan.trial_count < MOST_TRIALS) {
        Set best = 0;
        EACH_FEATURE(i) {
            const Set partners = plan.unmet[i][true];
            if (!partners && !plan.unmet[i][false]) continue;
            const Set trial = improved(with_needs(only(i) | (partners & -partners)));
            if (gain_of(trial) > gain_of(best)) best = trial;
        }
        if (!best) return;
        plan.trials[plan.trial_count++] = best;
        EACH_FEATURE(i) if (best & only(i)) {
            plan.unmet[i][true] &= ~best;
            plan.unmet[i][false] &= best;
        }
    }
}

/* One field of all the features in a set. */
#define JOINED(set, field, after_each) joined(set, offsetof(Feature, field), after_each).chars
typedef struct {
    char chars[4096];
} Script;

static Script joined(Set set, size_t offset, const char *after_each) {
    Script script = {0};
    size_t length = 0;
    EACH_FEATURE(i) {
        const char *text = NULL;
        memcpy((void *)&text, (const char *)&FEATURES[i] + offset, sizeof text);
        if (!(set & only(i)) || !text) continue;
        length +=
            (size_t)snprintf(script.chars + length, sizeof script.chars - length, "%s%s", text, after_each);
        ck_assert_uint_lt(length, sizeof script.chars);
    }
    return script;
}

static uint16_t label_by_depth(const double point[3]) { return point[2] < 1 ? 1 : 2; }

static void write_inputs(void) {
    Image box = box_mesh(&(BoxMesh){{2, 2, 2}, .side = 1, .jitter = 0.1, .label_at = label_by_depth});
    for (uint64_t i = 0; i < box.mesh.node_count; i++)
        for (size_t axis = 0; axis < 2; axis++) box.mesh.nodes[i][axis] -= 1;
    mesh_write_dat(&box, "box");
    image_free(&box);
    folder_write("s.yaml", SCENE);
    float mus[4 * 4 * 4];
    for (size_t i = 0; i < sizeof mus / sizeof *mus; i++) mus[i] = (float)(1 + i % 3);
    FILE *file = fopen(folder_path("mus.raw"), "wb");
    ck_assert(file && fwrite(mus, sizeof mus, 1, file) == 1 && fclose(file) == 0);
}

#define RUN " run s.yaml --json --quiet --threads 1"

static Command run_trial(Set trial) {
    uint64_t photons = FEW_PHOTONS;
    const char *program = TURBID;
    EACH_FEATURE(i) if (trial & only(i)) {
        if (FEATURES[i].photons > photons) photons = FEATURES[i].photons;
        if (FEATURES[i].program) program = FEATURES[i].program;
    }
    const Script keys = joined(trial, offsetof(Feature, keys), ""),
                 more = joined(trial, offsetof(Feature, more), ""),
                 options = joined(trial, offsetof(Feature, options), "");
    return command_run("photons=%" PRIu64 "\nscene() { %s" RUN "%s%s \"$@\"; }\nrun() { scene%s \"$@\"; }\n"
                       "{ :\n%s} >/dev/null\n"
                       "%s %s" RUN "%s%s%s -n $photons -o out.h5 >summary || exit\n"
                       "%stail -n 1 summary",
                       photons, program, keys.chars, more.chars, options.chars,
                       JOINED(trial, before, " || exit\n"), JOINED(trial, launcher, ""), program, keys.chars,
                       more.chars, options.chars, JOINED(trial, after, " >summary || exit\n"));
}

enum { RECORDS = 40 };
typedef struct {
    size_t count;
    uint64_t photons[RECORDS];
    double weights[RECORDS], times[RECORDS];
} Rows;

static Rows last_rows(const char *name) {
    TurbidError error = {0};
    TurbidResult *result = turbid_result_open(folder_path(name), &error);
    ck_assert_msg(result, "%s", error.message);
    const size_t points = turbid_tally_size(result, "absorbed"); /* 0 without a sweep */
    Rows rows = {0};
    size_t first = 0;
    double errors[RECORDS];
    ck_assert(turbid_records_of_point(result, "ball", points ? points - 1 : 0, &first, &rows.count, &error));
    ck_assert_uint_eq(rows.count, RECORDS);
    ck_assert(turbid_records_photons(result, "ball", first, rows.count, rows.photons, &error));
    ck_assert(
        turbid_tally_read(result, "ball/records/weight", first, rows.count, rows.weights, errors, &error));
    ck_assert(turbid_tally_read(result, "ball/records/time", first, rows.count, rows.times, errors, &error));
    turbid_result_free(result);
    return rows;
}

/* Records are in no digest. A merge leaves them in its piece. */
static void assert_same_records(Set trial) {
    succeeded(command_run(TURBID RUN "%s%s%s -n %d -o records.h5", JOINED(trial, keys, ""),
                          JOINED(named("records"), more, ""), JOINED(trial & named("a merge"), options, ""),
                          FEW_PHOTONS));
    const Rows own = last_rows("out.h5"), plain = last_rows("records.h5");
    for (size_t i = 0; i < RECORDS; i++)
        ck_assert(own.photons[i] == plain.photons[i] && own.weights[i] == plain.weights[i] &&
                  own.times[i] == plain.times[i]);
}

START_TEST(a_trial_has_the_digest_of_its_plain_run) {
    const Set trial = plan.trials[_i];
    const Command run = run_trial(trial);
    ck_assert_msg(run.status == 0, "%s: %.1500s", JOINED(trial, name, "; "), run.err);
    const Command plain = command_run(TURBID RUN "%s -n %.0f -o plain.h5 >summary && tail -n 1 summary",
                                      JOINED(trial, keys, ""), json_number(run.out, "photons"));
    ck_assert_msg(same_digest(run, plain), "%s", JOINED(trial, name, "; "));
    if (trial & named("records")) assert_same_records(trial);
}
END_TEST

START_TEST(every_other_pair_is_refused_with_its_reason) {
    size_t pairs = 0, refused = 0;
    EACH_FEATURE(i) {
        ck_assert_msg(!plan.unmet[i][false] && !plan.unmet[i][true], "%s lacks trials", FEATURES[i].name);
        ck_assert(!FEATURES[i].needs || (named(FEATURES[i].needs) && named(FEATURES[i].needs) < only(i)));
        for (size_t j = 0; j < i; j++) {
            const Set set = with_needs(only(i) | only(j));
            pairs += !has_rivals(set);
            if (has_rivals(set) || is_allowed(set)) continue;
            refused++;
            const Command check =
                command_run(TURBID " check s.yaml%s%s", JOINED(set, keys, ""), JOINED(set, more, ""));
            bool has_reason = false;
            for (ConflictKind kind = 0; kind < CONFLICT_KINDS; kind++)
                has_reason |= has_conflict(set, kind) && strstr(check.err, conflict_text(kind).chars);
            ck_assert_msg(check.status == 2 && has_reason, "%s: %s", JOINED(set, name, "; "), check.err);
        }
    }
    if (getenv("TURBID_LIST_PAIRS")) {
        printf("%d features, %zu pairs, %zu refused\n", FEATURE_COUNT, pairs, refused);
        for (size_t i = 0; i < plan.trial_count; i++)
            printf("%zu: %s\n", i, JOINED(plan.trials[i], name, "; "));
    }
}
END_TEST

START_TEST(the_manual_lists_the_conflicts) {
    const char *manual = succeeded(command_run("tr -d '`' <" SOURCE_FILE("docs/combinations.md"))).out;
    for (const Conflict *conflict = CONFLICTS; conflict < CONFLICTS + CONFLICT_KINDS; conflict++) {
        char row[512];
        snprintf(row, sizeof row, "| %s | %s | %s |", conflict->one, conflict->other, conflict->reason);
        ck_assert_msg(strstr(manual, row), "%s", row);
        ck_assert(named(conflict->one) && named(conflict->other));
    }
}
END_TEST

LONG_SUITE(pairs) {
    read_tables();
    plan_trials();
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    tcase_add_loop_test(tests, a_trial_has_the_digest_of_its_plain_run, 0, (int)plan.trial_count);
    tcase_add_test(tests, every_other_pair_is_refused_with_its_reason);
    tcase_add_test(tests, the_manual_lists_the_conflicts);
}
