// The markers that merging must know: regions, whose segments it renumbers, and `service`. The
// slicer reads them all, and checks them, in the merged program.
#include <ctype.h>
#include <stdlib.h>

#include "compose/merge.h"

// `change` returns a marker's new text, or NULL to keep it.
static void change_markers(Printer *printer, int comment, int argument,
                           const char *(*change)(Arena *, const P4Marker *, int)) {
    const char *old = printer_comment(printer, comment);
    P4Markers markers = p4_markers_in(printer->arena, old);
    Text text = {.arena = printer->arena};
    size_t copied = 0;
    EACH (marker, markers) {
        const char *changed = change(printer->arena, marker, argument);
        if (!changed)
            continue;
        text_printf(&text, "%.*s%s", (int)(marker->span.start - copied), old + copied, changed);
        copied = marker->span.end;
    }
    text_append(&text, old + copied);
    printer->comments[comment] = text_string(&text);
}

static const char *as_prose(Arena *arena __attribute__((unused)), const P4Marker *marker,
                            int kind) {
    return (int)marker->kind == kind ? marker->words.at[0] : NULL;
}

void remove_marker(Printer *printer, const P4Marker *marker) {
    change_markers(printer, marker->comment, marker->kind, as_prose);
}

static int read_id(const char *word, char **end) {
    long id = strtol(word, end, 10);
    return (int)MIN(MAX(id, 0), INT32_MAX / 2);
}

Ints list_segment_ids(Arena *arena, const P4Program *program) {
    Ints ids = {0};
    P4Markers markers = p4_markers(arena, program);
    EACH (marker, markers)
        if (marker->kind == P4_MARKER_SLICE)
            PUSH(arena, &ids, read_id(LAST(marker->words), NULL));
    ints_sort_unique(&ids);
    return ids;
}

static const char *renumbered(Arena *arena, const P4Marker *marker, int offset) {
    if (marker->kind != P4_MARKER_SLICE && marker->kind != P4_MARKER_END &&
        marker->kind != P4_MARKER_PREVIOUS)
        return NULL;
    Text text = {.arena = arena};
    EACH (word, marker->words) {
        char *rest = (char *)*word;
        text_append(&text, text.length ? ", " : "@!");
        if (isdigit((unsigned char)**word))
            text_printf(&text, "%d", read_id(*word, &rest) + offset);
        text_append(&text, rest);
    }
    text_append(&text, "!@");
    return text_string(&text);
}

static bool refuse_unclosed(Merge *merge) {
    return FAIL(merge->diagnostics, LAST(merge->regions).place,
                "this region is not closed: add @!end!@ after its code");
}

static bool read_service_markers(Merge *merge) {
    Printer *printer = &merge->service.printer;
    P4Markers markers = p4_markers(merge->arena, printer->program);
    bool is_open = false;
    EACH (marker, markers) {
        if (marker->kind == P4_MARKER_SLICE || marker->kind == P4_MARKER_AUTO) {
            if (is_open)
                return refuse_unclosed(merge);
            PUSH(merge->arena, &merge->regions, (Region){{marker->next_token, 0}, marker->place});
            is_open = true;
        } else if (marker->kind == P4_MARKER_END && is_open) {
            LAST(merge->regions).range.last = marker->next_token - 1;
            is_open = false;
        } else if ((marker->kind == P4_MARKER_STATE && !is_open) ||
                   marker->kind == P4_MARKER_HEADER_COUNTS) {
            PUSH(merge->arena, &merge->declaration_markers, *marker);
        }
        if (merge->segment_offset && !printer->comments[marker->comment])
            change_markers(printer, marker->comment, merge->segment_offset, renumbered);
    }
    return !is_open || refuse_unclosed(merge);
}

bool read_markers(Merge *merge) {
    const P4Program *base = merge->base.outline.program;
    P4Markers markers = p4_markers(merge->arena, base);
    EACH (marker, markers)
        if (marker->kind == P4_MARKER_SERVICE)
            PUSH(merge->arena, &merge->spots, *marker);
    Ints ids = list_segment_ids(merge->arena, base);
    if (merge->segment_offset < 0)
        merge->segment_offset = ids.count ? LAST(ids) + 1 : 0;
    return read_service_markers(merge);
}
