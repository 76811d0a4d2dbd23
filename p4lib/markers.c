#include "p4lib/markers.h"

#include <ctype.h>
#include <strings.h>

static P4MarkerKind kind_of(const char *word) {
    static const struct {
        const char *word;
        P4MarkerKind kind;
    } kinds[] = {
        {"slice", P4_MARKER_SLICE},
        {"S", P4_MARKER_SLICE},
        {"auto", P4_MARKER_AUTO},
        {"end", P4_MARKER_END},
        {"E", P4_MARKER_END},
        {"previous", P4_MARKER_PREVIOUS},
        {"Pre", P4_MARKER_PREVIOUS},
        {"position", P4_MARKER_POSITION},
        {"P", P4_MARKER_POSITION},
        {"state", P4_MARKER_STATE},
        {"header-counts", P4_MARKER_HEADER_COUNTS},
        {"service", P4_MARKER_SERVICE},
        {"metadata_in", P4_MARKER_HINT},
        {"metadata_out", P4_MARKER_HINT},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcasecmp(word, kinds[i].word))
            return kinds[i].kind;
    return P4_MARKER_NEED;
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

// The next "!@" or "@!", or else the end.
static const char *next_edge(const char *at, const char *end) {
    for (; at + 1 < end; at++)
        if ((at[0] == '!' && at[1] == '@') || (at[0] == '@' && at[1] == '!'))
            return at;
    return end;
}

// Prose may have "@!" too, but hardly before a word and a comma.
static bool has_comma_after_word(const char *at, const char *end) {
    while (at < end && *at != ',' && !isspace((unsigned char)*at))
        at++;
    return at < end && *at == ',';
}

static void scan(Arena *arena, const char *text, const char *end, P4Markers *markers) {
    for (const char *at = text, *start; (start = memmem(at, (size_t)(end - at), "@!", 2));) {
        const char *word = start + 2 + strspn(start + 2, " \t"), *edge = next_edge(start + 2, end);
        bool is_closed = edge < end && *edge == '!';
        at = edge;
        if (word >= edge || !isalpha((unsigned char)*word) ||
            (!is_closed && !has_comma_after_word(word, edge)))
            continue;
        P4Marker marker = {.kind = P4_MARKER_UNCLOSED};
        if (is_closed) {
            marker.words = split_words(arena, word, edge);
            marker.kind = marker.words.count ? kind_of(marker.words.at[0]) : marker.kind;
            at += 2;
        }
        marker.span = (P4Span){(size_t)(start - text), (size_t)(at - text)};
        PUSH(arena, markers, marker);
    }
}

P4Markers p4_markers(Arena *arena, const P4Program *program) {
    P4Markers markers = {0};
    EACH (comment, program->comments) {
        size_t first = markers.count;
        scan(arena, program->text + comment->span.start, program->text + comment->span.end,
             &markers);
        for (size_t i = first; i < markers.count; i++) {
            P4Marker *marker = &markers.at[i];
            marker->comment = (int)(comment - program->comments.at);
            marker->next_token = comment->next_token;
            marker->place = comment->place;
            marker->place.offset += marker->span.start;
        }
    }
    return markers;
}

P4Markers p4_markers_in(Arena *arena, const char *text) {
    P4Markers markers = {0};
    scan(arena, text, text + strlen(text), &markers);
    return markers;
}
