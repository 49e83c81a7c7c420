/* The media, from Domain.Media or else from prop_ID.dat. */
#include "formats/mmc/dat.h"
#include "formats/mmc/parts.h"

enum { MUA, MUS, G, N, PROPERTIES };
static const char *const PROPERTY_NAMES[] = {"mua", "mus", "g", "n"};

typedef struct {
    Draft *draft;
    Node *media, *labels;
    size_t count;
} MediaKeys;

static void add_medium(void *context, const double properties[PROPERTIES], uint64_t line) {
    MediaKeys *keys = context;
    const McxName name = mcx_medium_name(++keys->count);
    Node *medium = draft_add(keys->draft, keys->media, name.text, NODE_MAP, line);
    for (size_t i = 0; i < PROPERTIES; i++)
        draft_real(keys->draft, medium, PROPERTY_NAMES[i], properties[i], line);
    draft_text(keys->draft, keys->labels, mcx_name("", keys->count, 0).text, name.text, line);
}

static void add_from_file(const Mmc *mmc, MediaKeys *keys) {
    Draft *draft = keys->draft;
    if (!json_find(mmc->mesh, "MeshID"))
        mcx_refuse(draft, mmc->mesh, "give the media in Domain.Media, or a MeshID for their file");
    const char *own = draft->name, *path = mmc_path(mmc, "prop");
    if (!path) return;
    TurbidError cause;
    draft->name = path; /* for messages about the values */
    if (!dat_read_media(path, add_medium, keys, &cause)) mmc_refuse_file(mmc, path, &cause);
    draft->name = own;
}

/* MMC gives the first medium to elements of label 0, but N0 to what lies around the mesh. */
static void check_outside(const Mmc *mmc, const Node *node, const double medium[PROPERTIES],
                          double n_outside) {
    if (!mmc->has_outside) return;
    if (medium[MUA] != 0 || medium[MUS] != 0)
        mcx_refuse(mmc->mcx.draft, node, "elements of label 0 are outside, so their mua and mus must be 0");
    if (medium[N] != n_outside)
        mcx_refuse(
            mmc->mcx.draft, node,
            "the outside has n = %g in the elements of label 0, but Forward.N0 = %g around the mesh; make "
            "them equal",
            medium[N], n_outside);
}

static void add_from_list(const Mmc *mmc, const Node *list, double n_outside, MediaKeys *keys) {
    Draft *draft = keys->draft;
    if (list->kind != NODE_LIST || list->count < 2 || list->count > MAX_TISSUES + 1)
        mcx_refuse(draft, list, "expected a list of the outside and 1 to %d media", MAX_TISSUES);
    for (const Node *node = list->first; node && !draft->has_failed; node = node->next) {
        double medium[PROPERTIES] = {0};
        mcx_read_medium(draft, node, medium);
        if (node == list->first)
            check_outside(mmc, node, medium, n_outside);
        else
            add_medium(keys, medium, line_of(node));
    }
}

void mmc_add_media(const Mmc *mmc) {
    Draft *draft = mmc->mcx.draft;
    const Node *list = json_find(mmc->mcx.domain, "Media"), *outside = json_find(mmc->forward, "N0");
    const size_t line = line_of(list ? list : mmc->mesh);
    const double n_outside = json_real(draft, outside, 1);
    draft_real(draft, mmc->mcx.geometry, "n_outside", n_outside, line_of(outside));
    MediaKeys keys = {draft, .media = draft_add(draft, draft->root, "media", NODE_MAP, line)};
    keys.labels = draft_add(draft, mmc->mcx.geometry, "labels", NODE_MAP, line);
    if (list)
        add_from_list(mmc, list, n_outside, &keys);
    else
        add_from_file(mmc, &keys);
}
