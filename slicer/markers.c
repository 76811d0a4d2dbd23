#include "slicer/markers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "slicer/regions.h"

enum { MAX_SEGMENT_ID = 1000000, MAX_REGIONS = 10000 };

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

static bool read_id(Reader *reader, const P4Marker *marker, size_t index, int *id) {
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

static bool check_none_is_open(Reader *reader, const P4Marker *marker) {
    if (!reader->is_open && !reader->is_in_auto)
        return true;
    report_unclosed(reader);
    report_note(reader->diagnostics, marker->place, "the next region starts here");
    return false;
}

static bool read_auto(Reader *reader, const P4Marker *marker) {
    if (!check_none_is_open(reader, marker))
        return false;
    PUSH(reader->arena, &reader->markers->automatic,
         (AutoRegion){.range.first = marker->next_token, .start = marker->place});
    reader->is_in_auto = true;
    return true;
}

static bool read_slice(Reader *reader, const P4Marker *marker) {
    int id;
    if (!check_none_is_open(reader, marker) || !read_id(reader, marker, 1, &id))
        return false;
    if (marker->words.count > 2)
        return FAIL(reader->diagnostics, marker->place, "a region belongs to one segment only");
    if (reader->brackets.count == MAX_REGIONS)
        return FAIL(reader->diagnostics, marker->place, "a program may have at most %d regions",
                    MAX_REGIONS);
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

static bool read_end(Reader *reader, const P4Marker *marker) {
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

static bool read_previous(Reader *reader, const P4Marker *marker) {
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

static bool has_argument(const P4Marker *marker, const char *word) {
    return marker->words.count == 2 && !strcasecmp(marker->words.at[1], word);
}

static bool read_position(Reader *reader, const P4Marker *marker) {
    if (has_argument(marker, "control-apply"))
        LAST(reader->brackets).contents = CONTENTS_STATEMENTS;
    else if (has_argument(marker, "control"))
        LAST(reader->brackets).contents = CONTENTS_DECLARATIONS;
    else
        return FAIL(reader->diagnostics, marker->place,
                    "a position is 'control-apply' for statements or 'control' for declarations");
    return true;
}

static bool read_state(Reader *reader, const P4Marker *marker) {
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

static bool read_header_counts(Reader *reader, const P4Marker *marker) {
    PUSH(reader->arena, &reader->markers->header_counts, *marker);
    return true;
}

static bool read_hint(Reader *reader __attribute__((unused)),
                      const P4Marker *marker __attribute__((unused))) {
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

// Any other amount of a resource that no switch has leaves no plan, but 0 would go unnoticed.
static bool means_previous(Arena *arena, const char *name, double amount) {
    static const char *const meant[] = {"previous", "prev", "after", "depends"};
    return amount == 0 && string_nearest(string_lower(arena, name), meant, COUNT_OF(meant));
}

static bool read_need(Reader *reader, const P4Marker *marker) {
    const char *name = marker->words.at[0];
    const char *number = marker->words.count == 2 ? marker->words.at[1] : "";
    char *end;
    double amount = strtod(number, &end);
    if (end == number || *end || !isfinite(amount) || amount < 0)
        return FAIL(reader->diagnostics, marker->place,
                    "'%s' is not a known marker, and as a resource it needs an amount of 0 or "
                    "more, as in @!%s, 2!@",
                    name, name);
    if (means_previous(reader->arena, name, amount))
        return FAIL(reader->diagnostics, marker->place,
                    "'%s' is not a known marker: to run after segment 0, write @!previous, 0!@",
                    name);
    resources_add(reader->arena, &open_segment(reader)->needs, resource_spelling(reader, name),
                  amount);
    return true;
}

static bool refuse_unclosed_marker(Reader *reader, const P4Marker *marker) {
    return FAIL(reader->diagnostics, marker->place, "this marker has no closing '!@'");
}

static const struct {
    bool (*read)(Reader *, const P4Marker *);
    bool needs_region;
} KINDS[] = {
    [P4_MARKER_SLICE] = {read_slice, false},
    [P4_MARKER_AUTO] = {read_auto, false},
    [P4_MARKER_END] = {read_end, true},
    [P4_MARKER_PREVIOUS] = {read_previous, true},
    [P4_MARKER_POSITION] = {read_position, true},
    [P4_MARKER_STATE] = {read_state, false},
    [P4_MARKER_HEADER_COUNTS] = {read_header_counts, false},
    [P4_MARKER_SERVICE] = {read_hint, false}, // in a base program
    [P4_MARKER_HINT] = {read_hint, false},
    [P4_MARKER_NEED] = {read_need, true},
    [P4_MARKER_UNCLOSED] = {refuse_unclosed_marker, false},
};

static bool read_marker(Reader *reader, const P4Marker *marker) {
    P4MarkerKind kind = marker->kind;
    if (KINDS[kind].needs_region && reader->is_in_auto && kind != P4_MARKER_END)
        return FAIL(
            reader->diagnostics, marker->place,
            "an auto region takes no '%s' marker: p4span works out its segments' order and needs",
            marker->words.at[0]);
    if (KINDS[kind].needs_region && !reader->is_open && !reader->is_in_auto)
        return FAIL(reader->diagnostics, marker->place,
                    "no segment is open at this '%s' marker: put @!slice, N!@ before it",
                    marker->words.at[0]);
    return KINDS[kind].read(reader, marker);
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
    P4Markers found = p4_markers(arena, program);
    EACH (marker, found)
        if (!read_marker(&reader, marker))
            return false;
    if (reader.is_open || reader.is_in_auto)
        return report_unclosed(&reader);
    return turn_ids_into_indices(&reader) &&
           regions_find(arena, program, reader.brackets.at, reader.brackets.count, markers,
                        diagnostics);
}
