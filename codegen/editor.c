#include "codegen/editor.h"

#include <stdlib.h>

#include "base/code.h"
#include "p4lib/queries.h"

Editor editor_create(Arena *arena, const P4Program *program, Diagnostics *diagnostics) {
    return (Editor){arena, program, diagnostics, {0}, NEW_ARRAY(arena, bool, program->length + 1)};
}

bool editor_can_edit(const P4Program *program, P4Range range) {
    return !program->tokens.at[range.first].in_library && p4_has_gap_before(program, range.first) &&
           p4_has_gap_before(program, range.last + 1);
}

static void check_gap_before(Editor *editor, int token) {
    if (!p4_has_gap_before(editor->program, token))
        report_error(editor->diagnostics, editor->program->tokens.at[token].place,
                     "p4span must add code here, but this comes from a macro or a library: write "
                     "it out in the program");
}

static P4Span span_of(Editor *editor, P4Range range) {
    const P4Token *tokens = editor->program->tokens.at;
    check_gap_before(editor, range.first);
    check_gap_before(editor, range.last + 1);
    return (P4Span){tokens[range.first].span.start, tokens[range.last].span.end};
}

static const char *indent_at(const Editor *editor, size_t offset) {
    return p4_line_indent(editor->arena, editor->program->text, offset);
}

static void add_edit(Editor *editor, P4Span span, const char *text, const char *indent) {
    Text indented = {.arena = editor->arena};
    append_indented(&indented, text, indent);
    size_t order = editor->edits.count ? LAST(editor->edits).order + 1 : 0;
    PUSH(editor->arena, &editor->edits, (Edit){span, text_string(&indented), order});
    editor->has_start[span.start] = true;
}

static int compare_edits(const void *left, const void *right) {
    const Edit *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end < b->span.end ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

// An insertion at either end of the span is outside it, unless `with_ends`.
static const char *apply_edits(Editor *editor, P4Span span, bool with_ends) {
    if (!with_ends && !memchr(editor->has_start + span.start, true, span.end - span.start))
        return string_copy(editor->arena, editor->program->text + span.start,
                           span.end - span.start);
    VEC(Edit) inside = {0};
    size_t kept = 0;
    EACH (edit, editor->edits) {
        if (with_ends || (edit->span.start >= span.start && edit->span.end <= span.end &&
                          edit->span.end > span.start && edit->span.start < span.end))
            PUSH(editor->arena, &inside, *edit);
        else
            editor->edits.at[kept++] = *edit;
    }
    editor->edits.count = kept;
    if (inside.count)
        qsort(inside.at, inside.count, sizeof(Edit), compare_edits);
    Text out = {.arena = editor->arena};
    size_t at = span.start;
    EACH (edit, inside) {
        if (edit->span.start > at)
            text_append_bytes(&out, editor->program->text + at, edit->span.start - at);
        text_append(&out, edit->text);
        at = edit->span.end;
    }
    if (span.end > at)
        text_append_bytes(&out, editor->program->text + at, span.end - at);
    return text_string(&out);
}

const char *editor_take(Editor *editor, P4Range range) {
    P4Span span = span_of(editor, range);
    const char *indent = indent_at(editor, span.start), *lines = apply_edits(editor, span, false);
    Text out = {.arena = editor->arena};
    for (const char *end; (end = strchr(lines, '\n'));) {
        text_append_bytes(&out, lines, (size_t)(end + 1 - lines));
        lines = end + 1 + (string_starts_with(end + 1, indent) ? strlen(indent) : 0);
    }
    text_append(&out, lines);
    return text_string(&out);
}

void editor_replace(Editor *editor, P4Range range, const char *text) {
    P4Span span = span_of(editor, range);
    apply_edits(editor, span, false);
    add_edit(editor, span, text, indent_at(editor, span.start));
}

// Widens the span to its whole lines, if they hold nothing else.
static P4Span with_blank_surroundings(const Editor *editor, P4Span span) {
    const char *text = editor->program->text, *line = text + p4_line_start(text, span.start);
    size_t after = span.end + strspn(text + span.end, " \t");
    if (line + strspn(line, " \t") != text + span.start || text[after] != '\n')
        return span;
    return (P4Span){(size_t)(line - text), after + 1};
}

void editor_remove(Editor *editor, P4Range range, const char *text) {
    P4Span span = span_of(editor, range);
    Text kept = {.arena = editor->arena};
    text_append(&kept, text);
    EACH (line, editor->program->directives)
        if (span.start < line->start && line->start < span.end)
            text_printf(&kept, "\n%.*s\n", (int)(line->end - line->start),
                        editor->program->text + line->start);
    editor_replace(editor, range, text_string(&kept));
}

void editor_remove_declaration(Editor *editor, P4Range range) {
    editor_remove(editor, range, "");
    Edit *removal = &LAST(editor->edits);
    if (!*removal->text)
        removal->span = with_blank_surroundings(editor, removal->span);
    editor->has_start[removal->span.start] = true;
}

void editor_insert_before(Editor *editor, int token, const char *text) {
    size_t offset = editor->program->tokens.at[token].span.start;
    check_gap_before(editor, token);
    add_edit(editor, (P4Span){offset, offset}, text, indent_at(editor, offset));
}

void editor_insert_after(Editor *editor, int token, const char *text) {
    size_t offset = editor->program->tokens.at[token].span.end;
    check_gap_before(editor, token + 1);
    add_edit(editor, (P4Span){offset, offset}, text, indent_at(editor, offset));
}

static const char *one_deeper(Editor *editor, const char *lines) {
    Code code = code_start(editor->arena);
    code.depth = 1;
    code_block(&code, lines);
    return code_string(&code);
}

void editor_prepend_to_block(Editor *editor, P4Range braces, const char *lines) {
    int open = braces.first;
    while (!string_equal(editor->program->tokens.at[open].text, "{"))
        open++;
    editor_insert_after(editor, open,
                        string_format(editor->arena, "\n%s", one_deeper(editor, lines)));
}

void editor_append_to_block(Editor *editor, P4Range braces, const char *lines) {
    if (!*lines)
        return;
    size_t offset = editor->program->tokens.at[braces.last].span.start;
    bool starts_line =
        p4_line_start(editor->program->text, offset) + strlen(indent_at(editor, offset)) == offset;
    editor_insert_before(
        editor, braces.last,
        string_format(editor->arena, "%s%s\n", starts_line ? "" : "\n", one_deeper(editor, lines)));
}

void editor_break_block(Editor *editor, int token, const char *lines) {
    size_t offset = editor->program->tokens.at[token].span.end;
    const char *indent = indent_at(editor, offset);
    check_gap_before(editor, token + 1);
    // The last line's end is left to the text that follows.
    add_edit(editor, (P4Span){offset, offset},
             string_format(editor->arena, "\n%.*s", (int)strlen(lines) - 1, lines),
             indent + MIN(strlen(indent), *indent == '\t' ? 1 : INDENT));
}

const char *editor_result(Editor *editor) {
    return apply_edits(editor, (P4Span){0, editor->program->length}, true);
}
