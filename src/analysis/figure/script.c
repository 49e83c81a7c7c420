#include "analysis/figure/script.h"

#include "analysis/figure/overlays.h"
#include "analysis/figure/quote.h"
#include "analysis/figure/scale.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *empty, *line; /* the colours of bins that have no value, and of what is drawn over the map */
} Inks;

static const Inks SEQUENTIAL_INKS = {"#bdbdbd", "white"}, DIVERGING_INKS = {"#d9d9d9", "#404040"},
                  SCENE_INKS = {"white", "#404040"};

static const char VIRIDIS[] = "0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', 4 '#21918c', "
                              "5 '#28ae80', 6 '#5ec962', 7 '#addc30', 8 '#fde725'";

static const char *const CURVE_COLOURS[MAX_CURVES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                      "#e69f00", "#56b4e9", "#000000", "#808080"};

/* Light, so that lines and markers show on them. */
static const char *const CLASS_COLOURS[] = {"#f3d9b1", "#a6cee3", "#fb9a99", "#b2df8a", "#cab2d6", "#fdbf6f",
                                            "#8dd3c7", "#ffffb3", "#bc80bd", "#bdbdbd", "#80b1d3", "#fccde5",
                                            "#c49c74", "#66c2a5", "#e5c100", "#8c96c6"};
enum { CLASS_COLOUR_COUNT = sizeof CLASS_COLOURS / sizeof *CLASS_COLOURS };

enum { MOST_NAMED_TICS = 12, MOST_ERROR_BARS = 100, LETTERS_ACROSS = 70 };
enum { LONGEST_SIDE_TITLE = 16 }; /* a legend with a longer one goes below, so as not to squeeze the plot */

/* After an opening quotation mark. */
static void write_titles(FILE *script, const Figure *figure) {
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
    if (axis->to > 1000 * axis->from) {
        fprintf(script, "set format %s '10^{%%L}'\n", name);
        return;
    }
    fprintf(script, "set format %s '%%g'\n", name);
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

static void write_axis(FILE *script, const char *name, const FigureAxis *axis, const char *ink) {
    write_label(script, name, axis->label);
    fprintf(script, "set %srange [%.17e:%.17e]\n", name, axis->downwards ? axis->to : axis->from,
            axis->downwards ? axis->from : axis->to);
    if (axis->logarithmic) write_log_tics(script, name, axis);
    if (axis->names) write_named_tics(script, name, axis);
    for (size_t i = 0; i < axis->mark_count; i++)
        fprintf(script,
                *name == 'x' ? "set arrow from first %.17e, graph 0 rto graph 0, graph 1 %s '%s'\n"
                             : "set arrow from graph 0, first %.17e rto graph 1, graph 0 %s '%s'\n",
                axis->marks[i], "nohead front dashtype 2 linecolor", ink);
}

/* Zero, and the powers of ten beyond the knee. */
static void write_signed_tics(FILE *script, Scale scale) {
    fputs("set cbtics ('0' 0", script);
    for (int32_t power = (int32_t)lround(log10(scale.knee)); pow(10, power) <= fmax(scale.high, -scale.low);
         power++)
        fprintf(script, ", '10^{%d}' %.9e, '\u221210^{%d}' %.9e", power, scale_place(scale, pow(10, power)),
                power, scale_place(scale, -pow(10, power)));
    fputs(")\n", script);
}

static void write_scale(FILE *script, const char *name, Label label, Scale scale) {
    write_label(script, name, label);
    fprintf(script, "set %srange [%.17e:%.17e]\n", name, scale_place(scale, scale.low),
            scale_place(scale, scale.high));
    if (scale.knee > 0) write_signed_tics(script, scale);
    /* gnuplot's own format gives small numbers too few digits to tell them apart. */
    if (!scale.logarithmic && scale.knee == 0) fprintf(script, "set format %s '%% .7g'\n", name);
    if (!scale.logarithmic) return;
    fprintf(script, "set logscale %s\nset format %s '10^{%%L}'\n", name, name);
    /* A range that is given may hold fewer than two powers of ten. */
    if (floor(log10(scale.high) + 1e-9) > ceil(log10(scale.low) - 1e-9)) return;
    const double middle = sqrt(scale.low) * sqrt(scale.high);
    fprintf(script, "set %stics ('%g' %.17e, '%.3g' %.17e, '%g' %.17e)\n", name, scale.low, scale.low, middle,
            middle, scale.high, scale.high);
}

static double bin_width(const FigureAxis *axis) { return (axis->to - axis->from) / (double)axis->bins; }

static void write_cells(FILE *script, const Figure *figure, Scale scale) {
    fputs("plot '-' using 1:3:1:2:3:4:5 with boxxyerror fillstyle solid linecolor palette", script);
    overlays_plot(script, figure, "white");
    for (size_t bin = 0; bin < figure_value_count(figure); bin++) {
        const size_t column = bin % figure->across.bins, row = bin / figure->across.bins;
        const double place = scale_place(scale, figure->values[bin]);
        if (!isnan(place))
            fprintf(script, "%.12g %.12g %.12g %.12g %.9g\n", figure_edge(&figure->across, column),
                    figure_edge(&figure->across, column + 1), figure_edge(&figure->up, row),
                    figure_edge(&figure->up, row + 1), place);
    }
    fputs("e\n", script);
}

static void write_image(FILE *script, const Figure *figure, Scale scale, const char *ink) {
    const FigureAxis *across = &figure->across, *up = &figure->up;
    fprintf(script,
            "plot '-' binary array=(%zu,%zu) format='%%float64' dx=%.17e dy=%.17e origin=(%.17e,%.17e) with "
            "image",
            across->bins, up->bins, bin_width(across), bin_width(up), across->from + bin_width(across) / 2,
            up->from + bin_width(up) / 2);
    overlays_plot(script, figure, ink);
    for (size_t bin = 0; bin < figure_value_count(figure); bin++) {
        const double pixel = scale_place(scale, figure->values[bin]);
        fwrite(&pixel, sizeof pixel, 1, script);
    }
}

static void write_palette(FILE *script, Scale scale) {
    const double low = scale_place(scale, scale.low), high = scale_place(scale, scale.high);
    if (scale.diverges)
        fprintf(script,
                "set palette defined (-1.0 '#053061', %.9f '#4393c3', %.9f 'white', %.9f '#d6604d', 1.0 "
                "'#67001f')\n",
                -1 - low / (high - low), -1 - 2 * low / (high - low), -low / (high - low));
    else
        fprintf(script, "set palette defined (%s)\n", VIRIDIS);
}

/* The colour bar is the key. With too many classes for a colour each, it names only some. */
static void write_classes(FILE *script, const Figure *figure) {
    const size_t count = figure->class_count;
    if (!count) {
        fputs("unset colorbox\nset cbrange [0:1]\n", script);
        return;
    }
    fprintf(script, "set cbrange [-0.5:%zu.5]\nset palette defined (", count - 1);
    if (count > CLASS_COLOUR_COUNT) fputs(VIRIDIS, script);
    for (size_t i = 0; i < count && count <= CLASS_COLOUR_COUNT; i++)
        fprintf(script, "%s%zu '%s', %zu '%s'", i ? ", " : "", i, CLASS_COLOURS[i], i + 1, CLASS_COLOURS[i]);
    fputs(")\nset rmargin at screen 0.76\n", script);
    for (size_t i = 0; i < count; i += 1 + (count - 1) / CLASS_COLOUR_COUNT) {
        fprintf(script, "set cbtics %s (\"", i ? "add" : "noenhanced scale 0");
        write_bytes(script, shortened(figure->class_names[i]).chars, true);
        fprintf(script, "\" %zu)\n", i);
    }
}

static void write_map(FILE *script, const Figure *figure) {
    const Scale scale = figure->class_names ? (Scale){0} : colour_scale(figure);
    const Inks *inks = figure->is_scene ? &SCENE_INKS : scale.diverges ? &DIVERGING_INKS : &SEQUENTIAL_INKS;
    write_axis(script, "y", &figure->up, inks->line);
    if (figure_true_ratio(figure) > 0) fputs("set size ratio -1\n", script);
    /* Pixels that are not numbers are transparent, and show this. */
    fprintf(
        script,
        "set object rectangle from graph 0,0 to graph 1,1 behind fillcolor '%s' fillstyle solid noborder\n",
        inks->empty);
    fputs("set rmargin at screen 0.79\nset cblabel offset 1,0\n", script);
    if (figure->class_names)
        write_classes(script, figure);
    else {
        write_scale(script, "cb", figure->quantity, scale);
        write_palette(script, scale);
    }
    overlays_define(script, figure);
    if (figure->up.points)
        write_cells(script, figure, scale);
    else
        write_image(script, figure, scale, inks->line);
}

/* Each bin is a level step, or a point. A blank line breaks the curve where a logarithmic scale has no place
 * for it. */
static void write_steps(FILE *script, const Figure *figure, size_t row, Scale scale) {
    fprintf(script, "$steps%.0zu << END\n", row);
    for (size_t bin = 0; bin < figure->across.bins; bin++) {
        const size_t cell = row * figure->across.bins + bin;
        const double value = figure->values[cell], error = figure_error(figure, cell);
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
    fputs("set grid linetype 1 linecolor '#e4e4e4'\nset key noenhanced ", script);
    fputs(strlen(label.name) > LONGEST_SIDE_TITLE ? "bmargin center horizontal title \" \\n"
                                                  : "outside right top title \"",
          script);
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
    const Scale scale = curve_scale(figure);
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

/* In shares of the picture, which is 5 wide to 4 high. Only the panels on the left and at the bottom keep
 * their axes. */
static void place_panel(FILE *script, const Figure *panel, size_t row, size_t column) {
    const double ratio = figure_true_ratio(panel) > 0 ? figure_true_ratio(panel) : 1;
    const double width = 0.15 * fmin(1 / ratio, 1), height = 0.1875 * fmin(ratio, 1);
    const double left = 0.11 + (width + 0.01) * (double)column, top = 0.9 - (height + 0.0125) * (double)row;
    fprintf(script, "set lmargin at screen %.4f\nset rmargin at screen %.4f\n", left, left + width);
    fprintf(script, "set tmargin at screen %.4f\nset bmargin at screen %.4f\n", top, top - height);
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(panel, way);
        const char *name = way ? "y" : "x";
        write_axis(script, name, axis, "black");
        const double middle = (axis->from + axis->to) / 2, step = (axis->to - axis->from) / 4;
        if (way ? column == 0 : row == GRID_SIDE - 1)
            fprintf(
                script,
                "set %stics out nomirror scale 0.5 font ',11' ('%.3g' %.17e, '%.3g' %.17e, '%.3g' %.17e)\n",
                name, middle - step, middle - step, middle, middle, middle + step, middle + step);
        else
            fprintf(script, "unset %stics\nunset %slabel\n", name, name);
    }
}

/* The first panel has the upper colour bar, and the ratios share the lower. */
static void write_panel(FILE *script, const Figure *figure, size_t index) {
    Figure panel = *figure;
    panel.values += index * figure_value_count(figure);
    panel.range = (ValueRange){0};
    if (index) {
        const double high = figure->range.has_high ? figure->range.high : 1;
        panel.range = (ValueRange){true, true, figure->range.has_low ? figure->range.low : -fabs(high), high};
        panel.linear = true;
    }
    const Scale scale = colour_scale(&panel);
    place_panel(script, &panel, index / GRID_SIDE, index % GRID_SIDE);
    fputs("unset logscale cb\nset format cb '%g'\nset cbtics autofreq\nunset colorbox\n", script);
    if (index < 2)
        fprintf(script, "set colorbox user origin 0.78,%s size 0.025,0.36\n", index ? "0.115" : "0.54");
    Text ratio = {0};
    text_list(&ratio, "element / %s", figure->panel_names[0]);
    write_scale(script, "cb", index ? (Label){ratio.chars, "1"} : figure->quantity, scale);
    write_palette(script, scale);
    fputs("set label 1 \"", script);
    write_escaped(script, figure->panel_names[index]);
    fprintf(script, "\" at graph 0.04,0.9 front noenhanced font ',12' textcolor '%s'\n",
            index ? "black" : "white");
    write_image(script, &panel, scale, "black");
}

static void write_grid(FILE *script, const Figure *figure) {
    fputs("set multiplot title \"", script);
    write_titles(script, figure);
    fprintf(
        script,
        "set object rectangle from graph 0,0 to graph 1,1 behind fillcolor '%s' fillstyle solid noborder\n",
        DIVERGING_INKS.empty);
    for (size_t i = 0; i < GRID_PANELS; i++) write_panel(script, figure, i);
    fputs("unset multiplot\n", script);
}

void script_write(FILE *script, const Figure *figure) {
    fputs("set encoding utf8\nset tics out nomirror scale 0.6,0.3\nset key noautotitle samplen 2 height 1\n",
          script);
    if (figure->panel_names) {
        write_grid(script, figure);
        return;
    }
    fputs("set title \"", script);
    write_titles(script, figure);
    write_axis(script, "x", &figure->across, "#808080");
    (is_curve(figure) ? write_curve : write_map)(script, figure);
}
