/* Queries and outlines in voxels that true surfaces cut. */
#include "analysis/view/outline.h"
#include "api/client.h"
#include "support/simulate.h"

#define MEDIA "units: mm\nphotons: 4000\nmedia: {gel: {mua: 0.001, mus: 0}, ink: {mua: 0.004, mus: 0}}\n"
#define VOXELS "geometry: {type: voxels, size: [4, 4, 4], spacing: 1, "
#define TALLIES "tallies: {F: {quantity: fluence, grid: voxels}, A: {quantity: absorption, grid: voxels}}\n"
#define BROAD_BEAM "source: {type: rectangle, width: 4, height: 4, position: [2, 2, -1]}\n"

/* Returns the summary. */
static const char *run_text(const char *text, const char *setting) {
    TurbidResult *result =
        run_with(LIST(test_text("text=%s", text), "output=out.h5", "force", "threads=1", setting));
    const char *summary = test_text("%s", turbid_result_summary(result));
    turbid_result_free(result);
    return summary;
}

static const char *query(const char *tally, const char *option, const char *at) {
    Log log = {0};
    assert_ok(turbid_query("out.h5", tally, LIST("json", option, at), LOGGER(&log), &error));
    return test_text("%s", log.text);
}

#define FILM "shapes: [{type: slab, axis: z, from: 1.1, to: 1.3, medium: ink}]}\n"

/* The beam has 1/16 per mm^2 and loses under 0.5% of that on its way. */
static void assert_film(const char *at, double mua) {
    const char *fluence = query("F", "label=ink", at), *absorbed = query("A", "label=ink", at);
    assert_close(json_number(fluence, "measure"), 16 * 0.2, 1e-5);
    assert_close(json_number(fluence, "mean"), 1.0 / 16, 0.005);
    assert_close(json_number(absorbed, "integral"), 0.2 * mua, 0.005);
}

START_TEST(a_film_between_the_centres_has_its_own_part) {
    const char *summary = run_text(MEDIA VOXELS "fill: gel, " FILM BROAD_BEAM TALLIES, NULL);
    assert_film(NULL, 0.004);
    assert_close(json_number(query("A", "label=ink", NULL), "integral") +
                     json_number(query("A", "label=gel", NULL), "integral"),
                 json_balance(summary, "absorbed"), 1e-4);
    run_text(MEDIA VOXELS "fill: gel, " FILM BROAD_BEAM TALLIES, "set=sweep.media.ink.mua=[0.004, 0.002]");
    assert_film("at=media.ink.mua=0.002", 0.002);
}
END_TEST

START_TEST(a_map_of_mua_weighs_the_parts) {
    float mua[4 * 4 * 4];
    for (size_t i = 0; i < sizeof mua / sizeof *mua; i++) mua[i] = 0.0001F;
    FILE *file = fopen("mua.raw", "wb");
    ck_assert(file && fwrite(mua, sizeof mua, 1, file) == 1 && fclose(file) == 0);
    run_text(MEDIA VOXELS "fill: gel, mua_file: mua.raw, " FILM BROAD_BEAM TALLIES, NULL);
    assert_film(NULL, 0.004);
}
END_TEST

START_TEST(a_film_alone_keeps_its_light_and_may_be_a_region) {
    const char *summary =
        run_text(MEDIA VOXELS FILM BROAD_BEAM TALLIES "regions: {film: {tally: F, label: ink}}\n", NULL);
    assert_film(NULL, 0.004);
    const char *whole = query("F", NULL, NULL);
    assert_close(json_number(whole, "integral"), json_balance(summary, "film"), 1e-5);
    assert_close(json_number(whole, "measure"), 16 * 0.2, 1e-5);
}
END_TEST

START_TEST(importance_finds_a_film) {
    const char *text =
        "units: mm\nphotons: 20000\nmedia: {gel: {mua: 0.4, mus: 3}, ink: {mua: 1, mus: 3}}\n" VOXELS
        "fill: gel, shapes: [{type: slab, axis: z, from: 3.1, to: 3.11, medium: ink}]}\n" BROAD_BEAM TALLIES
        "regions: {film: {tally: F, label: ink}}\n";
    Estimate found[2];
    for (size_t i = 0; i < 2; i++) {
        const char *film = json_after(run_text(text, i ? "importance=film" : "seed=2"), "film");
        found[i] = (Estimate){json_number(film, "mean"), json_number(film, "stderr")};
    }
    assert_agrees_within(found[1], found[0], 0.8 * found[0].error);
}
END_TEST

START_TEST(a_ball_has_its_volume_its_fluence_and_a_round_outline) {
    run_text(
        MEDIA VOXELS
        "shapes: [{type: sphere, center: [2.1, 1.9, 2], radius: 1.7, medium: gel}]}\n" BROAD_BEAM TALLIES,
        "photons=20000");
    const char *ball = query("F", NULL, NULL);
    assert_close(json_number(ball, "measure"), 4 * M_PI / 3 * pow(1.7, 3), 0.002);
    ck_assert(json_number(ball, "min") > 0.5 / 16 && json_number(ball, "max") < 1.5 / 16);
    Result result;
    const ResultSource source = {&result, result_open("out.h5", &result, &error), .name = "out.h5"};
    View view;
    assert_ok(source.file && view_create(&view, &source, &(ViewOptions){.tally = "F"}, &error));
    Outline outline;
    assert_ok(outline_find(&view, &(Slice){view.tally, .held[AXIS_Y] = true, .index[AXIS_Y] = 2}, AXIS_X,
                           AXIS_Z, NULL, &outline, &error));
    const double radius = sqrt(1.7 * 1.7 - 0.6 * 0.6);
    double length = 0, farthest = 0;
    for (const Segment *line = outline.segments; line < outline.segments + outline.count; line++) {
        length += hypot(line->to[0] - line->from[0], line->to[1] - line->from[1]);
        farthest = fmax(farthest, fabs(hypot(line->to[0] - 2.1, line->to[1] - 2) - radius));
    }
    ck_assert_double_lt(farthest, 1e-4);
    assert_close(length, 2 * M_PI * radius, 1e-4);
    free(outline.segments);
    view_close(&view);
    result_close(source.file);
    result_free(&result);
}
END_TEST

SUITE(cut_voxels) {
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, a_film_between_the_centres_has_its_own_part);
    tcase_add_test(tests, a_map_of_mua_weighs_the_parts);
    tcase_add_test(tests, a_film_alone_keeps_its_light_and_may_be_a_region);
    tcase_add_test(tests, importance_finds_a_film);
    tcase_add_test(tests, a_ball_has_its_volume_its_fluence_and_a_round_outline);
}
