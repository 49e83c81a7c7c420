#include "sums/histories.h"

#include "sums/squares.h"

#include <math.h>

Moments history_moments(const Sums *sums, uint64_t counter, uint64_t squares, uint64_t shares) {
    if (!sums->items) return (Moments){0};
    return (Moments){sums_total(sums, counter),
                     sums_total(sums, counter + squares) +
                         ldexp(sums_total(sums, counter + 2 * squares), SQUARE_LOW_BITS),
                     (double)sums->items / (double)shares};
}

double effective_histories(Moments moments) {
    return moments.squares > 0 ? moments.sum * moments.sum / moments.squares : 0;
}

double error_of_sum(Moments moments) {
    const double spread = moments.squares - moments.sum * moments.sum / moments.histories;
    /* What is left of equal scores is rounding. */
    if (spread < 0x1p-50 * moments.squares) return 0;
    return sqrt(spread * moments.histories / (moments.histories - 1));
}
