#include "base/source.h"

#include "base/text.h"

Source *source_create(Arena *arena, const char *name, const char *bytes, size_t length) {
    char *text = arena_allocate(arena, length + 1, 1);
    size_t kept = 0, i = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (i < length) {
        const char *carriage_return = memchr(bytes + i, '\r', length - i);
        size_t run = carriage_return ? (size_t)(carriage_return - bytes) - i : length - i;
        memcpy(text + kept, bytes + i, run);
        kept += run;
        i += run + 1;
        if (carriage_return && (i == length || bytes[i] != '\n'))
            text[kept++] = '\n';
    }
    Source *source = NEW(arena, Source);
    *source = (Source){name, text, kept};
    return source;
}

Position place_position(Place place) {
    if (!place.source || place.offset == WHOLE_FILE)
        return (Position){0};
    Position position = {1, 1};
    for (size_t i = 0; i < MIN(place.offset, place.source->length); i++) {
        if (place.source->text[i] == '\n')
            position = (Position){position.line + 1, 1};
        else
            position.column += starts_character(place.source->text[i]);
    }
    return position;
}

const char *place_line(Arena *arena, Place place) {
    const char *text = place.source->text;
    const char *previous_end = memrchr(text, '\n', MIN(place.offset, place.source->length));
    const char *start = previous_end ? previous_end + 1 : text;
    return string_copy(arena, start, strcspn(start, "\n"));
}

const char *place_name(Arena *arena, Place place) {
    return string_format(arena, "%s:%d", place.source->name, place_position(place).line);
}
