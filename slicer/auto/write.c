// Writes cuts into the user's files as ordinary markers.
#include <stdlib.h>

#include "slicer/auto/cutter.h"

typedef struct {
    const Source *source;
    size_t start, end;
    const char *text;
    size_t order;
} Change;

typedef struct {
    Arena *arena;
    MarkerStyle style;
    VEC(Change) changes;
} Writer;

static void change(Writer *writer, const Source *source, size_t start, size_t end,
                   const char *text) {
    size_t order = writer->changes.count;
    PUSH(writer->arena, &writer->changes, (Change){source, start, end, text, order});
}

// Its line goes too, if only an empty comment would be left.
static void remove_marker(Writer *writer, Place place) {
    const char *text = place.source->text;
    size_t start = p4_line_start(place.source->text, place.offset),
           end = (size_t)(strstr(text + place.offset, "!@") - text) + 2;
    size_t line_end = end + strspn(text + end, " \t*/");
    const char *lead = string_copy(writer->arena, text + start, place.offset - start);
    const char *opener = lead + strspn(lead, " \t");
    bool is_closed_alike = strstr(opener, "/*")
                               ? memmem(text + end, line_end - end, "*/", 2) != NULL
                               : string_starts_with(opener, "//");
    if (writer->style == MARKERS_ON_OWN_LINES && !lead[strspn(lead, " \t*/")] && is_closed_alike &&
        text[line_end] == '\n')
        change(writer, place.source, start, line_end + 1, "");
    else
        change(writer, place.source, place.offset, end, "");
}

static void open_region(Writer *writer, Place at, int id) {
    const char *indent = p4_line_indent(writer->arena, at.source->text, at.offset);
    bool starts_line = p4_line_start(at.source->text, at.offset) + strlen(indent) == at.offset;
    change(writer, at.source, at.offset, at.offset,
           writer->style == MARKERS_INLINE
               ? string_format(writer->arena, "/* @!S,%d!@ */ ", id)
               : string_format(writer->arena,
                               "%s%s// @!slice, %d!@ @!position, control-apply!@\n%s",
                               starts_line ? "" : "\n", starts_line ? "" : indent, id, indent));
}

// A remark at the end of the line stays with its statement.
static void close_region(Writer *writer, Place at, const char *indent, int id) {
    if (writer->style == MARKERS_INLINE) {
        change(writer, at.source, at.offset, at.offset,
               string_format(writer->arena, " /* @!E,%d!@ */", id));
        return;
    }
    const char *rest = at.source->text + at.offset;
    const char *next = rest + strspn(rest, " \t");
    size_t length = strcspn(rest, "\n");
    // A backslash would carry the remark on over the marker's line.
    bool ends_line =
        *next == '\n' || (string_starts_with(next, "//") && !memmem(rest, length, "@!", 2) &&
                          !memchr(rest, '\\', length));
    size_t offset = at.offset + (ends_line ? length : 0);
    change(writer, at.source, offset, offset,
           string_format(writer->arena, "\n%s// @!end, %d!@%s%s", indent, id, ends_line ? "" : "\n",
                         ends_line ? "" : indent));
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    int by_file = strcmp(a->source->name, b->source->name);
    if (by_file)
        return by_file;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static FileList apply_changes(Writer *writer) {
    if (writer->changes.count)
        qsort(writer->changes.at, writer->changes.count, sizeof(Change), compare_changes);
    FileList files = {0};
    const Change *end = writer->changes.at + writer->changes.count;
    for (const Change *next = writer->changes.at; next < end;) {
        const Source *source = next->source;
        Text text = {.arena = writer->arena};
        size_t at = 0;
        for (; next < end && string_equal(next->source->name, source->name); at = next++->end) {
            text_append_bytes(&text, source->text + at, next->start - at);
            text_append(&text, next->text);
        }
        text_append(&text, source->text + at);
        PUSH(writer->arena, &files, (File){source->name, text_string(&text), text.length});
    }
    return files;
}

FileList cutter_write(Arena *arena, const Cutter *cutter, const Cuts *cuts, MarkerStyle style) {
    const P4Token *tokens = cutter->request.program->tokens.at;
    Writer writer = {.arena = arena, .style = style};
    MarkedList regions = cutter_regions(arena, cutter, cuts);
    EACH (region, regions) {
        int id = cutter_first_id(cutter) + region->segment;
        const P4Token *first = &tokens[region->range.first], *last = &tokens[region->range.last];
        open_region(&writer, first->place, id);
        close_region(
            &writer,
            (Place){last->place.source, last->place.offset + last->span.end - last->span.start},
            p4_line_indent(arena, first->place.source->text, first->place.offset), id);
    }
    EACH (marked, cutter->markers.automatic) {
        remove_marker(&writer, marked->start);
        remove_marker(&writer, marked->end);
    }
    return apply_changes(&writer);
}
