/* Which counter holds what for a scene, and what one count is worth. */
#ifndef TURBID_TALLY_LAYOUT_H
#define TURBID_TALLY_LAYOUT_H

#include "scene/geometry_kind.h"
#include "tally/block.h"
#include "tally/counters.h"

/* Where one tally's counters lie. Its cells are its bins in C order, apart from frequencies, with some more:
 * - with `overflow`, one at the end of each axis but the source's, for what fell outside that axis;
 * - on voxels, one at the end of x, y and z, which stays empty;
 * - a last one for all that is in no bin. A sensitivity has one for each pair of a source and a detector.
 * An adjoint tally instead has the counters of its Fields as its cells, then the last one, and then its
 * signals: see tally/adjoint.h. Their quantum is `product_quantum`. */
typedef struct {
    uint64_t first; /* the counter of cell 0 */
    uint64_t bins;  /* as users see them */
    uint64_t cells; /* without the last */
    uint64_t width; /* counters in a cell */
    double quantum; /* the weight, or weight times length, that one count stands for */
    /* Sums over histories lie once and twice this far after a counter: the two parts of its squares, or for
     * a sensitivity its squares and its products with the signal. 0 where errors come from batches. */
    uint64_t squares;
    /* The power of the detector that it belongs to, or for a sensitivity those of all, which lie side by
     * side. */
    struct {
        uint64_t first, squares;
        double quantum;
    } signals;
    double product_quantum;
    bool has_signs;   /* of a detector: as in its Layout */
    const Mesh *mesh; /* of a tally on elements, for their volumes; NULL until a stored scene has its mesh */
    const Scene *scene; /* of a sensitivity, for its pairs */
} TallyLayout;

/* A detector's means of one kind. Each separate source has `count` of them, each with its MEAN_PARTS. */
typedef struct {
    uint64_t first, count;
    double quantum; /* 0 without any, and in a stored result that lacks them */
} MeanLayout;

static inline uint64_t mean_counter(const MeanLayout *means, uint64_t source, uint64_t index) {
    return means->first + (source * means->count + index) * MEAN_PARTS;
}

typedef struct {
    uint64_t counters;
    /* The first `scores` counters are the totals, the detectors' powers and means, the derivatives and the
     * ROIs. Their squares follow, as in a TallyLayout; `squares` is 0 for a stored result that lacks them. */
    uint64_t scores, squares;
    /* With importance: the first of the FOURTH_BANDS for each detector's power and then for each ROI, from
     * each separate source. Otherwise 0. */
    uint64_t fourths;
    uint64_t totals; /* the balance and the regions */
    double balance_quantum, region_quantum;
    MeanLayout means[MAX_DETECTORS][MEAN_KINDS];
    uint64_t derivatives; /* the first of TOTAL_OF_REGIONS counters for each derivative of the balance */
    double derivative_quantum;
    uint64_t rois; /* the first counter of theirs: one for each ROI and separate source */
    double roi_quanta[MAX_ROIS];
    uint64_t emission; /* the first of the TOTAL_OF_REGIONS of emitted light, or 0 */
    uint64_t launches; /* the first of the LAUNCH_PARTS of each source, or 0; see counts_launches */
    double launch_quantum;
    bool has_signs; /* some photons carry negative weight */
    TallyLayout tallies[MAX_TALLIES];
    TallyLayout detectors[MAX_DETECTORS][DETECTOR_PARTS]; /* without bins where a detector lacks the part */
} Layout;

/* A scene from a result has that result's quanta; any other gets those of a new run. */
Layout layout_of(const Scene *scene);
/* The same counters as blocks, in the order of the counters and of Scene.quanta. Returns their count; with
 * `blocks` NULL it only counts. */
size_t layout_blocks(const Scene *scene, Block *blocks);

/* False if the detector lacks the part. The tally is named for the part, and borrows from the scene. */
bool detector_tally(const Scene *scene, const Detector *detector, DetectorPart part, Tally *tally);

/* The pairs of a source and a detector that a sensitivity has; 1 for other tallies. */
uint64_t tally_pairs(const Tally *tally);
/* The counter of a pair's detected power. */
uint64_t signal_counter(const TallyLayout *layout, uint64_t pair);

/* The counter of a bin that is numbered in C order; for a transform, that of its PART_COSINE. */
uint64_t bin_counter(const Tally *tally, const TallyLayout *layout, uint64_t bin);

#endif
