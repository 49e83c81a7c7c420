/* The JSON and .inp inputs of MMC. After each line "%table" come the nodes, elements and media of mesh "m".
 */
#include "fuzz/checks.h"

#include <string.h>

#define TABLE_MARK "\n%table\n"

static const uint8_t *next_mark(const uint8_t *from, const uint8_t *end) {
    const uint8_t *mark = memmem(from, (size_t)(end - from), TABLE_MARK, strlen(TABLE_MARK));
    return mark ? mark : end;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const TABLES[] = {"node_m.dat", "elem_m.dat", "prop_m.dat"};
    const uint8_t *end = bytes + size, *mark = next_mark(bytes, end);
    const Sample sample =
        sandbox_unpack(size && *bytes == '{' ? "scene.json" : "scene.inp", bytes, (size_t)(mark - bytes));
    for (size_t i = 0; i < sizeof TABLES / sizeof *TABLES; i++) {
        const uint8_t *table = mark == end ? end : mark + strlen(TABLE_MARK);
        mark = next_mark(table, end);
        sandbox_write(TABLES[i], table, (size_t)(mark - table));
    }
    check_runs(sample);
    return 0;
}
