#include "scene/derivatives.h"

#include "config/words.h"
#include "scene/phase.h"
#include "scene/spectra.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char MEDIA[] = "media.";

/* What follows "media.NAME." */
static const char *key_in_medium(const Derivative *derivative) {
    return strchr(derivative->key + strlen(MEDIA), '.') + 1;
}

/* How mua and mus change with the key; false if the medium has no such key. */
static bool find_slopes(const Scene *scene, const Derivative *derivative, double *of_mua, double *of_mus) {
    const Medium *medium = &scene->media[derivative->medium];
    const char *key = key_in_medium(derivative);
    *of_mua = strcmp(key, "mua") == 0;
    *of_mus = strcmp(key, "musp") == 0 ? 1 / (1 - medium_mean_cosine(medium)) : strcmp(key, "mus") == 0;
    return *of_mua != 0 || *of_mus != 0 || medium_slopes(scene, medium, key, of_mua, of_mus);
}

double derivative_scale(const Scene *scene, const Derivative *derivative) {
    double of_mua = 0, of_mus = 0;
    find_slopes(scene, derivative, &of_mua, &of_mus);
    return derivative->is_of_scattering ? of_mus / scene->media[derivative->medium].mus : -of_mua;
}

static bool find_medium(const Scene *scene, const Node *item, size_t *medium, TurbidError *error) {
    const char *text = item->text;
    const char *end = strncmp(text, MEDIA, strlen(MEDIA)) == 0 ? strchr(text + strlen(MEDIA), '.') : NULL;
    if (!end || strlen(text) >= DERIVATIVE_KEY_SIZE)
        return refuse_node(error, item, "expected the key of a medium, such as media.skin.mua, not '%.80s'",
                           text);
    char name[DERIVATIVE_KEY_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)((size_t)(end - text) - strlen(MEDIA)), text + strlen(MEDIA));
    Hint hint = {.typed = name};
    for (*medium = 0; *medium < scene->media_count; ++*medium)
        if (strcmp(scene->media[*medium].name, name) == 0) return true;
    for (size_t i = 0; i < scene->media_count; i++) hint_offer(&hint, scene->media[i].name);
    return refuse_node(error, item, "there is no medium '%.80s' under 'media'%s", name, hint_text(&hint));
}

static bool check_scattering(const Scene *scene, const Node *item, const Derivative *derivative,
                             TurbidError *error) {
    const Medium *medium = &scene->media[derivative->medium];
    const Node *root = item;
    while (root->parent) root = root->parent;
    if (node_find(node_find(root, "geometry"), "mus_file"))
        return refuse_node(
            error, item,
            "the voxels have their own mus, from 'mus_file'; a sensitivity gives the slope in each");
    if (medium_mean_cosine(medium) >= 1 && strcmp(key_in_medium(derivative), "mus") != 0)
        return refuse_node(error, item, "musp needs g below 1, as mus = musp / (1 - g)");
    return medium->mus > 0 || refuse_node(error, item,
                                          "no photon scatters in '%s', so none shows what scattering there "
                                          "would do; give it a mus above 0",
                                          medium->name);
}

/* The medium may list an amount of 0 outside its spectrum, but the slope in it is unknown there. */
static bool check_spectrum(const Scene *scene, const Node *item, const Derivative *derivative,
                           TurbidError *error) {
    static const char ABSORBERS[] = "absorbers.";
    const char *key = key_in_medium(derivative);
    if (strncmp(key, ABSORBERS, strlen(ABSORBERS)) != 0) return true;
    const Medium *medium = &scene->media[derivative->medium];
    const Absorber *absorber = medium_absorber(medium, key + strlen(ABSORBERS));
    if (!absorber)
        return refuse_node(error, item, "'%s' has no '%.80s'; give it one, which may be 0", medium->name,
                           key);
    Curve lacking = {0};
    absorber_slope(scene, medium, absorber, &lacking);
    return !lacking.name ||
           refuse_node(error, item,
                       "the wavelength is outside the spectrum of %s, so there is no slope in it",
                       lacking.name);
}

static bool read_derivative(const Scene *scene, const Node *item, Derivative *derivative,
                            TurbidError *error) {
    TRY(expect_kind(item, NODE_TEXT, "a key, such as media.skin.mua", error));
    TRY(find_medium(scene, item, &derivative->medium, error));
    snprintf(derivative->key, sizeof derivative->key, "%s", item->text);
    for (const Derivative *earlier = scene->derivatives; earlier < derivative; earlier++)
        if (strcmp(earlier->key, derivative->key) == 0)
            return refuse_node(error, item, "'%s' is repeated", item->text);
    const char *key = key_in_medium(derivative);
    TRY(check_spectrum(scene, item, derivative, error));
    if (!find_slopes(scene, derivative, &(double){0}, &(double){0}))
        return refuse_node(error, item,
                           "there is no derivative in '%s'; the choices are mua, mus, musp, and the numbers "
                           "under the medium's 'absorbers' or 'scattering'",
                           key);
    derivative->is_of_scattering =
        strncmp(key, "mus", strlen("mus")) == 0 || strncmp(key, "scattering.", strlen("scattering.")) == 0;
    return !derivative->is_of_scattering || check_scattering(scene, item, derivative, error);
}

static bool read_derivatives(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Scene *scene = owner;
    if (node->kind == NODE_LIST && !node->count) return true;
    const bool is_one = node->kind == NODE_TEXT;
    if (!is_one) TRY(expect_list(key, node, "a list of keys, such as [media.skin.mua]", reader->error));
    TRY(key_allocate(key, owner, is_one ? 1 : node->count, sizeof(Derivative), reader->error));
    const Node *item = is_one ? node : node->first;
    for (size_t i = 0; i < scene->derivative_count; i++, item = item->next)
        TRY(read_derivative(scene, item, &scene->derivatives[i], reader->error));
    return true;
}

static void write_derivatives(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const Derivative *derivatives = key_items(key, owner, &count);
    write_list_start(writer, true);
    for (size_t i = 0; i < count; i++) write_text(writer, derivatives[i].key);
    write_list_end(writer);
}

const ValueType DERIVATIVES_VALUE = {read_derivatives, write_derivatives};
