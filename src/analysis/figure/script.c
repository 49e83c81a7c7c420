#include "analysis/figure/script.h"

#include "base/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* A map longer than this against its width would be a sliver at true scale. */
static const double MOST_ELONGATION = 5;
/* The share of a map's non-zero bins that may lie below its logarithmic scale: a few faint ones would
 * otherwise take up half the colours. */
static const double FAINT_SHARE = 0.005;

static const char VIRIDIS[] = "0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', 4 '#21918c', "
                              "5 '#28ae80', 6 '#5ec962', 7 '#addc30', 8 '#fde725'";

static const char *const CURVE_COLOURS[MAX_CURVES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                      "#e69f00", "#56b4e9", "#000000", "#808080"};

enum { MOST_NAMED_TICS = 12, MOST_ERROR_BARS = 100, LETTERS_ACROSS = 70 };

typedef struct {
    double low, high;
    bool logarithmic;
} Scale;

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

/* The bytes of the UTF-8 character that starts the text; 0 for one that is cut short or in another encoding.
 */
static size_t character_bytes(const char *text) {
    const unsigned char first = (unsigned char)*text;
    const size_t bytes = first < 0x80   ? 1
                         : first < 0xc2 ? 0
                         : first < 0xe0 ? 2
                         : first < 0xf0 ? 3
                         : first < 0xf5 ? 4
                                        : 0;
    for (size_t i = 1; i < bytes; i++)
        if (!continues_character(text[i])) return 0;
    return bytes;
}

/* For use between double quotes. With every byte in octal, none can end the string or start a command. */
static void write_bytes(FILE *script, const char *text, bool is_format) {
    while (*text) {
        const size_t bytes = character_bytes(text);
        if (!bytes) fputs("\ufffd", script);
        if (is_format && *text == '%') fputc('%', script);
        for (size_t i = 0; i < bytes; i++)
            fprintf(script, "\\%03o", (unsigned char)text[i] < ' ' ? ' ' : (unsigned char)text[i]);
        text += bytes ? bytes : 1;
    }
}

static void write_escaped(FILE *script, const char *text) { write_bytes(script, text, false); }

/* gnuplot cuts a tic's label after 49 bytes. Names mostly differ at an end, so a long one loses its middle.
 */
static Text shortened(const char *name) {
    enum { MOST_BYTES = 49, KEPT_BYTES = 20 };
    Text text = {0};
    if (strlen(name) <= MOST_BYTES) {
        text_list(&text, "%s", name);
        return text;
    }
    const char *head = name + KEPT_BYTES, *tail = strchr(name, '\0') - KEPT_BYTES;
    while (head > name && continues_character(*head)) head--;
    while (continues_character(*tail)) tail++;
    text_list(&text, "%.*s\u2026%s", (int)(head - name), name, tail);
    return text;
}

static void write_units(FILE *script, const char *units) {
    for (const char *at = units; *at; at++) {
        if (at[0] == '^' && (at[1] == '2' || at[1] == '3'))
            write_escaped(script, *++at == '2' ? "\u00b2" : "\u00b3");
        else
            write_escaped(script, (const char[5]){*at});
    }
}

static void write_label(FILE *script, const char *axis, Label label) {
    fprintf(script, "set %slabel \"", axis);
    write_escaped(script, label.name);
    if (strcmp(label.units, "1") != 0) {
        fputs(" (", script);
        write_units(script, label.units);
        fputs(")", script);
    }
    fputs("\" noenhanced\n", script);
}

static void write_title(FILE *script, const Figure *figure) {
    fputs("set title \"", script);
    write_escaped(script, figure->title);
    if (figure->subtitle) {
        fputs("\\n", script);
        write_escaped(script, figure->subtitle);
    }
    fputs("\" noenhanced\n", script);
}

/* Powers of ten alone would leave a short axis bare. */
static void write_log_tics(FILE *script, const char *name, const FigureAxis *axis) {
    fprintf(script, "set logscale %s\n", name);
    if (axis->to > 1000 * axis->from) return;
    for (int32_t power = (int32_t)floor(log10(axis->from)); pow(10, power) < axis->to; power++)
        fprintf(script, "set %stics add (2e%d, 5e%d)\n", name, power, power);
}

static void write_named_tics(FILE *script, const char *name, const FigureAxis *axis) {
    size_t longest = 0, count = 0;
    for (size_t i = 0; i < axis->bins; i += 1 + (axis->bins - 1) / MOST_NAMED_TICS, count++) {
        const Text label = shortened(axis->names[i]);
        if (strlen(label.chars) > longest) longest = strlen(label.chars);
        fprintf(script, "set %stics %s (\"", name, i ? "add" : "noenhanced");
        write_bytes(script, label.chars, true); /* a tic's label is a format, as of printf */
        fprintf(script, "\" %.17e)\n", axis->points[i]);
    }
    if (*name == 'x' && count * (longest + 1) > LETTERS_ACROSS)
        fputs("set xtics rotate by 45 right\n", script);
}

static void write_axis(FILE *script, const char *name, const FigureAxis *axis) {
    write_label(script, name, axis->label);
    fprintf(script, "set %srange [%.17e:%.17e]\n", name, axis->downwards ? axis->to : axis->from,
            axis->downwards ? axis->from : axis->to);
    if (axis->logarithmic) write_log_tics(script, name, axis);
    if (axis->names) write_named_tics(script, name, axis);
    for (size_t i = 0; i < axis->mark_count; i++)
        fprintf(script,
                *name == 'x' ? "set arrow from first %.17e, graph 0 rto graph 0, graph 1 %s '#808080'\n"
                             : "set arrow from graph 0, first %.17e rto graph 1, graph 0 %s 'white'\n",
                axis->marks[i], "nohead front dashtype 2 linecolor");
}

static void write_scale(FILE *script, const char *name, Label label, Scale scale) {
    write_label(script, name, label);
    fprintf(script, "set %srange [%.17e:%.17e]\n", name, scale.low, scale.high);
    if (scale.logarithmic) fprintf(script, "set logscale %s\nset format %s '10^{%%L}'\n", name, name);
}

static size_t value_count(const Figure *figure) {
    return figure->across.bins * (figure->up.bins ? figure->up.bins : 1);
}

static double error_at(const Figure *figure, size_t bin) {
    return figure->errors && isfinite(figure->errors[bin]) ? figure->errors[bin] : 0;
}

static Scale whole_decades(Scale scale) {
    return (Scale){pow(10, ceil(log10(scale.low)) - 1), pow(10, floor(log10(scale.high)) + 1), true};
}

/* A logarithmic scale would show negative light as none. */
static bool is_linear(const Figure *figure) {
    for (size_t bin = 0; !figure->linear && bin < value_count(figure); bin++)
        if (figure->values[bin] < 0) return true;
    return figure->linear;
}

/* Spans the values and the top of their band. With none above zero it cannot be logarithmic. */
static Scale scale_of(const Figure *figure) {
    double least = 0, least_nonzero = INFINITY, greatest = 0;
    for (size_t bin = 0; bin < value_count(figure); bin++) {
        const double value = figure->values[bin];
        least = fmin(least, value);
        if (value > 0) least_nonzero = fmin(least_nonzero, value);
        greatest = fmax(greatest, value + error_at(figure, bin));
    }
    if (is_linear(figure) || isinf(least_nonzero))
        return (Scale){least, greatest > least ? greatest : 1, false};
    return (Scale){least_nonzero, greatest, true};
}

static size_t count_lit_below(const Figure *figure, double limit) {
    size_t count = 0;
    for (size_t bin = 0; bin < value_count(figure); bin++)
        count += figure->values[bin] > 0 && figure->values[bin] < limit;
    return count;
}

static Scale colour_scale(const Figure *figure) {
    Scale scale = scale_of(figure);
    if (!scale.logarithmic) return scale;
    const size_t faint = (size_t)(FAINT_SHARE * (double)count_lit_below(figure, INFINITY));
    while (count_lit_below(figure, 2 * scale.low) <= faint) scale.low *= 2;
    /* Only powers of ten are labelled, and a bar needs two labels. */
    return scale.high < 100 * scale.low ? whole_decades(scale) : scale;
}

static double bin_width(const FigureAxis *axis) { return (axis->to - axis->from) / (double)axis->bins; }

static void write_outline(FILE *script, const Outline *outline) {
    fputs("$outline << END\n", script);
    for (const Segment *line = outline->segments; line < outline->segments + outline->count; line++)
        fprintf(script, "%.12g %.12g\n%.12g %.12g\n\n", line->from[0], line->from[1], line->to[0],
                line->to[1]);
    fputs("END\nset clip two\n", script);
}

static void write_cells(FILE *script, const Figure *figure) {
    fputs("plot '-' using 1:3:1:2:3:4:5 with boxxyerror fillstyle solid linecolor palette\n", script);
    const bool linear = is_linear(figure);
    for (size_t bin = 0; bin < value_count(figure); bin++) {
        const size_t column = bin % figure->across.bins, row = bin / figure->across.bins;
        const double value = figure->values[bin];
        if (value > 0 || (linear && !isnan(value)))
            fprintf(script, "%.12g %.12g %.12g %.12g %.9g\n", figure_edge(&figure->across, column),
                    figure_edge(&figure->across, column + 1), figure_edge(&figure->up, row),
                    figure_edge(&figure->up, row + 1), value);
    }
    fputs("e\n", script);
}

static void write_map(FILE *script, const Figure *figure) {
    const FigureAxis *across = &figure->across, *up = &figure->up;
    write_axis(script, "y", up);
    write_scale(script, "cb", figure->quantity, colour_scale(figure));
    const double ratio = (up->to - up->from) / (across->to - across->from);
    if (figure->same_scale && fmax(ratio, 1 / ratio) <= MOST_ELONGATION) fputs("set size ratio -1\n", script);
    fprintf(script, "set palette defined (%s)\n", VIRIDIS);
    /* Pixels that are not numbers are transparent, and show this. */
    fputs("set object rectangle from graph 0,0 to graph 1,1 behind fillcolor '#e4e4e4' fillstyle solid "
          "noborder\n"
          "set rmargin at screen 0.82\nset cblabel offset 1,0\n",
          script);
    if (up->points) {
        write_cells(script, figure);
        return;
    }
    if (figure->outline.count) write_outline(script, &figure->outline);
    fprintf(script,
            "plot '-' binary array=(%zu,%zu) format='%%float64' dx=%.17e dy=%.17e origin=(%.17e,%.17e) "
            "with image%s\n",
            across->bins, up->bins, bin_width(across), bin_width(up), across->from + bin_width(across) / 2,
            up->from + bin_width(up) / 2,
            figure->outline.count ? ", $outline with lines linecolor 'white'" : "");
    const bool linear = is_linear(figure);
    for (size_t bin = 0; bin < value_count(figure); bin++) {
        const double value = figure->values[bin];
        const double pixel = value > 0 || linear ? value : NAN;
        fwrite(&pixel, sizeof pixel, 1, script);
    }
}

/* Each bin is a level step, or a point. A blank line breaks the curve where a logarithmic scale has no place
 * for it. */
static void write_steps(FILE *script, const Figure *figure, size_t row, Scale scale) {
    fprintf(script, "$steps%.0zu << END\n", row);
    for (size_t bin = 0; bin < figure->across.bins; bin++) {
        const size_t cell = row * figure->across.bins + bin;
        const double value = figure->values[cell], error = error_at(figure, cell);
        if (isnan(value) || (scale.logarithmic && value <= 0)) {
            fputs("\n", script);
            continue;
        }
        const double *points = figure->across.points;
        for (size_t edge = bin; edge <= bin + !points; edge++)
            fprintf(script, "%.17g %.9g %.9g %.9g\n",
                    points ? points[bin] : figure->across.from + bin_width(&figure->across) * (double)edge,
                    value, fmax(value - error, scale.low), value + error);
    }
    fputs("END\n", script);
}

static void write_family(FILE *script, const Figure *figure) {
    const Label label = figure->up.label;
    fputs("set grid linetype 1 linecolor '#e4e4e4'\nset key outside right top noenhanced title \"", script);
    write_escaped(script, label.name);
    if (strcmp(label.units, "1") != 0) fprintf(script, " (%s)", label.units);
    fputs("\" noenhanced\nplot ", script);
    const char *marks = figure->errors ? "1:2:3:4 with yerrorbars pointtype 7 pointsize 0.5"
                                       : "1:2 with points pointtype 7 pointsize 0.8";
    for (size_t row = 0; row < figure->up.bins; row++) {
        const bool has_bars = figure->across.points && figure->across.bins <= MOST_ERROR_BARS;
        fprintf(script, "$steps%.0zu using %s linecolor '%s', ", row,
                has_bars ? marks : "1:3:4 with filledcurves fillstyle transparent solid 0.25 noborder",
                CURVE_COLOURS[row]);
        fprintf(script, "$steps%.0zu using 1:2 with lines linewidth 1.5 linecolor '%s' title \"", row,
                CURVE_COLOURS[row]);
        write_escaped(script, shortened(figure->curve_names[row]).chars);
        fputs(row + 1 < figure->up.bins ? "\", " : "\"\n", script);
    }
}

static void write_curve(FILE *script, const Figure *figure) {
    Scale scale = scale_of(figure);
    if (scale.logarithmic)
        scale = whole_decades(scale);
    else
        scale.high += 0.05 * (scale.high - scale.low);
    write_scale(script, "y", figure->quantity, scale);
    for (size_t row = 0; row == 0 || row < figure->up.bins; row++) write_steps(script, figure, row, scale);
    if (figure->curve_names) {
        write_family(script, figure);
        return;
    }
    if (figure->values[figure->across.bins - 1] > figure->values[0]) fputs("set key left\n", script);
    if (!figure->errors) fputs("unset key\n", script);
    fputs("set grid linetype 1 linecolor '#e4e4e4'\nset rmargin 4\nplot ", script);
    if (figure->across.points) {
        if (!figure->across.names) fputs("$steps using 1:2 with lines linecolor '#a9c8e8', ", script);
        fputs("$steps using 1:2:3:4 with yerrorbars pointtype 7 linecolor '#17457a' "
              "title '\u00b1 1 standard error'\n",
              script);
        return;
    }
    if (figure->errors)
        fputs("$steps using 1:3:4 with filledcurves fillcolor '#a9c8e8' fillstyle solid noborder "
              "title '\u00b1 1 standard error', ",
              script);
    fputs("$steps using 1:2 with lines linewidth 1.5 linecolor '#17457a' notitle\n", script);
}

void script_write(FILE *script, const Figure *figure) {
    fputs("set encoding utf8\nset tics out nomirror scale 0.6,0.3\nset key noautotitle samplen 2 height 1\n",
          script);
    write_title(script, figure);
    write_axis(script, "x", &figure->across);
    (figure->up.bins && !figure->curve_names ? write_map : write_curve)(script, figure);
}
