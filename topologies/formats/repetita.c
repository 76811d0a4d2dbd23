// The .graph files of REPETITA, which also holds the Rocketfuel networks in this form.
#include <stdlib.h>
#include <strings.h>

#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"

enum { MAX_WORDS = 6 };

typedef struct {
    Draft *draft;
    const char *line; // where the current one starts
    char *rest;       // a copy of the text after it, which is cut into words
    const char *copy;
    const char *words[MAX_WORDS + 1];
    int word_count;
} Lines;

// Skips blank lines and comments. There are no words at the end.
static void next_line(Lines *lines) {
    for (lines->word_count = 0; !lines->word_count && lines->rest;) {
        lines->line = lines->draft->source->text + (lines->rest - lines->copy);
        char *line = strsep(&lines->rest, "\n");
        for (char *word; *lines->line != '#' && (word = strsep(&line, " \t"));)
            if (*word && lines->word_count <= MAX_WORDS)
                lines->words[lines->word_count++] = word;
    }
}

static bool starts_with(const Lines *lines, const char *word) {
    return lines->word_count && !strcasecmp(lines->words[0], word);
}

// node = label x y. Links name it by its index.
static bool add_node(Lines *lines) {
    Draft *draft = lines->draft;
    if (lines->word_count != 3)
        return DRAFT_FAIL(draft, lines->line, "a node is 'LABEL X Y', with no spaces in its label");
    const char *id = string_format(draft->arena, "%zu", json_array_size(draft->nodes));
    json_t *node = draft_node(draft, lines->line, id);
    record_set(node, "label", lines->words[0]);
    if (strtod(lines->words[1], NULL) != 0 || strtod(lines->words[2], NULL) != 0) {
        record_set(node, "x", lines->words[1]);
        record_set(node, "y", lines->words[2]);
    }
    return true;
}

// edge = label source target weight bandwidth delay
static bool add_edge(Lines *lines) {
    if (lines->word_count != MAX_WORDS)
        return DRAFT_FAIL(lines->draft, lines->line, "an edge is 'LABEL SRC DEST WEIGHT BW DELAY'");
    record_set(draft_link(lines->draft, lines->line, lines->words[1], lines->words[2]), "cost",
               lines->words[3]);
    return true;
}

// section = title [ count ] [ 'label' ... ] { row }
static bool read_section(Lines *lines, const char *title, bool (*add_row)(Lines *)) {
    const char *start = lines->line;
    if (!starts_with(lines, title))
        return DRAFT_FAIL(lines->draft, start, "expected '%s' and their number", title);
    long stated = lines->word_count > 1 ? strtol(lines->words[1], NULL, 10) : -1, found = 0;
    next_line(lines);
    if (starts_with(lines, "label"))
        next_line(lines);
    for (; lines->word_count > 2 || (lines->word_count && !starts_with(lines, "EDGES")); found++) {
        if (!add_row(lines) || !draft_check_size(lines->draft, lines->line, 0))
            return false;
        next_line(lines);
    }
    return stated < 0 || stated == found ||
           DRAFT_FAIL(lines->draft, start, "this says %ld %s, but %ld follow", stated, title,
                      found);
}

bool repetita_is(const char *text) {
    while (*text == '#') {
        text += strcspn(text, "\n");
        text += strspn(text, " \t\n");
    }
    if (strncasecmp(text, "NODES", strlen("NODES")) != 0)
        return false;
    text += strlen("NODES");
    return text[strspn(text, " \t0123456789")] == '\n';
}

Topology *repetita_read(Arena *arena, Arena *scratch, const Source *source,
                        Diagnostics *diagnostics) {
    Draft *draft = draft_of_text(scratch, source, diagnostics);
    if (!draft)
        return NULL;
    draft->is_directed = true;
    char *copy = arena_copy(scratch, source->text, source->length + 1);
    Lines lines = {draft, .rest = copy, .copy = copy};
    next_line(&lines);
    bool is_read = read_section(&lines, "NODES", add_node) &&
                   read_section(&lines, "EDGES", add_edge) &&
                   (!lines.word_count || DRAFT_FAIL(draft, lines.line, "'EDGES' comes only once"));
    return is_read ? draft_finish(arena, draft) : NULL;
}
