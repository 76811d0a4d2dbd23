#include "base/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/json_size.h"

enum { MAX_VALUES = 20000000 };

static void *allocate(size_t size) {
    return library_arena ? arena_allocate(library_arena, size, 1) : malloc(size);
}

static void deallocate(void *memory) {
    if (!library_arena)
        free(memory);
}

__attribute__((constructor)) static void install_allocator(void) {
    json_set_alloc_funcs(allocate, deallocate);
}

static void restore_arena(void *earlier) {
    library_arena = earlier;
}

Arena *json_scratch_create(Arena *parent) {
    Arena *scratch = arena_child(parent);
    arena_defer(scratch, restore_arena, library_arena);
    return library_arena = scratch;
}

static void release(void *value) {
    json_decref(value);
}

json_t *json_owned_by(Arena *arena, json_t *value) {
    if (!library_arena)
        arena_defer(arena, release, value);
    return value;
}

json_t *number_to_json(double number) {
    if (!isfinite(number))
        return json_null();
    if (number == floor(number) && fabs(number) < 0x1p53)
        return json_integer((json_int_t)number);
    return json_real(number);
}

// What people write by hand that JSON forbids, where jansson would only name the next token.
static const char *habit_at(Place place) {
    const char *text = place.source->text, *at = text + place.offset, *before = at;
    while (before > text && strchr(" \t\n", *--before))
        ;
    if ((*at == '}' || *at == ']') && *before == ',')
        return "no comma may follow the last item";
    return *at == '#' || string_starts_with(at, "//") || string_starts_with(at, "/*")
               ? "it cannot have comments"
               : NULL;
}

static void report_unparsed(const Source *source, const json_error_t *error,
                            Diagnostics *diagnostics) {
    Place place = {source, (size_t)MAX(error->position - 1, 0)};
    const char *habit = habit_at(place);
    if (errno == ENOMEM) // jansson has no one way of saying so
        report_fault(diagnostics, "there is too little memory to read '%s'", source->name);
    else if (json_error_code(error) == json_error_stack_overflow)
        report_error(diagnostics, place, "this JSON is nested deeper than the limit of %d",
                     JSON_PARSER_MAX_DEPTH);
    else if (json_error_code(error) == json_error_null_character)
        report_error(diagnostics, place, "a JSON string cannot hold \\u0000 here");
    else
        report_error(diagnostics, place, "this is not valid JSON: %s", habit ? habit : error->text);
}

const JsonDocument *json_document_parse(Arena *arena, const Source *source,
                                        Diagnostics *diagnostics) {
    if (!json_check_size(source, MAX_VALUES, diagnostics))
        return NULL;
    json_error_t error;
    errno = 0;
    json_t *root = json_loadb(source->text, source->length, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        report_unparsed(source, &error, diagnostics);
        return NULL;
    }
    JsonDocument *document = NEW(arena, JsonDocument);
    *document = (JsonDocument){source, json_owned_by(arena, root)};
    return document;
}

// jansson keeps keys in the order of the text, so a cursor can follow a walk of the values.
typedef struct {
    const char *cursor;
    const json_t *wanted;
    const char *wanted_key;
} Search;

static void skip_punctuation(Search *search) {
    search->cursor += strspn(search->cursor, " \t\n,:]}");
}

static void skip_token(Search *search) {
    const char *at = search->cursor;
    if (*at == '"') {
        for (at++; *at != '"'; at++)
            at += *at == '\\';
        at++;
    } else {
        at += *at == '{' || *at == '[' ? 1 : strcspn(at, " \t\n,]}");
    }
    search->cursor = at;
    skip_punctuation(search);
}

static bool find(Search *search, json_t *value) {
    if (value == search->wanted && !search->wanted_key)
        return true;
    skip_token(search);
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member) {
        if (value == search->wanted && search->wanted_key && string_equal(key, search->wanted_key))
            return true;
        skip_token(search);
        if (find(search, member))
            return true;
    }
    json_array_foreach (value, index, member)
        if (find(search, member))
            return true;
    return false;
}

Place json_key_place(const JsonDocument *document, const json_t *object, const char *key) {
    if (!document->source)
        return (Place){0};
    const char *text = document->source->text;
    Search search = {text, object, key && json_object_get(object, key) ? key : NULL};
    skip_punctuation(&search);
    bool found = find(&search, document->root);
    return (Place){document->source, found ? (size_t)(search.cursor - text) : WHOLE_FILE};
}

Place json_place(const JsonDocument *document, const json_t *value) {
    return json_key_place(document, value, NULL);
}
