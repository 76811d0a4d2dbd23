#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

void text_reserve(Text *text, size_t more) {
    if (text->bytes && text->length + more < text->capacity)
        return;
    text->capacity = MAX(2 * text->capacity, text->length + more + 1);
    char *larger = arena_allocate(text->arena, text->capacity, 1);
    text->bytes = text->bytes ? memcpy(larger, text->bytes, text->length) : larger;
}

void text_append_bytes(Text *text, const char *bytes, size_t length) {
    text_reserve(text, length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_append_character(Text *text, uint32_t code) {
    int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
    char bytes[4] = {(char)((more ? 0xFF80 >> more : 0) | code >> 6 * more)};
    for (int i = 1; i <= more; i++)
        bytes[i] = (char)(0x80 | (code >> 6 * (more - i) & 0x3F));
    text_append_bytes(text, bytes, more + 1);
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char brief[256]; // most results fit, and are then formatted only once
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length < sizeof brief) {
        text_append_bytes(text, brief, length);
        return;
    }
    text_reserve(text, length);
    text->length += (size_t)vsnprintf(text->bytes + text->length, length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

const char *string_copy(Arena *arena, const char *bytes, size_t length) {
    Text text = {.arena = arena};
    text_append_bytes(&text, bytes, length);
    return text.bytes;
}

const char *string_format(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

const char *string_lower(Arena *arena, const char *string) {
    char *copy = arena_copy(arena, string, strlen(string) + 1);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

// How many bytes the control character at the start of the string has, or 0.
static size_t control_length(const char *string) {
    // In UTF-8, by all bytes but the last, and the range of the last.
    static const struct {
        const char *lead;
        unsigned char first, last;
    } controls[] = {
        {"\xC2", 0x80, 0x9F},     // C1
        {"\xD8", 0x9C, 0x9C},     // Arabic letter mark
        {"\xE2\x80", 0x8E, 0x8F}, // direction marks
        {"\xE2\x80", 0xA8, 0xAE}, // line and paragraph separators, embeddings, overrides
        {"\xE2\x81", 0xA6, 0xA9}, // isolates
    };
    unsigned char first = (unsigned char)*string;
    if (first < 0x80)
        return iscntrl(first) && first != '\t';
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        size_t length = strlen(controls[i].lead);
        if (strncmp(string, controls[i].lead, length) != 0)
            continue;
        unsigned char last = (unsigned char)string[length];
        if (last >= controls[i].first && last <= controls[i].last)
            return length + 1;
    }
    return 0;
}

const char *string_printable(Arena *arena, const char *string) {
    char *copy = arena_allocate(arena, strlen(string) + 1, 1), *end = copy;
    while (*string) {
        size_t length = control_length(string);
        *end++ = *(length ? "?" : string);
        string += MAX(length, 1);
    }
    *end = '\0';
    return copy;
}

enum { LONGEST_COMPARED = 64 };

// Levenshtein distance, blind to letter case.
static size_t edit_distance(const char *a, const char *b) {
    size_t row[LONGEST_COMPARED + 1], length = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_COMPARED && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *string_nearest(const char *word, const char *const *candidates, size_t count) {
    const char *nearest = NULL;
    size_t least = strlen(word) / 2 + 1;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
