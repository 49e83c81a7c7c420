#include "cli/target.h"

#include "config/number.h"
#include "result/watch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool parse_share(const char *text, double *share) {
    char number[NAME_SIZE];
    const size_t length = strcspn(text, " %");
    const char *rest = text + length + strspn(text + length, " ");
    if (length >= sizeof number || (*rest && strcmp(rest, "%") != 0)) return false;
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    if (!parse_real(number, share)) return false;
    if (*rest) *share /= 100;
    return true;
}

bool target_from_arguments(const Arguments *arguments, Target *target, TurbidError *error) {
    const char *text = option_value(arguments, "precision");
    *target = (Target){.watch = option_value(arguments, "watch")};
    if (!text) return !target->watch || refuse(error, "--watch needs --precision");
    if (strchr(text, ',')) return refuse(error, "--precision: '%s' " COMMA_ADVICE, text);
    return (parse_share(text, &target->precision) && target->precision >= TIGHTEST_PRECISION &&
            target->precision < 1) ||
           refuse(error, "--precision must be at least %g and below 1, as in 0.01 or 1%%, not '%s'",
                  TIGHTEST_PRECISION, text);
}

void target_print(const Result *result) {
    const Summary *summary = &result->summary;
    if (!(summary->precision_target > 0)) return;
    printf("precision of %s: ", watch_name(&result->scene, summary->precision_watch));
    if (isfinite(summary->precision_reached))
        printf("%.3g%%", 100 * summary->precision_reached);
    else
        fputs("unknown", stdout);
    printf("; the target of %g%% is %s\n", 100 * summary->precision_target,
           summary->precision_met ? "met" : "not met");
}

void target_warn(const Result *result) {
    const Summary *summary = &result->summary;
    if (!(summary->precision_target > 0) || summary->precision_met || !summary_is_done(summary)) return;
    fprintf(stderr,
            "turbid: warning: the precision of %g%% was not reached at the cap of %" PRIu64 " photons: %s ",
            100 * summary->precision_target, summary->photons,
            watch_name(&result->scene, summary->precision_watch));
    const double excess = summary->precision_reached / summary->precision_target;
    if (!isfinite(excess))
        fputs("has no signal, or too few histories for an error bar; a larger -n extends the run\n", stderr);
    else if (excess <= 1)
        fputs("rests on too few photons to trust its error; a larger -n extends the run\n", stderr);
    else
        fprintf(stderr, "has %.3g%%; it needs about %.2g photons, and a larger -n extends the run\n",
                100 * summary->precision_reached, (double)summary->photons * excess * excess);
}
