#include "fuzz/edits.h"

#include "fuzz/checks.h"
#include "h5/library.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EDITS = 6, MOST_PARTS = 1024, MOST_BYTES = 1 << 18, MOST_RANK = 6, LONGEST_NAME = 96 };
#define COUNT(list) (sizeof(list) / sizeof *(list))

uint64_t take(ByteStream *bytes, size_t width) {
    uint64_t number = 0;
    for (size_t i = 0; i < width && bytes->left; i++, bytes->left--)
        number |= (uint64_t)*bytes->next++ << 8 * i;
    return number;
}

/* A group, a dataset, or an attribute of one. */
typedef struct {
    char path[LONGEST_NAME], attribute[LONGEST_NAME];
} Part;

typedef struct {
    Part items[MOST_PARTS];
    size_t count;
    const char *path; /* whose attributes are being listed */
} Parts;

static void add_part(Parts *parts, const char *attribute) {
    if (parts->count == MOST_PARTS) return;
    Part *part = &parts->items[parts->count++];
    snprintf(part->path, sizeof part->path, "%s", parts->path);
    snprintf(part->attribute, sizeof part->attribute, "%s", attribute);
}

/* No reader looks at units, or at the capitals with which HDF5 marks dimension scales. */
static herr_t note_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *parts) {
    (void)owner, (void)info;
    const char *const unread[] = {"units", "CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST"};
    for (size_t i = 0; i < COUNT(unread); i++)
        if (strcmp(name, unread[i]) == 0) return 0;
    add_part(parts, name);
    return 0;
}

static herr_t note_link(hid_t root, const char *path, const H5L_info_t *info, void *context) {
    Parts *parts = context;
    parts->path = path;
    if (info) add_part(parts, "");
    return H5Aiterate_by_name(root, path, H5_INDEX_NAME, H5_ITER_INC, NULL, note_attribute, parts,
                              H5P_DEFAULT);
}

/* A dataset or an attribute, in its stored type. */
typedef struct {
    hid_t type;
    int rank; /* -1 for a null dataspace */
    hsize_t sizes[MAX_RANK];
    size_t length;
    uint8_t bytes[MOST_BYTES + UINT8_MAX + 1];
} Value;

static bool is_plain(hid_t type) { return H5Tis_variable_str(type) == 0; }

/* What is too long or holds pointers reads as zeros. */
static bool load(hid_t root, const Part *part, Value *value) {
    const bool is_attribute = *part->attribute;
    const hid_t object = is_attribute
                             ? H5Aopen_by_name(root, part->path, part->attribute, H5P_DEFAULT, H5P_DEFAULT)
                             : H5Dopen2(root, part->path, H5P_DEFAULT);
    if (object < 0) return false;
    const hid_t space = is_attribute ? H5Aget_space(object) : H5Dget_space(object);
    value->type = is_attribute ? H5Aget_type(object) : H5Dget_type(object);
    value->rank = H5Sget_simple_extent_dims(space, value->sizes, NULL);
    const uint64_t count = (uint64_t)H5Sget_simple_extent_npoints(space), size = H5Tget_size(value->type);
    value->length = is_plain(value->type) && count <= MOST_BYTES / size ? count * size : 0;
    memset(value->bytes, 0, sizeof value->bytes);
    if (value->length && is_attribute) H5Aread(object, value->type, value->bytes);
    if (value->length && !is_attribute)
        H5Dread(object, value->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value->bytes);
    H5Sclose(space);
    H5Idec_ref(object);
    return true;
}

static void remove_part(hid_t root, const Part *part) {
    if (*part->attribute)
        H5Adelete_by_name(root, part->path, part->attribute, H5P_DEFAULT);
    else
        H5Ldelete(root, part->path, H5P_DEFAULT);
}

static hid_t create_dataset(hid_t root, const char *path, const Value *value, hid_t space, bool is_small) {
    const hid_t storage = H5Pcreate(H5P_DATASET_CREATE);
    hsize_t chunk[MAX_RANK];
    for (int axis = 0; axis < value->rank; axis++)
        chunk[axis] = is_small || value->sizes[axis] < 4 ? value->sizes[axis] : 4;
    if (value->rank > 0) H5Pset_chunk(storage, value->rank, chunk);
    const hid_t dataset = H5Dcreate2(root, path, value->type, space, H5P_DEFAULT, storage, H5P_DEFAULT);
    H5Pclose(storage);
    return dataset;
}

/* A large dataset gets its shape, but no values. What HDF5 refuses to make is left out. */
static void store(hid_t root, const Part *part, const Value *value) {
    remove_part(root, part);
    double length = (double)H5Tget_size(value->type);
    for (int axis = 0; axis < value->rank; axis++) length *= (double)value->sizes[axis];
    const bool is_small = length <= MOST_BYTES, is_written = is_small && is_plain(value->type);
    const hid_t space =
        value->rank < 0 ? H5Screate(H5S_NULL) : H5Screate_simple(value->rank, value->sizes, NULL);
    hid_t object = H5I_INVALID_HID;
    if (!*part->attribute) {
        object = create_dataset(root, part->path, value, space, is_small);
        if (is_written) H5Dwrite(object, value->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value->bytes);
    } else if (is_small) {
        object = H5Acreate_by_name(root, part->path, part->attribute, value->type, space, H5P_DEFAULT,
                                   H5P_DEFAULT, H5P_DEFAULT);
        if (is_written) H5Awrite(object, value->type, value->bytes);
    }
    H5Idec_ref(object);
    H5Sclose(space);
}

static size_t take_place(ByteStream *edits, const Value *value, size_t width) {
    const size_t places = value->length / width, place = take(edits, 2);
    return places ? place % places * width : 0;
}

static void overwrite(Value *value, ByteStream *edits) {
    uint8_t *place = value->bytes + take_place(edits, value, 1);
    for (size_t count = take(edits, 1) % 8 + 1; count; count--) *place++ = (uint8_t)take(edits, 1);
}

static const uint64_t SIZES[] = {0,          1,          2,          3,          4,
                                 5,          255,        256,        65536,      65537,
                                 1 << 20,    INT32_MAX,  1ULL << 31, UINT32_MAX, 1ULL << 32,
                                 1ULL << 40, 1ULL << 61, INT64_MAX,  1ULL << 63, UINT64_MAX};

/* One of SIZES, or a neighbour of the old number. */
static uint64_t take_size(ByteStream *edits, uint64_t old) {
    const size_t choice = take(edits, 1) % (COUNT(SIZES) + 5);
    return choice < COUNT(SIZES) ? SIZES[choice] : old + (choice - COUNT(SIZES)) - 2;
}

static void set_whole(Value *value, ByteStream *edits) {
    uint8_t *place = value->bytes + take_place(edits, value, sizeof(uint64_t));
    uint64_t number;
    memcpy(&number, place, sizeof number);
    number = take_size(edits, number);
    memcpy(place, &number, sizeof number);
}

static void set_real(Value *value, ByteStream *edits) {
    static const double REALS[] = {0, -1, 1, 0.5, 1e-320, 1e-40, 1e9, 1e38, 1e308, INFINITY, -INFINITY, NAN};
    const double real = REALS[take(edits, 1) % COUNT(REALS)];
    if (H5Tget_size(value->type) == sizeof(float))
        memcpy(value->bytes + take_place(edits, value, sizeof(float)), &(float){(float)real}, sizeof(float));
    else
        memcpy(value->bytes + take_place(edits, value, sizeof real), &real, sizeof real);
}

/* Replaces some bytes with more or fewer. A text or a list grows to fit. */
static void splice(Value *value, ByteStream *edits) {
    const size_t at = take_place(edits, value, 1), wanted = take(edits, 1) % 32, added = take(edits, 1) % 64,
                 cut = wanted < value->length - at ? wanted : value->length - at;
    memmove(value->bytes + at + added, value->bytes + at + cut, value->length - at - cut);
    for (size_t i = 0; i < added; i++) value->bytes[at + i] = (uint8_t)take(edits, 1);
    const size_t length = value->length - cut + added;
    if (H5Tget_class(value->type) == H5T_STRING && is_plain(value->type))
        H5Tset_size(value->type, length);
    else if (value->rank == 1)
        value->sizes[0] = length / H5Tget_size(value->type);
}

static void resize(Value *value, ByteStream *edits) {
    hsize_t *size = &value->sizes[value->rank > 0 ? take(edits, 1) % (size_t)value->rank : 0];
    *size = take_size(edits, *size);
}

static void reshape(Value *value, ByteStream *edits) {
    value->rank = (int)(take(edits, 1) % (MOST_RANK + 2)) - 1;
    for (int axis = 0; axis < value->rank; axis++) value->sizes[axis] = take_size(edits, 2);
}

/* The bytes stay, and so mean other values. */
static void retype(Value *value, ByteStream *edits) {
    const hid_t types[] = {H5T_STD_I8LE,   H5T_STD_U8LE,  H5T_STD_I16BE,  H5T_STD_U16LE,
                           H5T_STD_I32LE,  H5T_STD_I64LE, H5T_STD_U64BE,  H5T_IEEE_F32LE,
                           H5T_IEEE_F64LE, H5T_STD_B8LE,  H5T_FORTRAN_S1, H5T_C_S1};
    const size_t choice = take(edits, 1) % (COUNT(types) + 1), size = take(edits, 1);
    H5Tclose(value->type);
    value->type = choice < COUNT(types) ? H5Tcopy(types[choice]) : H5Tcreate(H5T_COMPOUND, 8);
    if (choice == COUNT(types)) H5Tinsert(value->type, size % 2 ? "seed" : "other", 0, H5T_STD_I64LE);
    if (H5Tget_class(value->type) == H5T_STRING) H5Tset_size(value->type, size ? size : H5T_VARIABLE);
}

/* Its name then leads to an empty group, to another part, or by a soft link to another part or to itself. */
static void relink(hid_t root, const Part *part, const Part *other, uint64_t kind) {
    if (*part->attribute) return;
    remove_part(root, part);
    char target[LONGEST_NAME + 1];
    snprintf(target, sizeof target, "/%s", other->path);
    if (kind % 3 == 0) H5Gclose(H5Gcreate2(root, part->path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (kind % 3 == 1) H5Lcreate_hard(root, target, root, part->path, H5P_DEFAULT, H5P_DEFAULT);
    if (kind % 3 == 2) H5Lcreate_soft(target, root, part->path, H5P_DEFAULT, H5P_DEFAULT);
}

static void edit(hid_t root, const Parts *parts, ByteStream *edits) {
    static void (*const CHANGES[])(Value *, ByteStream *) = {overwrite, set_whole, set_real, splice,
                                                             resize,    reshape,   retype};
    static Value value;
    const Part *part = &parts->items[take(edits, 2) % parts->count];
    const size_t kind = take(edits, 1) % (COUNT(CHANGES) + 2);
    if (kind == COUNT(CHANGES)) {
        remove_part(root, part);
    } else if (kind > COUNT(CHANGES)) {
        const Part *other = &parts->items[take(edits, 2) % parts->count];
        relink(root, part, other, take(edits, 1));
    } else if (load(root, part, &value)) {
        CHANGES[kind](&value, edits);
        store(root, part, &value);
        H5Tclose(value.type);
    }
}

static void copy_file(const char *original, const char *copy) {
    remove(copy);
    FILE *from = fopen(original, "rbe"), *to = fopen(copy, "wbe");
    demand(from && to, "cannot copy", original);
    char block[1 << 14];
    for (size_t size = 0; (size = fread(block, 1, sizeof block, from));) fwrite(block, 1, size, to);
    demand(fclose(from) == 0 && fclose(to) == 0, "cannot write", copy);
}

void copy_with_edits(const char *original, const char *copy, ByteStream edits) {
    copy_file(original, copy);
    ENTER_HDF5();
    Container file = container_update(copy);
    static Parts parts;
    parts.count = 0;
    demand(note_link(file.root, ".", NULL, &parts) >= 0 &&
               H5Lvisit(file.root, H5_INDEX_NAME, H5_ITER_INC, note_link, &parts) >= 0 && parts.count,
           "cannot list", original);
    for (size_t i = 0; i < MOST_EDITS && edits.left; i++) edit(file.root, &parts, &edits);
    demand(container_close(&file), "cannot write", copy);
}

void check_edited(void (*write_original)(const char *path), const char *const *scenes, size_t count,
                  ByteStream edits) {
    static bool has_original;
    if (!has_original) write_original(sandbox_path("original.h5").text);
    has_original = true;
    const Sample sample = sandbox_beside(scenes[take(&edits, 1) % count], NULL, 0);
    copy_with_edits(sandbox_path("original.h5").text, sandbox_path("named").text, edits);
    check_runs(sample);
}
