#include "run/piece.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "base/output_file.h"
#include "run/coverage.h"
#include "run/folder.h"
#include "run/identity.h"
#include "store/watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Stamp stamp_for(Range items) {
    return (Stamp){.photons = items,
                   .summary = {.status = STATUS_UNFINISHED,
                               .photons_requested = range_size(items),
                               .version = TURBID_VERSION,
                               .physics_version = PHYSICS_VERSION},
                   .start = clock_seconds()};
}

Stamp stamp_of(const Scene *scene, uint64_t first_photon) {
    Stamp stamp = stamp_for((Range){first_photon, first_photon + parts_of(scene).items});
    stamp.scene = scene;
    stamp.summary.seed = scene->seed;
    return stamp;
}

Stamp stamp_of_survey(const Survey *survey) {
    Stamp stamp = stamp_for((Range){0, survey->points});
    stamp.survey = survey;
    return stamp;
}

Stamp stamp_of_head(const Result *head, uint64_t first_photon) {
    return is_survey(head) ? stamp_of_survey(&head->survey) : stamp_of(&head->scene, first_photon);
}

static Result borrow_result(const Stamp *stamp, const Summary *summary, const Sums *sums) {
    Result result = {.summary = *summary, .sums = *sums};
    if (stamp->scene)
        result.scene = *stamp->scene;
    else
        result.survey = *stamp->survey;
    return result;
}

Summary stamp_summary(const Stamp *stamp, const Sums *sums) {
    Summary summary = stamp->summary;
    summary.photons = sums->items;
    summary.seconds = clock_seconds() - stamp->start;
    summary.photons_per_second = (double)(sums->items - summary.photons_resumed) / summary.seconds;
    Result result = borrow_result(stamp, &summary, sums);
    result_set_digest(&result);
    summary = result.summary;
    if (!stamp->scene) return summary;
    summary.balance_count = balance_estimate(stamp->scene, sums, summary.balance);
    watch_assess(stamp->scene, sums, &summary);
    return summary;
}

/* A large volume or sweep is written only into the piece that takes the place of all. */
static void choose_inputs(Result *piece, const char *path) {
    enum { FEW_VOXELS = 1 << 20, FEW_POINTS = 100 };
    const Path sole = piece_path("", (PieceName){.rank = ALL_RANKS});
    const char *ending = strrchr(path, '-');
    const bool is_sole = ending && strcmp(ending, strrchr(sole.text, '-')) == 0;
    const Scene *scene = &piece->scene;
    const Volume *volume = scene->geometry.volume;
    piece->lacks_volume =
        scene->geometry.type == GEOMETRY_VOXELS && !(volume && (is_sole || volume->voxels <= FEW_VOXELS));
    piece->lacks_points =
        scene->sweep && !(scene->sweep->points && (is_sole || scene_points(scene) <= FEW_POINTS));
}

bool piece_save(const Stamp *stamp, const Summary *summary, const Ledger *ledger, const char *path,
                TurbidError *error) {
    const RangeSet *items = &ledger->items;
    Result piece = borrow_result(stamp, summary, &ledger->sums);
    choose_inputs(&piece, path);
    /* A piece of no photons has one empty range. */
    piece.range_count = items->count ? items->count : 1;
    piece.ranges = calloc(piece.range_count, sizeof(SeedRange));
    if (!piece.ranges) return fail(error, "out of memory");
    for (size_t i = 0; i < piece.range_count; i++)
        piece.ranges[i] = (SeedRange){summary->seed, .photons = items->count ? items->ranges[i] : (Range){0}};
    /* By this name a stale temporary file is told from that of some other run's output. */
    OutputFile file;
    snprintf(file.target, sizeof file.target, "%s", path);
    snprintf(file.temporary, sizeof file.temporary, "%s" UNFINISHED_SUFFIX, path);
    const bool written = piece_write(&piece, stamp->photons.first, file.temporary, path, error);
    free(piece.ranges);
    if (!written) output_file_discard(&file);
    return written && output_file_finish(&file, OUTPUT_REPLACE, error);
}

/* Of each part. */
static uint64_t part_items(const Stamp *stamp) {
    return stamp->scene && stamp->scene->sweep ? stamp->scene->photons : range_size(stamp->photons);
}

static bool has_same_subject(const Stamp *stamp, const char *path, const Result *head, TurbidError *error) {
    if (head->summary.physics_version != stamp->summary.physics_version)
        return refuse(error,
                      "%s has physics version %" PRIu64 ", and cannot be added to a run of version %" PRIu64
                      " ('turbid merge' makes a result of its folder)",
                      path, head->summary.physics_version, stamp->summary.physics_version);
    if (stamp->survey)
        return (same_survey(stamp->survey, &head->survey) &&
                !memcmp(&stamp->survey->box, &head->survey.box, sizeof(OrderBox))) ||
               refuse(error, "%s holds a run of another input", path);
    return (!is_survey(head) && same_scene(stamp->scene, &head->scene)) ||
           refuse(error, "%s holds a run of another scene", path);
}

static bool lies_within(const Stamp *stamp, const char *path, const Result *head, TurbidError *error) {
    for (const SeedRange *range = head->ranges; range < head->ranges + head->range_count; range++) {
        if (range->seed != stamp->summary.seed)
            return refuse(error, "%s holds a run with seed %" PRIu64, path, range->seed);
        if (range_size(range->photons) && range->photons.first < stamp->photons.first)
            return refuse(error, "%s holds a run from photon number %" PRIu64, path, range->photons.first);
        if (range->photons.end > stamp->photons.first + part_items(stamp) ||
            (head->scene.sweep && head->scene.photons > part_items(stamp)))
            return refuse(error, "%s holds photons beyond the %" PRIu64 " asked for, of a run of %" PRIu64,
                          path, range_size(stamp->photons), head->summary.photons_requested);
    }
    return true;
}

/* Of a piece. */
static bool ranges_are_sound(const Result *head, uint64_t first_photon) {
    uint64_t count = 0, end = first_photon;
    for (size_t i = 0; i < head->range_count && head->sums.items; i++) {
        const Range range = head->ranges[i].photons;
        if (range.first < end || range.end <= range.first) return false;
        count += range_size(range);
        end = range.end;
    }
    return count == head->sums.items;
}

static Verdict miscounted(const char *path, TurbidError *error) {
    error_set(error, TURBID_BAD_INPUT, "%s is damaged: its photon ranges do not add up", path);
    return PIECE_DAMAGED;
}

/* The caller closes the file and frees the head, whatever the verdict. The head gets a result's ranges. */
static Verdict open_own(const Stamp *stamp, const char *path, ResultFile **file, Result *head,
                        TurbidError *error) {
    uint64_t first_photon = 0;
    *file = piece_open(path, head, &first_photon, error);
    if (!*file && access(path, R_OK) != 0) return errno == ENOENT ? PIECE_GONE : PIECE_FATAL;
    if (!*file) return has_other_format(path) ? PIECE_FATAL : PIECE_DAMAGED;
    const bool is_piece = result_is_piece(*file);
    if (is_piece && !ranges_are_sound(head, first_photon)) return miscounted(path, error);
    const bool belongs = has_same_subject(stamp, path, head, error) &&
                         (!is_piece || first_photon == stamp->photons.first ||
                          refuse(error, "%s holds a run from photon number %" PRIu64, path, first_photon)) &&
                         (!is_piece || coverage_split(head, first_photon) || fail(error, "out of memory")) &&
                         lies_within(stamp, path, head, error);
    return belongs ? PIECE_GOOD : PIECE_FATAL;
}

Verdict piece_inspect(const Stamp *stamp, const char *path, Summary *summary, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    const Verdict verdict = open_own(stamp, path, &file, &head, error);
    *summary = head.summary;
    result_close(file);
    result_free(&head);
    return verdict;
}

static Verdict add(ResultFile *file, const Result *head, const RangeSet *items, Ledger *ledger,
                   TurbidError *error) {
    if (!head->sums.items) return PIECE_OVERLAPS;
    for (size_t i = 0; i < items->count; i++)
        if (range_set_overlap(&ledger->items, items->ranges[i])) return PIECE_OVERLAPS;
    if (!result_stream_sums(file, head, NULL, error)) return PIECE_DAMAGED;
    if (result_stream_sums(file, head, &ledger->sums, error) &&
        ledger_enter(ledger, items->ranges, items->count, head->sums.batches, error))
        return PIECE_GOOD;
    error->status = TURBID_FAILED;
    return PIECE_FATAL;
}

Verdict piece_take(Stamp *stamp, const char *path, Ledger *ledger, TurbidError *error) {
    ResultFile *file = NULL;
    Result head;
    Verdict verdict = open_own(stamp, path, &file, &head, error);
    RangeSet items = {0};
    if (verdict == PIECE_GOOD &&
        !((!stamp->scene || same_quanta(stamp->scene, &head.scene) ||
           refuse(error, "%s counts in other quanta than this run", path)) &&
          (coverage_items(&head, part_items(stamp), &items) || fail(error, "out of memory"))))
        verdict = PIECE_FATAL;
    if (verdict == PIECE_GOOD && range_set_size(&items) != head.sums.items) verdict = miscounted(path, error);
    if (verdict == PIECE_GOOD) verdict = add(file, &head, &items, ledger, error);
    range_set_free(&items);
    result_close(file);
    result_free(&head);
    return verdict;
}
