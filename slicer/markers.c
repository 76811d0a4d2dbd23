#include "slicer/markers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "slicer/regions.h"

enum { MAX_SEGMENT_ID = 1000000 };

typedef struct {
    Strings words; // split at the commas
    Place place;
    int next_token;
} Marker;

typedef struct {
    int id, predecessor;
    Place place;
} Previous;

// Until every marker is read, segments are known by id and are in order of appearance.
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Markers *markers;
    VEC(Bracket) brackets;
    VEC(Previous) previous;
    bool is_open; // the last bracket is
    bool is_in_auto;
} Reader;

static Segment *open_segment(Reader *reader) {
    Segments *segments = &reader->markers->segments;
    return &segments->at[segments_find(segments, LAST(reader->brackets).id)];
}

static bool read_id(Reader *reader, const Marker *marker, size_t index, int *id) {
    const char *word = index < marker->words.count ? marker->words.at[index] : "";
    char *end;
    long number = strtol(word, &end, 10);
    if (!isdigit((unsigned char)*word) || *end || number > MAX_SEGMENT_ID)
        return FAIL(reader->diagnostics, marker->place,
                    "'%s' needs a segment number from 0 to %d, as in @!%s, 2!@",
                    marker->words.at[0], MAX_SEGMENT_ID, marker->words.at[0]);
    *id = (int)number;
    return true;
}

static bool report_unclosed(Reader *reader) {
    if (reader->is_in_auto)
        return FAIL(reader->diagnostics, LAST(reader->markers->automatic).start,
                    "this auto region is not closed: add @!end!@ after its code");
    const Bracket *open = &LAST(reader->brackets);
    return FAIL(reader->diagnostics, open->place,
                "segment %d is not closed: add @!end, %d!@ after its code", open->id, open->id);
}

static bool check_none_is_open(Reader *reader, const Marker *marker) {
    if (!reader->is_open && !reader->is_in_auto)
        return true;
    report_unclosed(reader);
    report_note(reader->diagnostics, marker->place, "the next region starts here");
    return false;
}

static bool read_auto(Reader *reader, const Marker *marker) {
    if (!check_none_is_open(reader, marker))
        return false;
    PUSH(reader->arena, &reader->markers->automatic,
         (AutoRegion){.range.first = marker->next_token, .start = marker->place});
    reader->is_in_auto = true;
    return true;
}

static bool read_slice(Reader *reader, const Marker *marker) {
    int id;
    if (!check_none_is_open(reader, marker) || !read_id(reader, marker, 1, &id))
        return false;
    if (marker->words.count > 2)
        return FAIL(reader->diagnostics, marker->place, "a region belongs to one segment only");
    Segments *segments = &reader->markers->segments;
    if (segments_find(segments, id) < 0) {
        if (segments->count == MAX_SEGMENTS)
            return FAIL(reader->diagnostics, marker->place,
                        "a program may have at most %d segments", MAX_SEGMENTS);
        PUSH(reader->arena, segments, (Segment){.id = id, .place = marker->place});
    }
    PUSH(reader->arena, &reader->brackets,
         (Bracket){.id = id, .place = marker->place, .range.first = marker->next_token});
    reader->is_open = true;
    return true;
}

static bool read_end(Reader *reader, const Marker *marker) {
    if (reader->is_in_auto) {
        LAST(reader->markers->automatic).range.last = marker->next_token - 1;
        LAST(reader->markers->automatic).end = marker->place;
        reader->is_in_auto = false;
        return true;
    }
    Bracket *open = &LAST(reader->brackets);
    int id = open->id;
    if (marker->words.count > 1 && !read_id(reader, marker, 1, &id))
        return false;
    if (id != open->id)
        report_warning(reader->diagnostics, marker->place,
                       "this names segment %d, but it closes segment %d, which is open", id,
                       open->id);
    open->range.last = marker->next_token - 1;
    reader->is_open = false;
    return true;
}

static bool read_previous(Reader *reader, const Marker *marker) {
    for (size_t i = 1; i < marker->words.count; i++) {
        Previous previous = {LAST(reader->brackets).id, 0, marker->place};
        if (!strcasecmp(marker->words.at[i], "none"))
            continue;
        if (!read_id(reader, marker, i, &previous.predecessor))
            return false;
        PUSH(reader->arena, &reader->previous, previous);
    }
    return true;
}

static bool has_argument(const Marker *marker, const char *word) {
    return marker->words.count == 2 && !strcasecmp(marker->words.at[1], word);
}

static bool read_position(Reader *reader, const Marker *marker) {
    if (has_argument(marker, "control-apply"))
        LAST(reader->brackets).contents = CONTENTS_STATEMENTS;
    else if (has_argument(marker, "control"))
        LAST(reader->brackets).contents = CONTENTS_DECLARATIONS;
    else
        return FAIL(reader->diagnostics, marker->place,
                    "a position is 'control-apply' for statements or 'control' for declarations");
    return true;
}

static bool read_state(Reader *reader, const Marker *marker) {
    for (StateScope scope = SCOPE_LOCAL; scope <= SCOPE_GLOBAL; scope++) {
        if (has_argument(marker, scope_name(scope))) {
            int id = reader->is_open ? LAST(reader->brackets).id : -1;
            PUSH(reader->arena, &reader->markers->scopes,
                 (ScopeMarker){id, marker->next_token, scope, marker->place});
            return true;
        }
    }
    return FAIL(reader->diagnostics, marker->place,
                "a state scope is 'global', 'per-pair' or 'local'");
}

static bool read_hint(Reader *reader __attribute__((unused)),
                      const Marker *marker __attribute__((unused))) {
    return true;
}

// Letter case does not tell resources apart, so the first spelling stands for the rest.
static const char *resource_spelling(Reader *reader, const char *name) {
    static const char *const usual[] = {"stage", "memory"};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!strcasecmp(usual[i], name))
            return usual[i];
    EACH (segment, reader->markers->segments)
        EACH (need, segment->needs)
            if (!strcasecmp(need->name, name))
                return need->name;
    return name;
}

static bool read_need(Reader *reader, const Marker *marker) {
    const char *name = marker->words.at[0];
    const char *number = marker->words.count == 2 ? marker->words.at[1] : "";
    char *end;
    double amount = strtod(number, &end);
    if (end == number || *end || !isfinite(amount) || amount < 0)
        return FAIL(reader->diagnostics, marker->place,
                    "'%s' is not a known marker, and as a resource it needs an amount of 0 or "
                    "more, as in @!%s, 2!@",
                    name, name);
    resources_add(reader->arena, &open_segment(reader)->needs, resource_spelling(reader, name),
                  amount);
    return true;
}

static const struct {
    const char *name, *short_name;
    bool (*read)(Reader *, const Marker *);
    bool needs_region;
} KINDS[] = {
    {"slice", "S", read_slice, false},
    {"auto", "auto", read_auto, false},
    {"end", "E", read_end, true},
    {"previous", "Pre", read_previous, true},
    {"position", "P", read_position, true},
    {"state", "state", read_state, false},
    {"service", "service", read_hint, false}, // in a base program
    {"metadata_in", "metadata_in", read_hint, false},
    {"metadata_out", "metadata_out", read_hint, false},
    {NULL, NULL, read_need, true},
};

static bool read_marker(Reader *reader, const Marker *marker) {
    const char *word = marker->words.at[0];
    size_t kind = 0;
    while (KINDS[kind].name && strcasecmp(word, KINDS[kind].name) != 0 &&
           strcasecmp(word, KINDS[kind].short_name) != 0)
        kind++;
    if (KINDS[kind].needs_region && reader->is_in_auto && KINDS[kind].read != read_end)
        return FAIL(
            reader->diagnostics, marker->place,
            "an auto region takes no '%s' marker: p4span works out its segments' order and needs",
            word);
    if (KINDS[kind].needs_region && !reader->is_open && !reader->is_in_auto)
        return FAIL(reader->diagnostics, marker->place,
                    "no segment is open at this '%s' marker: put @!slice, N!@ before it", word);
    return KINDS[kind].read(reader, marker);
}

static Strings split_words(Arena *arena, const char *start, const char *end) {
    Strings words = {0};
    while (start < end) {
        const char *comma = memchr(start, ',', (size_t)(end - start));
        const char *stop = comma ? comma : end, *next = stop + 1;
        while (start < stop && isspace((unsigned char)*start))
            start++;
        while (start < stop && isspace((unsigned char)stop[-1]))
            stop--;
        if (start < stop)
            PUSH(arena, &words, string_copy(arena, start, (size_t)(stop - start)));
        start = next;
    }
    return words;
}

static bool read_comment(Reader *reader, const P4Program *program, const P4Comment *comment) {
    const char *text = program->text + comment->span.start;
    const char *end = program->text + comment->span.end;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), "@!", 2));) {
        Marker marker = {.place = comment->place, .next_token = comment->next_token};
        marker.place.offset += (size_t)(at - text);
        at += 2;
        const char *close = memmem(at, (size_t)(end - at), "!@", 2);
        bool is_closed = close && !memmem(at, (size_t)(close - at), "@!", 2);
        // Prose may have "@!" too, but hardly before a word and a comma.
        const char *word = at + strspn(at, " \t");
        if (!isalpha((unsigned char)*word) || (!is_closed && word[strcspn(word, ", \n")] != ','))
            continue;
        if (!is_closed)
            return FAIL(reader->diagnostics, marker.place, "this marker has no closing '!@'");
        marker.words = split_words(reader->arena, at, close);
        if (!marker.words.count || !read_marker(reader, &marker))
            return false;
        at = close + 2;
    }
    return true;
}

static int compare_ids(const void *a, const void *b) {
    return ((const Segment *)a)->id - ((const Segment *)b)->id;
}

static bool turn_ids_into_indices(Reader *reader) {
    Segments *segments = &reader->markers->segments;
    if (segments->count)
        qsort(segments->at, segments->count, sizeof *segments->at, compare_ids);
    EACH (previous, reader->previous) {
        int index = segments_find(segments, previous->predecessor);
        if (index < 0)
            return FAIL(reader->diagnostics, previous->place,
                        "segment %d is to run after segment %d, which no marker opens",
                        previous->id, previous->predecessor);
        segments->at[segments_find(segments, previous->id)].after |= bit(index);
    }
    EACH (scope, reader->markers->scopes)
        scope->segment = segments_find(segments, scope->segment);
    return true;
}

bool markers_read(Arena *arena, const P4Program *program, Markers *markers,
                  Diagnostics *diagnostics) {
    Reader reader = {.arena = arena, .diagnostics = diagnostics, .markers = markers};
    EACH (comment, program->comments)
        if (!read_comment(&reader, program, comment))
            return false;
    if (reader.is_open || reader.is_in_auto)
        return report_unclosed(&reader);
    return turn_ids_into_indices(&reader) &&
           regions_find(arena, program, reader.brackets.at, reader.brackets.count, markers,
                        diagnostics);
}
