#include "formats/mcx/json.h"

#include "config/keys.h"
#include "config/number.h"
#include "config/words.h"
#include "config/yaml.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static bool expect(Draft *draft, const Node *node, NodeKind kind, const char *wanted) {
    return node && !draft->has_failed && (expect_kind(node, kind, wanted, draft->error) || mcx_stop(draft));
}

/* Where the comment that starts at `at` ends; `at` if none does. */
static size_t comment_end(const char *text, size_t size, size_t at) {
    const char *rest = text + at;
    const size_t left = size - at;
    if (left < 2) return at;
    if (memcmp(rest, "/*", 2) == 0) {
        const char *end = memmem(rest + 2, left - 2, "*/", 2);
        return end ? (size_t)(end - text) + 2 : size;
    }
    if (*rest != '#' && memcmp(rest, "//", 2) != 0 && memcmp(rest, "``", 2) != 0) return at;
    while (at < size && text[at] != '\n' && text[at] != '\r') at++;
    return at;
}

/* Keeps the line breaks, so that messages name the right lines. */
static void blank_comments(char *text, size_t size) {
    char quote = 0;
    for (size_t at = 0; at < size; at++) {
        if (quote) {
            if (text[at] == quote) quote = 0;
            at += text[at] == '\\' && quote == '"';
            continue;
        }
        const int before = at ? (uint8_t)text[at - 1] : ' ';
        /* \xbf ends a byte-order mark. */
        const bool follows_gap = isspace(before) || (before && strchr(",{}[]\"\xbf", before));
        if (text[at] == '"' || (text[at] == '\'' && (follows_gap || before == ':'))) quote = text[at];
        for (size_t i = at, end = follows_gap ? comment_end(text, size, at) : at; i < end; at = i++)
            if (text[i] != '\n' && text[i] != '\r') text[i] = ' ';
    }
}

bool json_read(Tree *tree, Node *root, const char *text, size_t size, TurbidError *error) {
    char *copy = malloc(size + 1);
    if (!copy) return fail(error, "out of memory");
    memcpy(copy, text, size);
    if (!memchr(copy, '\0', size)) blank_comments(copy, size); /* UTF-16 has zeros */
    const bool ok = tree_read_yaml(tree, root, copy, size, error);
    free(copy);
    return ok;
}

const Node *json_find(const Node *map, const char *key) {
    for (const Node *node = map && map->kind == NODE_MAP ? map->first : NULL; node; node = node->next)
        if (strcasecmp(node->key, key) == 0)
            return (node->kind == NODE_TEXT ? *node->text != '\0' : node->count > 0) ? node : NULL;
    return NULL;
}

const Node *json_need(Draft *draft, const Node *map, const char *key) {
    const Node *node = json_find(map, key);
    if (map && !node) mcx_refuse(draft, map, "the key '%s' is missing or empty", key);
    return node;
}

static bool is_remark(const char *key) {
    return strcasestr(key, "help") || strcasestr(key, "comment") || strcmp(key, "_DataInfo_") == 0;
}

void json_ignore(Draft *draft, const Node *node, const char *nearest) {
    char start[MAX_KEY_BYTES + sizeof "'' ("];
    snprintf(start, sizeof start, "'%.60s' (", node->key);
    if (is_remark(node->key) || strstr(draft->out->review.ignored.chars, start)) return;
    if (nearest)
        text_list(&draft->out->review.ignored, "%sline %zu; did you mean '%s'?)", start, line_of(node),
                  nearest);
    else
        text_list(&draft->out->review.ignored, "%sline %zu)", start, line_of(node));
}

/* JData's keys, such as _ArrayIsSparse_, cannot be ignored: they change what the data means. */
static bool is_jdata_keyword(const char *key) {
    return strncasecmp(key, "_Array", strlen("_Array")) == 0 || strcasecmp(key, "_DataLink_") == 0;
}

void json_check_keys(Draft *draft, const Node *map, const char *keys) {
    if (!expect(draft, map, NODE_MAP, "keys and values in braces")) return;
    for (const Node *node = map->first; node; node = node->next) {
        char words[512], *rest;
        snprintf(words, sizeof words, "%s", keys);
        Hint hint = {.typed = node->key};
        const char *word = strtok_r(words, " ", &rest);
        for (; word && strcasecmp(word, node->key) != 0; word = strtok_r(NULL, " ", &rest))
            hint_offer(&hint, word);
        if (!word && is_jdata_keyword(node->key))
            json_lack(draft, map, node->key, "this part of JData");
        else if (!word)
            json_ignore(draft, node, hint.nearest);
        for (const Node *earlier = map->first; word && earlier != node; earlier = earlier->next)
            if (strcasecmp(earlier->key, word) == 0) mcx_refuse(draft, node, "the key is given twice");
    }
}

static Node *find_entry(const Node *map, const char *key, size_t length) {
    for (Node *node = map->first; node; node = node->next)
        if (strlen(node->key) == length && strncasecmp(node->key, key, length) == 0) return node;
    return NULL;
}

/* Gives the value to each map at the dotted path that lacks the last key; true if there was one. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static bool place_value(Draft *draft, Tree *tree, Node *parent, const char *path, const Node *value) {
    bool is_placed = false;
    for (Node *item = parent->kind == NODE_LIST ? parent->first : NULL; item; item = item->next)
        is_placed |= place_value(draft, tree, item, path, value);
    if (parent->kind != NODE_MAP || draft->has_failed) return is_placed;
    const size_t length = strcspn(path, ".");
    Node *entry = find_entry(parent, path, length);
    if (path[length]) return entry && place_value(draft, tree, entry, path + length + 1, value);
    if (entry) return false;
    entry = tree_add(tree, parent, path, value->origin, draft->error);
    draft->has_failed = !entry || !tree_copy(tree, entry, value, draft->error);
    return true;
}

void json_nest_dotted_keys(Draft *draft, Tree *tree, Node *root) {
    for (Node *node = root->first; node; node = node->next)
        if (strchr(node->key, '.') && strncasecmp(node->key, "Shapes.", strlen("Shapes.")) != 0 &&
            strncasecmp(node->key, "Domain.Media.", strlen("Domain.Media.")) != 0 &&
            place_value(draft, tree, root, node->key, node))
            node_remove(node);
}

void json_lack(Draft *draft, const Node *map, const char *key, const char *feature) {
    const Node *node = json_find(map, key);
    if (node && (node->kind != NODE_TEXT || json_flag(draft, node, false)))
        mcx_refuse(draft, node, "turbid lacks %s", feature);
}

double json_real(Draft *draft, const Node *node, double absent) {
    double number;
    if (!expect(draft, node, NODE_TEXT, "a number")) return absent;
    if (parse_real(node->text, &number) && isfinite(number)) return number;
    mcx_refuse(draft, node, "expected a number, not '%.40s'", node->text);
    return absent;
}

double json_whole(Draft *draft, const Node *node, double least, double most, double absent) {
    const double number = json_real(draft, node, absent);
    if (!node || (number >= least && number <= most && number == floor(number))) return number;
    mcx_refuse(draft, node, "expected a whole number from %.0f to %.0f", least, most);
    return absent;
}

bool json_flag(Draft *draft, const Node *node, bool absent) {
    static const char *const WORDS[] = {"false", "true", NULL};
    if (!expect(draft, node, NODE_TEXT, "true or false")) return absent;
    const ptrdiff_t word = word_index(WORDS, node->text);
    return word >= 0 ? word == 1 : json_real(draft, node, absent) != 0;
}

const char *json_text(Draft *draft, const Node *node, const char *absent) {
    return expect(draft, node, NODE_TEXT, "a text") ? node->text : absent;
}

size_t json_word(Draft *draft, const Node *node, const char *const *words) {
    const char *text = json_text(draft, node, words[0]);
    char word[NAME_SIZE];
    size_t length = strlen(text += strspn(text, " "));
    while (length && text[length - 1] == ' ') length--;
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    Hint hint = {.typed = word};
    const ptrdiff_t index = word_index(words, hint.typed);
    if (index >= 0 || !node) return (size_t)index;
    for (; *words; words++) hint_offer(&hint, *words);
    mcx_refuse(draft, node, "turbid lacks '%.40s'%s", hint.typed, hint_text(&hint));
    return 0;
}

void json_reals(Draft *draft, const Node *list, size_t least, size_t most, double *numbers) {
    if (!expect(draft, list, NODE_LIST, "a list of numbers")) return;
    if (list->count < least || list->count > most) {
        mcx_refuse(draft, list, "expected %s %zu numbers, not %zu",
                   least == most         ? "exactly"
                   : list->count < least ? "at least"
                                         : "at most",
                   list->count < least ? least : most, list->count);
        return;
    }
    for (const Node *node = list->first; node; node = node->next) *numbers++ = json_real(draft, node, 0);
}

void json_direction(Draft *draft, const Node *list, double numbers[4]) {
    static const char *const WORDS[] = {"_NaN_", "-_Inf_", "_Inf_", NULL};
    static const double FOCAL_LENGTHS[] = {NAN, -INFINITY, 0}; /* a focus at infinity is none */
    const bool has_fourth =
        list && list->kind == NODE_LIST && list->count == 4 && list->last->kind == NODE_TEXT;
    const ptrdiff_t word = has_fourth ? word_index(WORDS, list->last->text) : -1;
    if (word < 0) {
        json_reals(draft, list, 3, 4, numbers);
        return;
    }
    for (const Node *node = list->first; node->next; node = node->next)
        *numbers++ = json_real(draft, node, 0);
    *numbers = FOCAL_LENGTHS[word];
}
