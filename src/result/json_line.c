#include "result/json_line.h"

#include "base/c_locale.h"
#include "config/number.h"

#include <json-c/json.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

Json json_line_begin(bool *failed) {
    const Json line = {json_object_new_object(), failed};
    *failed = !line.node;
    return line;
}

char *json_line_finish(Json line) {
    const char *text = *line.failed
                           ? NULL
                           : json_object_to_json_string_ext(line.node, JSON_C_TO_STRING_SPACED |
                                                                           JSON_C_TO_STRING_NOSLASHESCAPE);
    char *copy = text ? strdup(text) : NULL;
    json_object_put(line.node);
    return copy;
}

/* To json-c, a NULL `value` is null. */
static void attach(Json parent, const char *key, json_object *value) {
    if (!*parent.failed)
        *parent.failed = (key ? json_object_object_add(parent.node, key, value)
                              : json_object_array_add(parent.node, value)) != 0;
    if (*parent.failed) json_object_put(value);
}

/* `value` is NULL if it could not be made. */
static Json put(Json parent, const char *key, json_object *value) {
    *parent.failed |= !value;
    attach(parent, key, value);
    return (Json){value, parent.failed};
}

Json put_object(Json parent, const char *key) { return put(parent, key, json_object_new_object()); }
Json put_list(Json parent, const char *key) { return put(parent, key, json_object_new_array()); }

void put_text(Json parent, const char *key, const char *text) {
    if (text)
        put(parent, key, json_object_new_string(text));
    else
        attach(parent, key, NULL);
}

void put_bytes(Json parent, const char *key, const void *bytes, int count) {
    put(parent, key, json_object_new_string_len(bytes, count));
}

void put_flag(Json parent, const char *key, bool flag) { put(parent, key, json_object_new_boolean(flag)); }
void put_count(Json parent, const char *key, uint64_t count) {
    put(parent, key, json_object_new_uint64(count));
}
void put_integer(Json parent, const char *key, int64_t integer) {
    put(parent, key, json_object_new_int64(integer));
}

/* json-c's own format for a double is a setting of the whole process, so the digits are given to it. */
void put_real(Json parent, const char *key, double real) {
    if (!isfinite(real)) {
        attach(parent, key, NULL);
        return;
    }
    char digits[32];
    const locale_t previous = enter_c_locale();
    snprintf(digits, sizeof digits, "%.17g", real);
    leave_c_locale(previous);
    put(parent, key, json_object_new_double_s(real, digits));
}

void put_short_real(Json parent, const char *key, double real) {
    put(parent, key, json_object_new_double_s(real, real_text(real).text));
}
