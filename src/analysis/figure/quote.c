#include "analysis/figure/quote.h"

#include <string.h>

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

/* The bytes of the UTF-8 character that starts the text; 0 for one that is cut short or in another encoding.
 */
static size_t character_bytes(const char *text) {
    const unsigned char first = (unsigned char)*text;
    const size_t bytes = first < 0x80   ? 1
                         : first < 0xc2 ? 0
                         : first < 0xe0 ? 2
                         : first < 0xf0 ? 3
                         : first < 0xf5 ? 4
                                        : 0;
    for (size_t i = 1; i < bytes; i++)
        if (!continues_character(text[i])) return 0;
    return bytes;
}

/* With every byte in octal, none can end the string or start a command. */
void write_bytes(FILE *script, const char *text, bool is_format) {
    while (*text) {
        const size_t bytes = character_bytes(text);
        if (!bytes) fputs("\ufffd", script);
        if (is_format && *text == '%') fputc('%', script);
        for (size_t i = 0; i < bytes; i++)
            fprintf(script, "\\%03o", (unsigned char)text[i] < ' ' ? ' ' : (unsigned char)text[i]);
        text += bytes ? bytes : 1;
    }
}

void write_escaped(FILE *script, const char *text) { write_bytes(script, text, false); }

/* gnuplot cuts a tic's label after 49 bytes. Names mostly differ at an end, so a long one loses its middle.
 */
Text shortened(const char *name) {
    enum { KEPT_BYTES = 20 };
    Text text = {0};
    if (strlen(name) <= MOST_NAME_BYTES) {
        text_list(&text, "%s", name);
        return text;
    }
    const char *head = name + KEPT_BYTES, *tail = strchr(name, '\0') - KEPT_BYTES;
    while (head > name && continues_character(*head)) head--;
    while (continues_character(*tail)) tail++;
    text_list(&text, "%.*s\u2026%s", (int)(head - name), name, tail);
    return text;
}

void write_raised(FILE *script, const char *units) {
    for (const char *at = units; *at; at++) {
        if (at[0] == '^' && (at[1] == '2' || at[1] == '3'))
            write_escaped(script, *++at == '2' ? "\u00b2" : "\u00b3");
        else {
            char character[5] = {*at};
            for (size_t i = 1; i < 4 && continues_character(at[1]); i++) character[i] = *++at;
            write_escaped(script, character);
        }
    }
}

void write_label(FILE *script, const char *axis, Label label) {
    fprintf(script, "set %slabel \"", axis);
    write_escaped(script, label.name);
    if (strcmp(label.units, "1") != 0) {
        fputs(" (", script);
        write_raised(script, label.units);
        fputs(")", script);
    }
    fputs("\" noenhanced\n", script);
}
