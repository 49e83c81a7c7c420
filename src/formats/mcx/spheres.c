/* Domain.MieScatter. */
#include "formats/mcx/parts.h"

#include <float.h>

enum { MUA, RADIUS, DENSITY, SPHERE_INDEX, MEDIUM_INDEX, FIELDS };

static void read_entry(Draft *draft, const Node *entry, double values[FIELDS]) {
    static const char *const NAMES[FIELDS] = {"mua", "radius", "rho", "nsph", "nmed"};
    if (entry->kind != NODE_MAP) {
        json_reals(draft, entry, FIELDS, FIELDS, values);
        return;
    }
    json_check_keys(draft, entry, "mua radius rho nsph nmed");
    for (size_t i = 0; i < FIELDS; i++) values[i] = json_real(draft, json_need(draft, entry, NAMES[i]), 0);
}

/* In MCX, a mus among the Media overrides the density: as it stands if g is 1, and otherwise through musp. */
void mcx_put_spheres(const Mcx *mcx, Node *medium, const Node *entry, double mus, double g) {
    Draft *draft = mcx->draft;
    const size_t line = line_of(entry);
    double values[FIELDS] = {0};
    read_entry(draft, entry, values);
    draft_real(draft, medium, "mua", values[MUA], line);
    draft_real(draft, medium, "n", values[MEDIUM_INDEX], line);
    if (mus <= FLT_EPSILON)
        draft_real(draft, medium, "density", values[DENSITY], line);
    else if (g < 1 - FLT_EPSILON)
        draft_real(draft, medium, "musp", mus * (1 - g), line);
    else
        draft_real(draft, medium, "mus", mus, line);
    Node *mie = draft_add(draft, medium, "mie", NODE_MAP, line);
    draft_real(draft, mie, "radius", values[RADIUS], line);
    draft_real(draft, mie, "n", values[SPHERE_INDEX], line);
}
