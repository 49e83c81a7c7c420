#include "api/mcx_report.h"

#include "api/events.h"
#include "api/result.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

void mcx_print_version(FILE *stream) {
    fprintf(stream, "turbid %s, which takes the flags and files of this MCX:\n", turbid_version());
    fputs("MCX Revision:\t0\nVersion:\tv2025.10\nMajor:\t\t2\nMinor:\t\t8\n", stream);
}

/* One device, since -G chooses nothing. */
void mcx_print_devices(FILE *stream) {
    fprintf(stream, "GPU Information\nDevice 1 of 1:\t\tturbid %s\nGlobal Memory:\t\t%.0f B\n",
            turbid_version(), (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    fprintf(stream, "Number of Cores:\t%ld\nBack ends:\t", sysconf(_SC_NPROCESSORS_ONLN));
    for (size_t i = 0; turbid_backend_name(i); i++)
        fprintf(stream, "%c%s", i ? ' ' : '\t', turbid_backend_name(i));
    fputc('\n', stream);
}

/* 0 for a part that the balance lacks. */
static double share(const TurbidResult *result, const char *part) {
    double mean = 0, standard_error;
    turbid_result_total(result, part, &mean, &standard_error, &(TurbidError){0});
    return mean;
}

static bool count_detected(TurbidResult *result, double *count, TurbidError *error) {
    const char *name;
    for (size_t i = 0; (name = turbid_estimate_name(result, i)); i++)
        for (size_t bin = 0; has_extension(name, "/packets") && bin < turbid_tally_size(result, name);
             bin++) {
            double packets, standard_error;
            TRY(turbid_tally_read(result, name, bin, 1, &packets, &standard_error, error));
            *count += packets;
        }
    return true;
}

static bool pass_warnings(void *listener, const TurbidEvent *event) {
    return event->kind == TURBID_TEXT || emit(listener, *event);
}

bool mcx_report(TurbidResult *result, const TurbidListener *listener, TurbidError *error) {
    const Summary *summary = &result->result.summary;
    const double entered = fmax(1 - share(result, "missed") - share(result, "specular"), 0);
    double detected = 0;
    TRY(count_detected(result, &detected, error));
    TRY(turbid_result_report(result, NULL, &(TurbidListener){pass_warnings, (void *)listener}, error));
    Printer printer;
    TRY(printer_open(&printer, listener, error));
    FILE *out = printer.stream;
    fprintf(out, "turbid %s on %s, with seed %" PRIu64 "\n", summary->version, summary->backend,
            summary->seed);
    if (result->result.scene.detector_count) fprintf(out, "detected %.0f photons\n", detected);
    fprintf(out, "simulated %" PRIu64 " photons (%" PRIu64 ") with %" PRIu64 " threads\n", summary->photons,
            summary->photons, summary->ranks * summary->threads);
    fprintf(out, "MCX simulation speed: %.2f photon/ms\n", summary->photons_per_second / 1000);
    fprintf(out, "total simulated energy: %.2f\tabsorbed: %.5f%%\n", entered * (double)summary->photons,
            entered > 0 ? 100 * share(result, "absorbed") / entered : 0);
    printer_close(&printer);
    return true;
}
