// The markers that merging must know: regions, whose segments it renumbers, and `service`. The
// slicer reads them all, and checks them, in the merged program.
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "compose/merge.h"

// The text from "@!" up to and including "!@".
typedef struct {
    const char *start, *end;
    const char *kind;
    size_t kind_length;
} Marker;

static bool next_marker(const char **at, Marker *marker) {
    for (const char *start; (start = strstr(*at, "@!"));) {
        const char *close = strstr(start + 2, "!@"), *next = strstr(start + 2, "@!");
        *at = start + 2;
        if (!close || (next && next < close))
            continue;
        const char *kind = *at + strspn(*at, " \t");
        *marker = (Marker){start, close + 2, kind, strcspn(kind, ", \t\n!")};
        *at = marker->end;
        return true;
    }
    return false;
}

static bool is_kind(const Marker *marker, const char *kind) {
    return marker->kind_length == strlen(kind) && !strncasecmp(marker->kind, kind, strlen(kind));
}

static bool opens_segment(const Marker *marker) {
    return is_kind(marker, "slice") || is_kind(marker, "S");
}

static bool closes_region(const Marker *marker) {
    return is_kind(marker, "end") || is_kind(marker, "E");
}

static const char *comment_text(Arena *arena, const P4Program *program, const P4Comment *comment) {
    return string_copy(arena, program->text + comment->span.start,
                       comment->span.end - comment->span.start);
}

const char *comment_without(Arena *arena, const char *comment, const char *kind) {
    Text text = {.arena = arena};
    const char *copied = comment;
    for (Marker marker; next_marker(&comment, &marker);) {
        if (!is_kind(&marker, kind))
            continue;
        text_append_bytes(&text, copied, (size_t)(marker.start - copied));
        text_append(&text, kind);
        copied = marker.end;
    }
    text_append(&text, copied);
    return text_string(&text);
}

static int read_id(const char *digits, char **end) {
    return (int)MIN(strtol(digits, end, 10), INT32_MAX / 2);
}

Ints list_segment_ids(Arena *arena, const P4Program *program) {
    Ints ids = {0};
    EACH (comment, program->comments) {
        const char *at = comment_text(arena, program, comment);
        for (Marker marker; next_marker(&at, &marker);)
            if (opens_segment(&marker))
                PUSH(arena, &ids, read_id(marker.kind + strcspn(marker.kind, "0123456789!"), NULL));
    }
    ints_sort_unique(&ids);
    return ids;
}

static const char *renumbered(Arena *arena, const char *comment, int offset) {
    Text text = {.arena = arena};
    const char *copied = comment;
    for (Marker marker; next_marker(&comment, &marker);) {
        if (!opens_segment(&marker) && !closes_region(&marker) && !is_kind(&marker, "previous") &&
            !is_kind(&marker, "Pre"))
            continue;
        for (char *at = (char *)marker.kind; at < marker.end; at++) {
            if (!isdigit((unsigned char)*at))
                continue;
            text_append_bytes(&text, copied, (size_t)(at - copied));
            text_printf(&text, "%d", read_id(at, &at) + offset);
            copied = at;
        }
    }
    text_append(&text, copied);
    return text_string(&text);
}

static bool refuse_unclosed(Merge *merge) {
    return FAIL(merge->diagnostics, LAST(merge->regions).place,
                "this region is not closed: add @!end!@ after its code");
}

static bool read_service_markers(Merge *merge) {
    Printer *printer = &merge->service.printer;
    bool is_open = false;
    EACH (comment, printer->program->comments) {
        int index = (int)(comment - printer->program->comments.at);
        const char *text = printer_comment(printer, index), *at = text;
        for (Marker marker; next_marker(&at, &marker);) {
            Place place = {comment->place.source, comment->place.offset + (marker.start - text)};
            if (opens_segment(&marker) || is_kind(&marker, "auto")) {
                if (is_open)
                    return refuse_unclosed(merge);
                PUSH(merge->arena, &merge->regions, (Region){{comment->next_token, 0}, place});
                is_open = true;
            } else if (closes_region(&marker) && is_open) {
                LAST(merge->regions).range.last = comment->next_token - 1;
                is_open = false;
            } else if (is_kind(&marker, "state") && !is_open) {
                PUSH(merge->arena, &merge->state_marks, (Mark){index, comment->next_token, place});
            }
        }
        if (merge->segment_offset && at != text)
            printer->comments[index] = renumbered(merge->arena, text, merge->segment_offset);
    }
    return !is_open || refuse_unclosed(merge);
}

static void read_base_markers(Merge *merge) {
    const P4Program *program = merge->base.outline.program;
    EACH (comment, program->comments) {
        const char *at = comment_text(merge->arena, program, comment);
        for (Marker marker; next_marker(&at, &marker);)
            if (is_kind(&marker, "service"))
                PUSH(merge->arena, &merge->spots,
                     (Mark){(int)(comment - program->comments.at), comment->next_token,
                            comment->place});
    }
    Ints ids = list_segment_ids(merge->arena, program);
    if (merge->segment_offset < 0)
        merge->segment_offset = ids.count ? LAST(ids) + 1 : 0;
}

bool read_markers(Merge *merge) {
    read_base_markers(merge);
    return read_service_markers(merge);
}
