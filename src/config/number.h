/* Numbers as text, whatever the locale of the program that hosts the library. */
#ifndef TURBID_CONFIG_NUMBER_H
#define TURBID_CONFIG_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Follows the quoted number in a message. */
#define COMMA_ADVICE "has a comma; write a decimal point instead of a decimal comma, and do not group digits"

/* Reads a decimal number, or "inf" and its like. False for anything else, NaN and overflow included. */
bool parse_real(const char *text, double *number);

/* Reads a whole number exactly: "1000000", "1e6", "2.5E+9". False for anything else, or past 64 bits. */
bool parse_count(const char *text, uint64_t *count);

/* Whether the mark may group digits: 1,234 may mean 1234 as well as 1.234. */
bool may_group_digits(const char *text, char mark);

typedef struct {
    char text[32];
} RealText;

/* Short, yet it reads back to the same bits. */
RealText real_text(double number);

#endif
