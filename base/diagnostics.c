#include "base/diagnostics.h"

#include "base/url.h"

// Minified JSON is one long line, so only this many characters show on each side of the caret.
enum { EXCERPT_REACH = 100 };

Diagnostics *diagnostics_create(Arena *arena) {
    Diagnostics *diagnostics = NEW(arena, Diagnostics);
    diagnostics->arena = arena;
    return diagnostics;
}

static void record(Diagnostics *diagnostics, Severity severity, Place place, const char *format,
                   va_list arguments) {
    Diagnostic *previous = diagnostics->latest;
    diagnostics->latest = NULL;
    if (severity == SEVERITY_NOTE ? !previous : severity == SEVERITY_ERROR && diagnostics->error)
        return;
    Text message = {.arena = diagnostics->arena};
    text_vprintf(&message, format, arguments);
    Diagnostic *diagnostic = diagnostics->latest = NEW(diagnostics->arena, Diagnostic);
    *diagnostic = (Diagnostic){severity, place,
                               urls_without_secrets(message.arena, text_string(&message)), NULL};
    if (severity == SEVERITY_NOTE)
        previous->note = diagnostic;
    else if (severity == SEVERITY_WARNING)
        PUSH(diagnostics->arena, &diagnostics->warnings, diagnostic);
    else
        diagnostics->error = diagnostic;
}

#define RECORD(severity, place)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    record(diagnostics, severity, place, format, arguments);                                       \
    va_end(arguments)

void report_error(Diagnostics *diagnostics, Place place, const char *format, ...) {
    RECORD(SEVERITY_ERROR, place);
}

void report_fault(Diagnostics *diagnostics, const char *format, ...) {
    diagnostics->is_fault |= !diagnostics->error;
    RECORD(SEVERITY_ERROR, (Place){0});
}

void report_warning(Diagnostics *diagnostics, Place place, const char *format, ...) {
    RECORD(SEVERITY_WARNING, place);
}

void report_note(Diagnostics *diagnostics, Place place, const char *format, ...) {
    RECORD(SEVERITY_NOTE, place);
}

static void render_excerpt(Text *out, Place place, int caret_column) {
    Text shown = {.arena = out->arena}, indent = {.arena = out->arena};
    int column = 0;
    const char *line = urls_without_secrets(out->arena, place_line(out->arena, place));
    for (const char *at = line; *at; at++) {
        column += starts_character(*at);
        if (column < caret_column - EXCERPT_REACH || column > caret_column + EXCERPT_REACH)
            continue;
        text_append_bytes(&shown, at, 1);
        if (column < caret_column && starts_character(*at))
            text_append(&indent, *at == '\t' ? "\t" : " ");
    }
    text_printf(out, "  %s\n  %s^\n", string_printable(out->arena, text_string(&shown)),
                text_string(&indent));
}

const char *diagnostic_render(Arena *arena, const Diagnostic *diagnostic) {
    static const char *const labels[] = {"error", "warning", "note"};
    Text out = {.arena = arena};
    for (; diagnostic; diagnostic = diagnostic->note) {
        Position position = place_position(diagnostic->place);
        if (diagnostic->place.source)
            text_printf(&out, "%s:", string_printable(arena, diagnostic->place.source->name));
        if (position.line)
            text_printf(&out, "%d:%d:", position.line, position.column);
        text_printf(&out, "%s%s: %s\n", diagnostic->place.source ? " " : "",
                    labels[diagnostic->severity], string_printable(arena, diagnostic->message));
        if (position.line)
            render_excerpt(&out, diagnostic->place, position.column);
    }
    return text_string(&out);
}
