/* YAML text from a sequence of calls. A failure is remembered, and reported by writer_finish. */
#ifndef TURBID_CONFIG_WRITER_H
#define TURBID_CONFIG_WRITER_H

#include <stdbool.h>
#include <stdio.h>
#include <yaml.h>

typedef struct {
    const void *context; /* for the functions of the tables of keys */
    yaml_emitter_t emitter;
    FILE *stream;
    char *text;
    size_t size;
    bool ok;
} Writer;

void writer_start(Writer *writer, const void *context);
/* The text, which the caller frees; NULL when memory ran out. */
char *writer_finish(Writer *writer);

/* One of our own words or numbers. */
void write_plain(Writer *writer, const char *text);
/* The user's text, quoted unless every reader of YAML takes it for text as it is. */
void write_text(Writer *writer, const char *text);
void write_map_start(Writer *writer, bool on_one_line);
void write_map_end(Writer *writer);
void write_list_start(Writer *writer, bool on_one_line);
void write_list_end(Writer *writer);
/* A whole list, on one line. */
void write_real_list(Writer *writer, const double *numbers, size_t count);

#endif
