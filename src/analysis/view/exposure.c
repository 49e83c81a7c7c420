#include "analysis/view/exposure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far beyond any lamp, and far from where a scaled value could leave the range of a double. */
static const double LEAST_AMOUNT = 1e-30, GREATEST_AMOUNT = 1e30;

/* Micro is typed as u, as the micro sign and as the Greek letter. */
static const char *const POWER_UNITS[] = {"W", "kW", "mW", "uW", "\u00b5W", "\u03bcW", "nW", NULL};
static const double POWER_FACTORS[] = {1, 1e3, 1e-3, 1e-6, 1e-6, 1e-6, 1e-9};

static const struct {
    const char *name;
    double seconds;
} DURATION_UNITS[] = {{"", 1},      {"s", 1},          {"min", 60},       {"h", 3600},  {"ms", 1e-3},
                      {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ns", 1e-9}, {NULL, 0}};

/* Returns what follows a positive number, or NULL. */
static const char *read_amount(const char *text, double *amount) {
    char *end = NULL;
    *amount = strtod(text, &end);
    return *amount >= LEAST_AMOUNT && *amount <= GREATEST_AMOUNT ? end + strspn(end, " ") : NULL;
}

static bool apply_power(const char *text, Exposure *exposure, TurbidError *error) {
    const char *unit = read_amount(text, &exposure->factor);
    for (size_t i = 0; unit && POWER_UNITS[i]; i++) {
        if (*unit && strcmp(unit, POWER_UNITS[i]) != 0) continue;
        snprintf(exposure->unit, sizeof exposure->unit, "%s", POWER_UNITS[i]);
        return true;
    }
    return refuse(
        error, OPTION("power") " must be a positive number of W, kW, mW, uW or nW, such as 2.5mW, not '%s'",
        text);
}

bool duration_parse(const char *option, const char *text, double *seconds, TurbidError *error) {
    double amount = 0;
    const char *unit = read_amount(text, &amount);
    for (size_t i = 0; unit && DURATION_UNITS[i].name; i++) {
        if (strcmp(unit, DURATION_UNITS[i].name) != 0) continue;
        *seconds = amount * DURATION_UNITS[i].seconds;
        return true;
    }
    return refuse(error, "%s must be a positive number of s, min, h, ms, us or ns, such as 1.5min, not '%s'",
                  option, text);
}

bool amount_parse(const char *option, const char *text, char unit, double *amount, TurbidError *error) {
    const char *typed = read_amount(text, amount);
    if (typed && !*typed) return true;
    for (size_t i = 0; typed && POWER_UNITS[i]; i++) {
        const size_t prefix = strlen(POWER_UNITS[i]) - 1;
        if (strncmp(typed, POWER_UNITS[i], prefix) != 0 || typed[prefix] != unit || typed[prefix + 1])
            continue;
        *amount *= POWER_FACTORS[i];
        return true;
    }
    return refuse(error, "%s must be a positive number of %c, k%c, m%c, u%c or n%c, such as 20m%c, not '%s'",
                  option, unit, unit, unit, unit, unit, unit, text);
}

bool exposure_parse(const char *power, const char *duration, Exposure *exposure, TurbidError *error) {
    *exposure = (Exposure){.factor = 1};
    return (!power || apply_power(power, exposure, error)) &&
           (!duration || duration_parse(OPTION("duration"), duration, &exposure->seconds, error));
}

bool exposure_complete(Exposure *exposure, double scene_power, TurbidError *error) {
    if (!*exposure->unit && scene_power > 0)
        *exposure = scene_power < 1 ? (Exposure){1e3 * scene_power, "mW", exposure->seconds}
                                    : (Exposure){scene_power, "W", exposure->seconds};
    if (exposure->seconds == 0) return true;
    if (!*exposure->unit)
        return refuse(error, OPTION("duration") " needs " OPTION("power") ", since the scene has no 'power'");
    exposure->factor *= exposure->seconds;
    exposure->unit[strlen(exposure->unit) - 1] = 'J';
    exposure->seconds = 0;
    return true;
}

void exposure_units(const Exposure *exposure, const char *normalised, char units[EXPOSED_UNITS_SIZE]) {
    if (!*exposure->unit)
        snprintf(units, EXPOSED_UNITS_SIZE, "%s", normalised);
    else if (*normalised == '1')
        snprintf(units, EXPOSED_UNITS_SIZE, "%s%s", exposure->unit, normalised + 1);
    else
        snprintf(units, EXPOSED_UNITS_SIZE, "%s %s", exposure->unit, normalised);
}
