/* Hands events to a caller's listener, which may be NULL or have no function. */
#ifndef TURBID_API_EVENTS_H
#define TURBID_API_EVENTS_H

#include "base/error.h"
#include "base/warning.h"

#include <locale.h>
#include <stdio.h>
#include <turbid/turbid.h>

/* False if the listener asks to stop. */
bool emit(const TurbidListener *listener, TurbidEvent event);
/* One line, as a TURBID_NOTE or a TURBID_WARNING. */
void emit_line(const TurbidListener *listener, TurbidEventKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For the layers below. It borrows the listener. */
Warner warner_of(const TurbidListener *listener);

/* What is printed to `stream` reaches the listener as TURBID_TEXT. This thread has the C locale meanwhile. */
typedef struct {
    FILE *stream;
    const TurbidListener *listener;
    locale_t callers_locale;
} Printer;

bool printer_open(Printer *printer, const TurbidListener *listener, TurbidError *error);
void printer_close(Printer *printer);

#endif
