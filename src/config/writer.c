#include "config/writer.h"

#include "config/number.h"
#include "config/words.h"

#include <stdlib.h>
#include <string.h>

static const char *const RESERVED_WORDS[] = {"null", "true", "false", "yes", "no",
                                             "on",   "off",  "y",     "n",   NULL};

/* `made` is what the event's initializer returned. */
static void emit(Writer *writer, yaml_event_t *event, int made) {
    if (made && !writer->ok) yaml_event_delete(event);
    writer->ok = writer->ok && made && yaml_emitter_emit(&writer->emitter, event);
}

void writer_start(Writer *writer, const void *context) {
    *writer = (Writer){.context = context};
    writer->stream = open_memstream(&writer->text, &writer->size);
    writer->ok = writer->stream && yaml_emitter_initialize(&writer->emitter);
    if (!writer->ok) return;
    yaml_emitter_set_output_file(&writer->emitter, writer->stream);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    yaml_emitter_set_width(&writer->emitter, -1);
    yaml_event_t event;
    emit(writer, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(writer, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
}

char *writer_finish(Writer *writer) {
    yaml_event_t event;
    emit(writer, &event, yaml_document_end_event_initialize(&event, 1));
    emit(writer, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&writer->emitter);
    if (writer->stream && fclose(writer->stream) == 0 && writer->ok) return writer->text;
    free(writer->text);
    return NULL;
}

static void write_scalar(Writer *writer, const char *text, yaml_scalar_style_t style) {
    yaml_event_t event;
    emit(writer, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1, style));
}

void write_plain(Writer *writer, const char *text) { write_scalar(writer, text, YAML_PLAIN_SCALAR_STYLE); }

void write_text(Writer *writer, const char *text) {
    const bool is_word = strspn(text, LETTERS) > 0 && !text[strspn(text, LETTERS "0123456789_-")] &&
                         word_index(RESERVED_WORDS, text) < 0;
    write_scalar(writer, text, is_word ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

void write_map_start(Writer *writer, bool on_one_line) {
    const yaml_mapping_style_t style = on_one_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
    yaml_event_t event;
    emit(writer, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style));
}

void write_map_end(Writer *writer) {
    yaml_event_t event;
    emit(writer, &event, yaml_mapping_end_event_initialize(&event));
}

void write_list_start(Writer *writer, bool on_one_line) {
    const yaml_sequence_style_t style = on_one_line ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
    yaml_event_t event;
    emit(writer, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style));
}

void write_list_end(Writer *writer) {
    yaml_event_t event;
    emit(writer, &event, yaml_sequence_end_event_initialize(&event));
}

void write_real_list(Writer *writer, const double *numbers, size_t count) {
    write_list_start(writer, true);
    for (size_t i = 0; i < count; i++) write_plain(writer, real_text(numbers[i]).text);
    write_list_end(writer);
}
