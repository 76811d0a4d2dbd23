// A user's text file, and places in it.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name; // as messages show it
    const char *text; // NUL-terminated, with no byte-order mark and only \n line ends
    size_t length;
} Source;

// A zeroed place is nowhere.
typedef struct {
    const Source *source;
    size_t offset;
} Place;

// The offset of a place that is a file as a whole.
#define WHOLE_FILE SIZE_MAX

// Both count from 1, the column in characters. Both are 0 for a whole file or nowhere.
typedef struct {
    int line, column;
} Position;

Source *source_create(Arena *arena, const char *name, const char *bytes, size_t length);
// Takes time in proportion to the offset.
Position place_position(Place place);
// The place's line, without its end.
const char *place_line(Arena *arena, Place place);
// "file:line", for a message that names a second place.
const char *place_name(Arena *arena, Place place);

static inline bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}
