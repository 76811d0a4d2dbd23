// Errors and warnings, each with its place. A function that fails records why and returns false
// or NULL; only the first error is kept. Messages and quoted lines lose the secrets of their URLs.
#pragma once

#include "base/source.h"
#include "base/text.h"
#include "base/vec.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Diagnostic {
    Severity severity;
    Place place;
    const char *message;
    struct Diagnostic *note; // a further place or remedy, which may have a note in turn
} Diagnostic;

typedef struct {
    Arena *arena; // sources that places point into must live as long as this does
    Diagnostic *error;
    bool is_fault; // the error is p4span's or the system's, not the input's
    VEC(Diagnostic *) warnings;
    Diagnostic *latest; // what report_note adds to
} Diagnostics;

Diagnostics *diagnostics_create(Arena *arena);

void report_error(Diagnostics *diagnostics, Place place, const char *format, ...) PRINTF_LIKE(3);
void report_fault(Diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);
void report_warning(Diagnostics *diagnostics, Place place, const char *format, ...) PRINTF_LIKE(3);
// Adds to the error or warning just reported.
void report_note(Diagnostics *diagnostics, Place place, const char *format, ...) PRINTF_LIKE(3);

// For `return FAIL(diagnostics, place, "...")` in a function that returns bool.
#define FAIL(...) (report_error(__VA_ARGS__), false)

// As a terminal shows it: "file:line:column: error: message", the source line, a caret, the notes.
const char *diagnostic_render(Arena *arena, const Diagnostic *diagnostic);
