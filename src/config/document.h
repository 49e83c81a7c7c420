/* A tree of keys that owns all its parts, and that can be copied and changed key by key. */
#ifndef TURBID_CONFIG_DOCUMENT_H
#define TURBID_CONFIG_DOCUMENT_H

#include "config/placeholders.h"
#include "config/settings.h"
#include "config/tree.h"

/* Zeroed, it may be freed. */
typedef struct {
    Tree tree;
    Node *root;
    /* An empty node for each key that has been changed, with the origin of its latest change. It leaves out
     * the changes of calls before the last that changed the sweep: a sweep is meant to override those. */
    Node *settings;
    size_t changes; /* so far; each is numbered in the origins of the nodes that it made */
} Document;

/* Each fills `document`, which is to be freed even after a failure. `name` stands for it in messages, and the
 * files that it names are relative to that path. `is_atlas` may be NULL. */
bool document_parse(const char *name, const char *yaml, size_t size, AtlasTest is_atlas, Document *document,
                    TurbidError *error);
/* For text that turbid wrote, where every default and swept value is spelt out and so may pass MAX_NODES. */
bool document_parse_stored(const char *name, const char *yaml, AtlasTest is_atlas, Document *document,
                           TurbidError *error);
bool document_from_tree(const Node *root, AtlasTest is_atlas, Document *document, TurbidError *error);
bool document_copy(const Document *from, Document *document, TurbidError *error);
void document_free(Document *document);

/* These replace or add what a dotted key names, and copy what they are given. A later change displaces an
 * earlier key that cannot stand beside it, as `musp` does `mus`. After a failure nothing has changed. */
bool document_apply(Document *document, Settings settings, TurbidError *error);
/* In place of a file's name. Whether it suits the key is checked when the document is read. */
bool document_set_array(Document *document, const char *key, const ArrayView *array, TurbidError *error);
bool document_fill_placeholders(Document *document, const Placeholders *arrays, TurbidError *error);

#endif
