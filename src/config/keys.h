/* Tables that tie the keys of the input to the fields of structs. One table serves to read and to write. */
#ifndef TURBID_CONFIG_KEYS_H
#define TURBID_CONFIG_KEYS_H

#include "config/name.h"
#include "config/tree.h"
#include "config/writer.h"

typedef struct Key Key;
typedef struct Record Record;

typedef struct Reader {
    TurbidError *error;
    const void *context; /* for the functions of the tables */
} Reader;

/* `owner` is the struct that holds the key's field. */
typedef struct {
    bool (*read)(const Reader *reader, const Key *key, const Node *node, void *owner);
    void (*write)(Writer *writer, const Key *key, const void *owner);
} ValueType;

/* In values.c. */
extern const ValueType REAL_VALUE;    /* a double from `least` to `most` */
extern const ValueType POINT_VALUE;   /* three of those */
extern const ValueType SPACING_VALUE; /* the same, or one that stands for three */
extern const ValueType COUNT_VALUE;   /* a uint64_t from `least_count` to `most_count` */
extern const ValueType WORD_VALUE;    /* an enum, given as one of `words` */
extern const ValueType SWITCH_VALUE;  /* a bool */
/* A list of 1 to `most_count` of the reals above, or {from, to, steps}, held as an allocated array with its
 * length at `count_offset`. */
extern const ValueType REALS_VALUE;
/* In records.c. */
extern const ValueType RECORD_VALUE; /* a struct that `record` describes */
/* A map of up to `most_count` names to records, held as an allocated array sorted by name, with its size_t
 * length at `count_offset`. Each struct starts with char name[NAME_SIZE]. */
extern const ValueType NAMED_RECORDS_VALUE;
extern const ValueType RECORDS_VALUE;    /* a list of 1 or more, held in the same way */
extern const ValueType ONE_RECORD_VALUE; /* held as such an array of one */

#define KEY(Owner, field, type) .name = #field, .value = &(type), .offset = offsetof(Owner, field)

/* For Key.types. */
#define ONLY(type) (UINT32_C(1) << (type))

struct Key {
    const char *name;
    const ValueType *value;
    size_t offset;
    const char *rival;       /* a key that may stand in this one's place, but not beside it */
    const char *other_rival; /* likewise, where there are more */
    const char *third_rival;
    uint32_t types;     /* in a typed record, the types that have this key; 0 for all */
    bool required;      /* otherwise the record's default stands */
    bool never_written; /* another way to give a field that some other key writes */
    bool above_least;
    bool (*is_written)(const void *owner); /* optional */
    double least, most;
    uint64_t least_count, most_count;
    const char *const *words;
    const Record *record;
    size_t count_offset;
};

/* One of the types of a record whose types each bring their own table of keys. */
typedef struct {
    const char *name, *other_spelling; /* values of the key `type`; the second may be NULL */
    const Key *keys;
} Variant;

typedef struct {
    Variant (*listed)(const Reader *reader, size_t index); /* has no name past the last */
    void (*choose)(const Reader *reader, size_t index, void *fields);
    Variant (*chosen)(const void *fields);
} Variants;

struct Record {
    const Key *keys; /* ends with a key that has no name */
    size_t size;
    const void *defaults; /* a whole struct; NULL for zeros */
    bool typed;           /* the first key is a word that decides which others apply */
    bool on_one_line;
    /* Optional. Checks and derives what involves several keys, once all are read. */
    bool (*finish)(const Reader *reader, const Node *node, void *fields);
    /* Optional. Whether the struct stands for a key that was left out, and so is not written. */
    bool (*is_absent)(const void *fields);
    /* Optional. The record then starts with the key `type` and that type's keys, and `keys` follow those. */
    const Variants *variants;
};

static inline void *key_field(const Key *key, void *owner) { return (char *)owner + key->offset; }
static inline const void *key_value(const Key *key, const void *owner) {
    return (const char *)owner + key->offset;
}

/* Refuses a node of another kind; `wanted` describes the right one. */
bool expect_kind(const Node *node, NodeKind kind, const char *wanted, TurbidError *error);

/* Gives the key's field an array of `count` zeroed items, and returns it; NULL when memory runs out. */
void *key_allocate(const Key *key, void *owner, size_t count, size_t size, TurbidError *error);
const void *key_items(const Key *key, const void *owner, size_t *count);
/* Refuses a node that is not a list of 1 to `most_count` items. */
bool expect_list(const Key *key, const Node *node, const char *wanted, TurbidError *error);

/* `fields` starts as zeros. Even after a failure it may hold arrays to free. */
bool record_read(const Reader *reader, const Record *record, const Node *node, void *fields);
void record_write(Writer *writer, const Record *record, const void *fields);

#endif
