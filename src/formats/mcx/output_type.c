/* OutputType, whose meaning depends on a file of seeds and on the source's Frequency. */
#include "formats/mcx/parts.h"

#include <ctype.h>
#include <string.h>

static const double HZ_PER_MHZ = 1e6;

static const Node *find_frequency(const Mcx *mcx) {
    const Node *node = json_find(json_find(json_find(mcx->root, "Optode"), "Source"), "Frequency");
    return !mcx->is_mmc && json_real(mcx->draft, node, 0) > 0 ? node : NULL;
}

/* What to use for an output that turbid lacks. */
static const char *instead_of(int letter) {
    if (strchr("psb", letter)) return "; for scattering, use a sensitivity with 'coefficient: musp'";
    if (letter == 'm') return "; DoDCS gives each photon's momentum transfer in each medium";
    if (letter == 't') return "; use j with time gates";
    return strchr("aduvwq", letter) ? "; use a sensitivity with 'method: adjoint'" : "";
}

static Mc2Output replayed_output(const Mcx *mcx, int letter, const Node *seeds) {
    if (letter != 'j' && letter != 'r')
        mcx_refuse(mcx->draft, seeds,
                   "a replay gives a Jacobian, and for its OutputType the choices are j and r");
    return letter == 'j' ? MC2_JACOBIAN : MC2_RF_JACOBIAN;
}

Mc2Output mcx_read_output(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *node = json_find(mcx->session, "OutputType"), *seeds = mcx_seed_file(mcx),
               *frequency = find_frequency(mcx);
    /* In the order of Mc2Output. MCX reads only the first letter, so that even "flux" means fluence. */
    const char *letters = mcx->is_mmc ? "xfe" : "xfelrj", *text = json_text(draft, node, "x");
    const int letter = tolower((uint8_t)text[strspn(text, " ")]);
    const char *place = letter ? strchr(letters, letter) : NULL;
    if (!place && node)
        mcx_refuse(draft, node, "turbid lacks the output '%.40s'%s", text,
                   mcx->is_mmc ? "; the choices are x, f, e"
                   : letter    ? instead_of(letter)
                               : "");
    if (seeds) return replayed_output(mcx, letter, seeds);
    if (letter == 'j' && node)
        mcx_refuse(draft, node,
                   "a Jacobian needs the seed file of a first run (-q 1), named by RNGSeed or -E");
    if (letter == 'r' && node && !frequency)
        mcx_refuse(draft, node, "the output r needs a Frequency in the source, or a seed file to replay");
    if ((letter == 'e' || letter == 'l') && frequency)
        mcx_refuse(draft, frequency, "modulated light gives a fluence, so the OutputType must be x, f or r");
    return place ? (Mc2Output)(place - letters) : MC2_FLUX;
}

void mcx_put_modulation(const Mcx *mcx, Mc2Output output, Node *tally) {
    Draft *draft = mcx->draft;
    const Node *frequency = find_frequency(mcx);
    if (output == MC2_JACOBIAN || (!frequency && output != MC2_RF_JACOBIAN)) return;
    draft_real(draft, draft_add(draft, tally, "modulation", NODE_LIST, line_of(frequency)), NULL,
               json_real(draft, frequency, 0) / HZ_PER_MHZ, line_of(frequency));
}
