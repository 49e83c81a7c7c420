/* One line of JSON, written by json-c, whatever the locale and json-c's settings in the host program. */
#ifndef TURBID_RESULT_JSON_LINE_H
#define TURBID_RESULT_JSON_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* An object or a list in the line. */
typedef struct {
    struct json_object *node;
    bool *failed; /* set once memory has run out; further calls then do no harm */
} Json;

/* Starts a line, whose outermost value is an object. */
Json json_line_begin(bool *failed);
/* Returns the text, without a newline, for the caller to free; NULL if memory ran out. */
char *json_line_finish(Json line);

/* Each adds a value to an object, or with a NULL `key` to a list. */
Json put_object(Json parent, const char *key);
Json put_list(Json parent, const char *key);
/* Bytes of any value; at most INT_MAX of them. */
void put_bytes(Json parent, const char *key, const void *bytes, int count);
/* NULL becomes null. */
void put_text(Json parent, const char *key, const char *text);
void put_flag(Json parent, const char *key, bool flag);
void put_count(Json parent, const char *key, uint64_t count);
void put_integer(Json parent, const char *key, int64_t integer);
/* With 17 digits; null if it is not finite. */
void put_real(Json parent, const char *key, double real);
/* A finite number, with no more digits than it takes to read it back. */
void put_short_real(Json parent, const char *key, double real);

#endif
