#include "scene/irf.h"

#include "config/vocabulary.h"
#include "scene/table_keys.h"

NumberTable irf_trimmed(const NumberTable *irf) {
    NumberTable lit = {irf->values, irf->rows, irf->columns, NULL};
    for (; lit.rows > 2 && lit.values[1] == 0 && lit.values[3] == 0; lit.rows--) lit.values += 2;
    while (lit.rows > 2 && lit.values[2 * lit.rows - 1] == 0 && lit.values[2 * lit.rows - 3] == 0) lit.rows--;
    return lit;
}

double irf_area(const NumberTable *irf) {
    double area = 0;
    for (const double *row = irf->values; row < irf->values + 2 * (irf->rows - 1); row += 2)
        area += (row[2] - row[0]) * (row[1] + row[3]) / 2;
    return area;
}

static bool check_table(const NumberTable *table, const Node *rows, TurbidError *error) {
    char unit[HEADING_WORD_SIZE];
    if (table_heading_has(rows, WORD_LIST("fs", "ps", "us", "ms", "picoseconds", "channel", "chan"), unit))
        return refuse_node(error, rows, "the header says '%s', but times must be in ns", unit);
    if (table->rows > MAX_IRF_ROWS)
        return refuse_node(error, rows, "a response may have at most %d rows", MAX_IRF_ROWS);
    return table_check_curve(table, rows, "time", error);
}

static bool read_irf(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_table);
}

const ValueType IRF_VALUE = {read_irf, table_write};

static double peak_time(const NumberTable *irf) {
    const double *peak = irf->values;
    for (const double *row = peak; row < irf->values + 2 * irf->rows; row += 2)
        if (row[1] > peak[1]) peak = row;
    return peak[0];
}

bool irf_check(const Detector *detector, const Node *node, TurbidError *error) {
    if (!detector->irf.rows) return true;
    const Node *key = node_find(node, "irf");
    if (!detector->time.bins)
        return detector->modulation.bins || refuse_node(error, key, "this needs 'time' or 'modulation'");
    const NumberTable irf = irf_trimmed(&detector->irf);
    if (peak_time(&irf) >= detector->time.to)
        return refuse_node(error, key,
                           "it peaks at %g ns, past the end of 'time' at %g ns; give its times in ns, and on "
                           "the clock of that axis",
                           peak_time(&irf), detector->time.to);
    return irf_duration(&irf) / axis_width(&detector->time) <= MAX_IRF_BINS ||
           refuse_node(error, key, "it lasts %g ns, which is more than %d bins of 'time'", irf_duration(&irf),
                       MAX_IRF_BINS);
}
