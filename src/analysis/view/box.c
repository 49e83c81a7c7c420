#include "analysis/view/box.h"

#include "base/text.h"
#include "config/number.h"
#include "config/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Roi box_whole(void) {
    Roi box = {0};
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) box.from[kind] = box.to[kind] = NAN;
    return box;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (char *end = strchr(text, '\0'); end > text && strchr(" \t\r\n", end[-1]);) *--end = '\0';
    return text;
}

static bool find_axis(const View *view, const char *name, size_t *kind, TurbidError *error) {
    const ptrdiff_t index = word_index(AXIS_NAMES, name);
    if (index >= 0 && view->world.tally.axes[index].bins) {
        *kind = (size_t)index;
        return !is_listed(*kind) ||
               refuse(error, OPTION("box") ": %s has no range; choose one with " OPTION("at") " %s=NAME",
                      name, AXIS_NAMES[index]);
    }
    Text names = {0};
    for (size_t i = 0; i < AXIS_KINDS; i++)
        if (has_range(view, i)) text_list(&names, "%s", AXIS_NAMES[i]);
    return refuse(error, OPTION("box") ": the tally %s has no axis '%s'; it has: %s", view->series.name, name,
                  *names.chars ? names.chars : "none");
}

/* An empty text leaves that end out. */
static bool read_end(const View *view, size_t kind, const char *text, double *end, TurbidError *error) {
    return !*text || (parse_real(text, end) && !isnan(*end)) ||
           refuse(error, OPTION("box") ": an end of %s must be a number of %s, without its unit, not '%s'",
                  AXIS_NAMES[kind], axis_units(view->scene, (AxisKind)kind), text);
}

static bool select_range(Roi *box, const View *view, char *item, TurbidError *error) {
    char *equals = strchr(item, '='), *colon = equals ? strchr(equals, ':') : NULL;
    if (!colon)
        return refuse(
            error, OPTION("box") " takes AXIS=FROM:TO, such as x=-1:1,z=0:0.5 with decimal points, not '%s'",
            item);
    *equals = *colon = '\0';
    size_t kind = 0;
    if (!find_axis(view, trimmed(item), &kind, error)) return false;
    double *from = &box->from[kind], *to = &box->to[kind];
    const char *name = AXIS_NAMES[kind];
    if (!isnan(*from) || !isnan(*to)) return refuse(error, OPTION("box") ": %s is given twice", name);
    if (!read_end(view, kind, trimmed(equals + 1), from, error) ||
        !read_end(view, kind, trimmed(colon + 1), to, error))
        return false;
    if (*from >= *to)
        return refuse(error, OPTION("box") ": %s=%.15g:%.15g is empty; the lower end comes first", name,
                      *from, *to);
    const Axis *axis = &view->world.tally.axes[kind];
    return !(*from >= axis->to || *to <= axis->from) ||
           refuse(error, OPTION("box") ": %s=%s:%s is outside the tally %s, which spans %.15g:%.15g %s", name,
                  trimmed(equals + 1), trimmed(colon + 1), view->series.name, axis->from, axis->to,
                  axis_units(view->scene, (AxisKind)kind));
}

bool box_read(Roi *box, const View *view, const char *text, TurbidError *error) {
    if (strstr(text, NO_BREAK_SPACE)) return refuse(error, OPTION("box") ": " NO_BREAK_ADVICE);
    char *copy = strdup(text), *rest = copy;
    bool ok = copy || fail(error, "out of memory");
    while (ok && rest) ok = select_range(box, view, strsep(&rest, ","), error);
    free(copy);
    return ok;
}
