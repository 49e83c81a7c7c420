#include "api/events.h"

#include "base/c_locale.h"

#include <stdarg.h>
#include <string.h>

bool emit(const TurbidListener *listener, TurbidEvent event) {
    if (!event.text) event.text = "";
    return !listener || !listener->hear || listener->hear(listener->context, &event);
}

void emit_line(const TurbidListener *listener, TurbidEventKind kind, const char *format, ...) {
    char line[2 * sizeof(TurbidError)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    emit(listener, (TurbidEvent){.kind = kind, .text = line});
}

static void emit_warning(void *listener, const char *message) {
    emit(listener, (TurbidEvent){.kind = TURBID_WARNING, .text = message});
}

Warner warner_of(const TurbidListener *listener) { return (Warner){emit_warning, (void *)listener}; }

static ssize_t emit_text(void *cookie, const char *bytes, size_t size) {
    const Printer *printer = cookie;
    char piece[BUFSIZ];
    for (size_t done = 0, length; done < size; done += length) {
        length = size - done < sizeof piece ? size - done : sizeof piece - 1;
        memcpy(piece, bytes + done, length);
        piece[length] = '\0';
        emit(printer->listener, (TurbidEvent){.kind = TURBID_TEXT, .text = piece});
    }
    return (ssize_t)size;
}

bool printer_open(Printer *printer, const TurbidListener *listener, TurbidError *error) {
    *printer = (Printer){fopencookie(printer, "w", (cookie_io_functions_t){.write = emit_text}),
                         .listener = listener};
    if (!printer->stream) return fail(error, "out of memory");
    setvbuf(printer->stream, NULL, _IOLBF, 0); /* so that lines and warnings keep their order */
    printer->callers_locale = enter_c_locale();
    return true;
}

void printer_close(Printer *printer) {
    fclose(printer->stream);
    leave_c_locale(printer->callers_locale);
}
