#include "formats/mmc/dat.h"

#include "formats/text/word_file.h"
#include "scene/scene.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 6 };

typedef struct {
    const char *items, *row; /* for messages */
    size_t least, most;      /* numbers in a row */
    bool is_named_by_number; /* so a gap in the rows' numbers would change their meaning */
} Form;

typedef struct {
    Form form;
    TurbidError *error;
    WordFile file;
    double kind;               /* the header's first number */
    uint64_t count, rows_read; /* `count` is the header's */
    size_t columns;
    double first_number, numbers[MOST_COLUMNS];
} Dat;

static bool dat_open(const char *path, Dat *dat) {
    WordFile *file = &dat->file;
    TRY(word_file_open(path, file, dat->error) && word_file_next(file, dat->error));
    if (!file->count) return refuse(dat->error, "it is empty");
    double count = 0;
    for (size_t i = 0; i < file->count && i < 2; i++)
        TRY(word_file_number(file, i, i ? &count : &dat->kind, dat->error));
    if (file->count != 2 || count < 1 || count != floor(count))
        return refuse_words(dat->error, file, "expected MMC's header: 1 and the count of %s",
                            dat->form.items);
    if (count * 2 * (double)dat->form.least > (double)file->bytes)
        return refuse_words(dat->error, file, "the file is cut off; it is too short for %.15g %s", count,
                            dat->form.items);
    dat->count = (uint64_t)count;
    return true;
}

static bool dat_next(Dat *dat) {
    WordFile *file = &dat->file;
    const Form *form = &dat->form;
    TRY(word_file_next(file, dat->error));
    if (!file->count)
        return refuse_words(dat->error, file, "the file is cut off after %" PRIu64 " of %" PRIu64 " %s",
                            dat->rows_read, dat->count, form->items);
    for (size_t i = 0; i < file->count && i < form->most; i++)
        TRY(word_file_number(file, i, &dat->numbers[i], dat->error));
    if (!dat->rows_read) {
        dat->columns = file->count == form->least ? form->least : form->most;
        dat->first_number = dat->numbers[0];
    }
    if (file->count != dat->columns)
        return refuse_words(dat->error, file, "expected %zu numbers, not %zu; a row has %s", dat->columns,
                            file->count, form->row);
    const double number = dat->first_number + (double)dat->rows_read++;
    return !form->is_named_by_number || dat->numbers[0] == number ||
           refuse_words(dat->error, file,
                        "expected number %.15g, not %.15g; the %s must be in order, with no gap", number,
                        dat->numbers[0], form->items);
}

static bool dat_end(Dat *dat) {
    TRY(word_file_next(&dat->file, dat->error));
    return !dat->file.count ||
           refuse_words(dat->error, &dat->file, "more follows the header's %" PRIu64 " %s", dat->count,
                        dat->form.items);
}

static bool read_nodes(Dat *dat, const MeshRows *rows) {
    TRY(rows_reserve_nodes(rows, dat->count));
    for (uint64_t i = 0; i < dat->count; i++) {
        TRY(dat_next(dat));
        memcpy(rows->image->mesh.nodes[i], dat->numbers + 1, sizeof(double[3]));
    }
    return dat_end(dat);
}

bool dat_read_nodes(const char *path, MeshRows *rows) {
    Dat dat = {{"nodes", "its number, x, y and z", 4, 4, true}, .error = rows->error};
    const bool ok = dat_open(path, &dat) && read_nodes(&dat, rows);
    word_file_close(&dat.file);
    return ok;
}

static bool read_elements(Dat *dat, MeshRows *rows) {
    if (dat->kind > 4)
        return refuse_words(dat->error, &dat->file, "turbid lacks elements of %g nodes; keep the 4 corners",
                            dat->kind);
    TRY(rows_reserve_elements(rows, dat->count));
    for (uint64_t i = 0; i < dat->count; i++) {
        TRY(dat_next(dat));
        if (rows_set_element(rows, i, dat->numbers + 1, dat->columns - 1)) continue;
        const TurbidError cause = *dat->error;
        return refuse_words(dat->error, &dat->file, "%s", cause.message);
    }
    return dat_end(dat);
}

bool dat_read_elements(const char *path, MeshRows *rows) {
    Dat dat = {{"elements", "its number, 4 nodes and a label", 5, 6, false}, .error = rows->error};
    const bool ok = dat_open(path, &dat) && read_elements(&dat, rows);
    word_file_close(&dat.file);
    return ok;
}

static bool read_media(Dat *dat, MediumTaker take, void *context) {
    if (dat->count > MAX_TISSUES)
        return refuse_words(dat->error, &dat->file, "there may be at most %d media", MAX_TISSUES);
    for (uint64_t i = 0; i < dat->count; i++) {
        TRY(dat_next(dat));
        if (dat->first_number != 1)
            return refuse_words(dat->error, &dat->file, "the first medium is that of label 1, not %g",
                                dat->first_number);
        take(context, dat->numbers + 1, dat->file.line);
    }
    return dat_end(dat);
}

bool dat_read_media(const char *path, MediumTaker take, void *context, TurbidError *error) {
    Dat dat = {{"media", "its label, mua, mus, g and n", 5, 5, true}, .error = error};
    const bool ok = dat_open(path, &dat) && read_media(&dat, take, context);
    word_file_close(&dat.file);
    return ok;
}
