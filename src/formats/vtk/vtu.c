#include "formats/vtk/vtu.h"

#include <inttypes.h>

/* The appended blocks, in their order. The grid's own arrays follow. */
enum { POINTS, CONNECTIVITY, OFFSETS, TYPES, LABELS, FIRST_ARRAY };

typedef struct {
    const VtuGrid *grid;
    FILE *stream;
    uint64_t corners;     /* of a cell */
    uint64_t index_bytes; /* 4 or 8 */
    uint64_t offset;      /* of the next block */
} VtuWriter;

static uint64_t block_bytes(const VtuWriter *writer, uint64_t block) {
    const uint64_t cells = writer->grid->cell_count;
    switch (block) {
    case POINTS: return writer->grid->point_count * sizeof(double[3]);
    case CONNECTIVITY: return cells * writer->corners * writer->index_bytes;
    case OFFSETS: return cells * writer->index_bytes;
    case TYPES: return cells;
    case LABELS: return cells * sizeof(uint16_t);
    default: return cells * sizeof(double);
    }
}

static void write_attribute(FILE *stream, const char *key, const char *text) {
    fprintf(stream, " %s=\"", key);
    for (; *text; text++)
        if (*text == '"' || *text == '&' || *text == '<' || *text == '>')
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    fputc('"', stream);
}

static void declare(VtuWriter *writer, uint64_t block, const char *type, const char *name) {
    fprintf(writer->stream, "<DataArray type=\"%s\"", type);
    write_attribute(writer->stream, "Name", name);
    fprintf(writer->stream, "%s format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
            block == POINTS ? " NumberOfComponents=\"3\"" : "", writer->offset);
    writer->offset += sizeof(uint64_t) + block_bytes(writer, block);
}

static void write_header(VtuWriter *writer) {
    const VtuGrid *grid = writer->grid;
    FILE *stream = writer->stream;
    const char *index_type = writer->index_bytes == 4 ? "Int32" : "Int64";
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n" VTU_MARK "%s -->\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%" PRIu64 "\" NumberOfCells=\"%" PRIu64
            "\">\n<Points>\n",
            grid->description, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian",
            grid->point_count, grid->cell_count);
    declare(writer, POINTS, "Float64", "points");
    fputs("</Points>\n<Cells>\n", stream);
    declare(writer, CONNECTIVITY, index_type, "connectivity");
    declare(writer, OFFSETS, index_type, "offsets");
    declare(writer, TYPES, "UInt8", "types");
    fputs("</Cells>\n<CellData", stream);
    write_attribute(stream, "Scalars", grid->name(grid->context, 0).chars);
    fputs(">\n", stream);
    if (grid->label) declare(writer, LABELS, "UInt16", "label");
    for (uint64_t i = 0; i < grid->array_count; i++)
        declare(writer, FIRST_ARRAY + i, "Float64", grid->name(grid->context, i).chars);
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", stream);
}

static void put(const VtuWriter *writer, const void *bytes, size_t size) {
    fwrite_unlocked(bytes, 1, size, writer->stream);
}

static void put_index(const VtuWriter *writer, uint64_t index) {
    if (writer->index_bytes == 4)
        put(writer, &(uint32_t){(uint32_t)index}, 4);
    else
        put(writer, &index, 8);
}

static void start_block(const VtuWriter *writer, uint64_t block) {
    put(writer, &(uint64_t){block_bytes(writer, block)}, sizeof(uint64_t));
}

static void write_shape(const VtuWriter *writer) {
    const VtuGrid *grid = writer->grid;
    start_block(writer, POINTS);
    for (uint64_t i = 0; i < grid->point_count; i++) {
        double position[3];
        grid->point(grid->context, i, position);
        put(writer, position, sizeof position);
    }
    start_block(writer, CONNECTIVITY);
    for (uint64_t i = 0; i < grid->cell_count; i++) {
        uint64_t points[MOST_CORNERS] = {0};
        grid->corners(grid->context, i, points);
        for (uint64_t corner = 0; corner < writer->corners; corner++) put_index(writer, points[corner]);
    }
    start_block(writer, OFFSETS);
    for (uint64_t i = 1; i <= grid->cell_count; i++) put_index(writer, i * writer->corners);
    start_block(writer, TYPES);
    for (uint64_t i = 0; i < grid->cell_count; i++) put(writer, &(uint8_t){(uint8_t)grid->cell_type}, 1);
    if (!grid->label) return;
    start_block(writer, LABELS);
    for (uint64_t i = 0; i < grid->cell_count; i++)
        put(writer, &(uint16_t){grid->label(grid->context, i)}, sizeof(uint16_t));
}

bool vtu_write(const VtuGrid *grid, FILE *stream, TurbidError *error) {
    VtuWriter writer = {grid, stream, .corners = grid->cell_type == VTU_TETRAHEDRON ? 4 : 8};
    writer.index_bytes =
        grid->point_count <= INT32_MAX && grid->cell_count * writer.corners <= INT32_MAX ? 4 : 8;
    write_header(&writer);
    write_shape(&writer);
    for (uint64_t array = 0; array < grid->array_count && !ferror(stream); array++) {
        start_block(&writer, FIRST_ARRAY + array);
        for (uint64_t cell = 0; cell < grid->cell_count; cell++) {
            double value;
            TRY(grid->value(grid->context, array, cell, &value, error));
            put(&writer, &value, sizeof value);
        }
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", stream);
    return true;
}
