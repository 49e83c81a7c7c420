#include "formats/text/word_file.h"

#include "config/number.h"
#include "config/words.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool plain_file_size(const char *path, uint64_t *bytes, TurbidError *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) return refuse(error, "%s", strerror(errno));
    *bytes = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || refuse(error, "it is not a file");
}

bool word_file_open(const char *path, WordFile *file, TurbidError *error) {
    *file = (WordFile){0};
    TRY(plain_file_size(path, &file->bytes, error));
    file->file = fopen(path, "rbe");
    if (!file->file) return refuse(error, "%s", strerror(errno));
    char start[3];
    if (fread(start, 1, 3, file->file) == 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0) return true;
    return fseek(file->file, 0, SEEK_SET) == 0 || refuse(error, "%s", strerror(errno));
}

void word_file_close(WordFile *file) {
    if (file->file) fclose(file->file);
    file->file = NULL;
}

/* Reads up to the end of a line, which is LF, CR LF or CR. */
static bool read_line(WordFile *file, TurbidError *error) {
    FILE *stream = file->file;
    size_t length = 0;
    bool follows_blank = true;
    int c = getc_unlocked(stream);
    file->line += c != EOF;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(stream)) {
        if (!c) return refuse_words(error, file, "%s", "this is not plain text; save it as ASCII or UTF-8");
        if (length == MAX_LINE_BYTES)
            return refuse_words(error, file, "a line may have at most %d bytes", MAX_LINE_BYTES);
        const bool is_blank = c <= ' ';
        if (follows_blank && !is_blank) file->words[file->count++] = file->text + length;
        file->text[length++] = (char)(is_blank ? 0 : c);
        follows_blank = is_blank;
    }
    file->text[length] = '\0';
    if (c == '\r' && (c = getc_unlocked(stream)) != '\n') ungetc(c, stream);
    return !ferror_unlocked(stream) || refuse(error, "%s", strerror(errno));
}

bool word_file_next(WordFile *file, TurbidError *error) {
    for (file->count = 0; !file->count && !feof_unlocked(file->file);) TRY(read_line(file, error));
    return true;
}

bool word_file_number(const WordFile *file, size_t word, double *number, TurbidError *error) {
    /* Most of a mesh is short whole numbers, for which strtod would take seconds. */
    const char *text = file->words[word];
    uint64_t whole = 0;
    size_t digits = 0;
    while (digits < DBL_DIG && text[digits] >= '0' && text[digits] <= '9')
        whole = 10 * whole + (uint64_t)(text[digits++] - '0');
    *number = (double)whole;
    if (!text[digits] || (parse_real(text, number) && isfinite(*number))) return true;
    return refuse_words(error, file, "expected a number, not '%.40s'%s", text,
                        strstr(text, NO_BREAK_SPACE) ? "; " NO_BREAK_ADVICE
                        : strchr(text, ',')          ? ", which " COMMA_ADVICE
                                                     : "");
}
