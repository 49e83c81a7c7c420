#include "analysis/query/level.h"

#include "config/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JOULE, WATT, METRE, STERADIAN, SECOND, BASES };
static const char *const BASE_NAMES[BASES] = {"J", "W", "m", "sr", "s"};

/* Micro is typed as u, as the micro sign and as the Greek letter. */
static const struct {
    const char *name;
    int32_t exponent;
} PREFIXES[] = {{"M", 6},       {"k", 3},       {"c", -2}, {"m", -3},  {"u", -6},
                {"\u00b5", -6}, {"\u03bc", -6}, {"n", -9}, {"p", -12}, {"", 0}};

/* For each base unit, its power and the power of ten that its prefixes make. */
typedef struct {
    int32_t powers[BASES], exponents[BASES];
} Unit;

static bool skip(const char **at, const char *word) {
    if (strncmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

static int32_t read_power(const char **at) {
    if (skip(at, "^2") || skip(at, "2") || skip(at, "\u00b2")) return 2;
    return skip(at, "^3") || skip(at, "3") || skip(at, "\u00b3") ? 3 : 1;
}

/* Such as "cm2". */
static bool read_factor(const char **at, int32_t sign, Unit *unit) {
    for (size_t prefix = 0; prefix < sizeof PREFIXES / sizeof *PREFIXES; prefix++)
        for (size_t base = 0; base < BASES; base++) {
            const char *end = *at;
            if (!skip(&end, PREFIXES[prefix].name) || !skip(&end, BASE_NAMES[base])) continue;
            const int32_t power = sign * read_power(&end);
            unit->powers[base] += power;
            unit->exponents[base] += power * PREFIXES[prefix].exponent;
            *at = end;
            return true;
        }
    return false;
}

/* All that follows a slash divides. */
static bool read_unit(const char *text, Unit *unit) {
    *unit = (Unit){0};
    int32_t sign = 1;
    skip(&text, "1");
    while (*(text += strspn(text, " ()"))) {
        if (skip(&text, "/"))
            sign = -1;
        else if (!read_factor(&text, sign, unit))
            return false;
    }
    return true;
}

static const char *advice(const Unit *given, const Unit *wanted) {
    if (given->powers[JOULE] > wanted->powers[JOULE])
        return wanted->powers[WATT] ? "; add " OPTION("duration")
                                    : "; add " OPTION("power") " and " OPTION("duration");
    if (given->powers[WATT] > wanted->powers[WATT])
        return wanted->powers[JOULE] ? "; leave out " OPTION("duration") : "; add " OPTION("power");
    return "";
}

bool level_parse(const char *option, const char *text, const char *units, double *level, TurbidError *error) {
    if (strchr(text, ',')) return refuse(error, "%s: '%s' " COMMA_ADVICE, option, text);
    char *end = NULL;
    const double number = strtod(text, &end);
    const char *typed = end + strspn(end, " ");
    Unit given, wanted;
    if (end == text || !(number >= 0 && isfinite(number)) || !read_unit(typed, &given) ||
        !read_unit(units, &wanted))
        return refuse(error, "%s must be a number from 0 up, with or without a unit as in 50J/cm2, not '%s'",
                      option, text);
    if (!*typed) {
        given = wanted;
        given.exponents[JOULE] = given.exponents[WATT] = 0;
    }
    if (memcmp(given.powers, wanted.powers, sizeof given.powers) != 0)
        return refuse(error, "%s: the values are in %s, to which %s cannot be converted%s", option, units,
                      typed, advice(&given, &wanted));
    int32_t exponent = 0;
    for (size_t base = 0; base < BASES; base++) exponent += given.exponents[base] - wanted.exponents[base];
    /* Only the positive powers of ten are exact. */
    *level = exponent < 0 ? number / pow(10, -exponent) : number * pow(10, exponent);
    return isfinite(*level) || refuse(error, "%s: '%s' is too large", option, text);
}
