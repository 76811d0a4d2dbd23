// Building and comparing strings.
#pragma once

#include <stdarg.h>

#include "base/arena.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// A string under construction. Start with `Text text = {.arena = arena}`.
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

// Makes room for this many more bytes.
void text_reserve(Text *text, size_t more);
void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_append(Text *text, const char *string);
// Appends the Unicode character as UTF-8.
void text_append_character(Text *text, uint32_t code);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments);
// The text so far, NUL-terminated.
const char *text_string(const Text *text);

const char *string_copy(Arena *arena, const char *bytes, size_t length);
const char *string_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
// The string with its ASCII letters in lower case.
const char *string_lower(Arena *arena, const char *string);
// The string with each control character as '?', so that it cannot drive a terminal, end a line
// or change the direction of the text around it.
const char *string_printable(Arena *arena, const char *string);
// The candidate that `word` is most likely a misspelling of, or NULL.
const char *string_nearest(const char *word, const char *const *candidates, size_t count);

static inline bool string_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}
