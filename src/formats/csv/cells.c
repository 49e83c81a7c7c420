#include "formats/csv/cells.h"

#include <csv.h>
#include <string.h>

void csv_write_name(FILE *stream, const char *name) {
    const char first = name[strspn(name, " \t\r\n")];
    Text guarded = {0};
    if (first && strchr("=+-@", first)) {
        text_list(&guarded, "'%s", name);
        name = guarded.chars;
    }
    csv_fwrite(stream, name, strlen(name));
    fputc(',', stream);
}

void csv_write_point(FILE *stream, const SweepGrid *grid, uint64_t point) {
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        const uint64_t place = grid_place(grid, point, key->axis);
        if (key->is_numeric)
            fprintf(stream, "%s,", key->values[place]);
        else
            csv_write_name(stream,
                           *key->values[place] == '"' ? swept_text(key, place).chars : key->values[place]);
    }
}

void csv_write_keys(FILE *stream, const SweepGrid *grid) {
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        if (key->name[strspn(key->name, "abcdefghijklmnopqrstuvwxyz0123456789_.")])
            csv_write_name(stream, key->name);
        else
            fprintf(stream, "%s,", key->name);
}
