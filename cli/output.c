#include <unistd.h>

#include "cli/cli.h"
#include "job/to_json.h"

enum { LABEL_COLUMNS = 16 };

static void finish_line(Invocation *call, Text *line, const char *format, va_list arguments) {
    text_vprintf(line, format, arguments);
    text_printf(&call->out, "%s\n", string_printable(call->arena, text_string(line)));
}

void say(Invocation *call, const char *format, ...) {
    Text line = {.arena = call->arena};
    va_list arguments;
    va_start(arguments, format);
    finish_line(call, &line, format, arguments);
    va_end(arguments);
}

void say_row(Invocation *call, const char *label, const char *format, ...) {
    int columns = 0;
    for (const char *at = label; *at; at++)
        columns += starts_character(*at);
    Text line = {.arena = call->arena};
    text_printf(&line, "  %s%*s", label, MAX(LABEL_COLUMNS - columns, 2), "");
    va_list arguments;
    va_start(arguments, format);
    finish_line(call, &line, format, arguments);
    va_end(arguments);
}

void say_blank_line(Invocation *call) {
    text_append(&call->out, "\n");
}

void say_diagnostic(Invocation *call, const Diagnostic *diagnostic) {
    // What is shown this way explains a result, so it must not read as an error.
    Diagnostic note = *diagnostic;
    note.severity = SEVERITY_NOTE;
    text_append(&call->out, diagnostic_render(call->arena, &note));
}

void say_json(Invocation *call, json_t *value) {
    // JSON leaves the C1 control characters unescaped, and some terminals obey them.
    size_t escapes = isatty(STDOUT_FILENO) ? JSON_ENSURE_ASCII : 0;
    text_append_json(&call->out, value, JSON_INDENT(2) | escapes);
    say_blank_line(call);
}

const char *counted(Arena *arena, double count, const char *singular, const char *plural) {
    if (count >= 1e15)
        return string_format(arena, "%.3g %s", count, plural);
    const char *digits = string_format(arena, "%.0f", count);
    Text text = {.arena = arena};
    for (size_t left = strlen(digits); left > 0; left--)
        text_printf(&text, "%c%s", *digits++, left > 1 && left % 3 == 1 ? "," : "");
    text_printf(&text, " %s", count == 1 ? singular : plural);
    return text_string(&text);
}

const char *listed(Arena *arena, const Strings *strings, size_t most) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < MIN(strings->count, most); i++)
        text_printf(&text, "%s%s", i ? ", " : "", strings->at[i]);
    if (strings->count > most)
        text_printf(&text, " and %zu more", strings->count - most);
    return text_string(&text);
}

const char *segment_list(Arena *arena, const Segments *segments, Bits set) {
    Text text = {.arena = arena};
    EACH_BIT (index, set)
        text_printf(&text, "%s%d", text.length ? ", " : "", segments->at[index].id);
    return text_string(&text);
}

const char *resource_list(Arena *arena, const Resources *resources) {
    Text text = {.arena = arena};
    EACH (resource, *resources)
        text_printf(&text, "%s%s %.15g", text.length ? ", " : "", resource->name, resource->amount);
    return text_string(&text);
}
