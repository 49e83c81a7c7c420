#include "config/number.h"

#include "base/c_locale.h"
#include "config/words.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
static const char *const INFINITY_WORDS[] = {"inf", ".inf", "infinity", NULL};

bool parse_real(const char *text, double *number) {
    if (word_index(INFINITY_WORDS, text + (*text == '+' || *text == '-')) >= 0) {
        *number = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (!*text || text[strspn(text, "0123456789+-.eE")]) return false;
    char *end = NULL;
    const locale_t previous = enter_c_locale();
    /* Adding zero turns -0 into 0, so that equal scenes have equal bits. */
    *number = strtod(text, &end) + 0.0;
    leave_c_locale(previous);
    return !*end && isfinite(*number);
}

RealText real_text(double number) {
    if (isinf(number)) return number > 0 ? (RealText){".inf"} : (RealText){"-.inf"};
    RealText result;
    const locale_t previous = enter_c_locale();
    for (int32_t digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number + 0.0);
        if (strtod(result.text, NULL) == number) break;
    }
    /* Readers of YAML 1.1, such as PyYAML, take 1e-05 for a word. */
    if (strchr(result.text, 'e') && !strchr(result.text, '.'))
        snprintf(result.text, sizeof result.text, "%.1e", number);
    leave_c_locale(previous);
    return result;
}

/* Reads what follows a count's digits: nothing, or an exponent. */
static bool parse_exponent(const char *text, int64_t *exponent) {
    *exponent = 0;
    if (*text != 'e' && *text != 'E') return !*text;
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    const size_t length = strspn(digits, DIGITS);
    if (length == 0 || length > 4 || digits[length]) return false;
    *exponent = strtoll(text + 1, NULL, 10);
    return true;
}

static bool append_digit(uint64_t *count, char digit) {
    return !__builtin_mul_overflow(*count, 10, count) && !__builtin_add_overflow(*count, digit - '0', count);
}

bool parse_count(const char *text, uint64_t *count) {
    text += *text == '+';
    const size_t whole = strspn(text, DIGITS);
    const char *fraction = text + whole + (text[whole] == '.'), *end = fraction + strspn(fraction, DIGITS);
    int64_t exponent = 0;
    if ((whole == 0 && end == fraction) || !parse_exponent(end, &exponent)) return false;
    /* In much of the world 100.000 is a hundred thousand. */
    if (whole <= 3 && strcmp(text + whole, ".000") == 0) return false;
    uint64_t value = 0;
    int64_t places = (int64_t)whole + exponent; /* digits still to come before the point */
    for (const char *at = text; at < end; at++)
        if (*at != '.' && !(places-- > 0 ? append_digit(&value, *at) : *at == '0')) return false;
    for (; places > 0; places--)
        if (!append_digit(&value, '0')) return false;
    *count = value;
    return true;
}

bool may_group_digits(const char *text, char mark) {
    text += *text == '-' || *text == '+';
    const size_t whole = strspn(text, DIGITS);
    return whole >= 1 && whole <= 3 && *text != '0' && text[whole] == mark &&
           strspn(text + whole + 1, DIGITS) == 3 && !text[whole + 4];
}
