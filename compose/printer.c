#include "compose/printer.h"

#include <ctype.h>
#include <stdlib.h>

#include "p4lib/queries.h"

// A tag is a number between two of these. A printer's tokens come first, then its comments.
static const char TAG_EDGE = '\1';

static int tag_count(const Printer *printer) {
    return (int)(printer->program->tokens.count + printer->program->comments.count);
}

Printer printer_create(Arena *arena, const P4Program *program, const Printer *earlier) {
    Printer printer = {arena, program, earlier ? tag_count(earlier) : 0,
                       NEW_ARRAY(arena, TokenEdit, program->tokens.count + 1),
                       NEW_ARRAY(arena, const char *, program->comments.count)};
    int comment = 0;
    for (int token = 0; token <= (int)program->tokens.count; token++) {
        while (comment < (int)program->comments.count &&
               program->comments.at[comment].next_token < token)
            comment++;
        printer.tokens[token].first_comment = comment;
    }
    return printer;
}

// Changes.

const char *printer_name(const Printer *printer, const P4Decl *decl) {
    const char *name = printer->tokens[decl->name_token].name;
    // `accept` and `reject` have no token of their own.
    return name && string_equal(printer->program->tokens.at[decl->name_token].text, decl->name)
               ? name
               : decl->name;
}

void printer_rename(Printer *printer, const P4Decl *decl, const char *name) {
    printer->tokens[decl->name_token].name = name;
}

void printer_replace(Printer *printer, P4Range range, const char *text) {
    printer->tokens[range.first].replacement = text;
    printer->tokens[range.first].replaces_until = range.last;
}

void printer_remove(Printer *printer, P4Range range) {
    printer_replace(printer, range, "");
    for (int token = range.first; token <= range.last; token++)
        printer->tokens[token].is_removed = true;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

void printer_wrap(Printer *printer, P4Range range, const char *before, const char *after) {
    TokenEdit *first = &printer->tokens[range.first], *last = &printer->tokens[range.last];
    first->before = string_format(printer->arena, "%s%s", before, or_empty(first->before));
    last->after = string_format(printer->arena, "%s%s", or_empty(last->after), after);
}

const char *printer_indent(const Printer *printer, int token) {
    return p4_line_indent(printer->arena, printer->program->text,
                          printer->program->tokens.at[token].span.start);
}

const char *printer_indented(const Printer *printer, int token, const char *lines) {
    const char *indent = printer_indent(printer, token);
    Text text = {.arena = printer->arena};
    for (const char *line = lines; *line;) {
        int length = (int)strcspn(line, "\n");
        text_printf(&text, "%s%s%.*s", line > lines ? "\n" : "", line > lines ? indent : "", length,
                    line);
        line += length + (line[length] != '\0');
    }
    return text_string(&text);
}

void printer_insert_lines(Printer *printer, int token, const char *lines) {
    const char *indent = printer_indent(printer, token);
    bool closes = printer->program->tokens.at[token].kind == P4_TOKEN_CLOSE_BRACE;
    Text text = {.arena = printer->arena};
    text_append(&text, or_empty(printer->tokens[token].before));
    for (const char *line = lines; *line;) {
        int length = (int)strcspn(line, "\n");
        text_printf(&text, "%s%.*s\n%s", closes ? "    " : "", length, line, indent);
        line += length + (line[length] != '\0');
    }
    printer->tokens[token].before = text_string(&text);
}

void printer_reset(Printer *printer, P4Range range) {
    for (TokenEdit *edit = &printer->tokens[range.first]; edit <= &printer->tokens[range.last];
         edit++)
        *edit = (TokenEdit){.name = edit->name, .first_comment = edit->first_comment};
}

// Printing.

static void append_tag(const Printer *printer, int index, Text *text) {
    text_printf(text, "%c%d%c", TAG_EDGE, printer->first_tag + index, TAG_EDGE);
}

static const char *without_tag_edges(Arena *arena, const char *bytes, size_t length) {
    char *copy = NEW_ARRAY(arena, char, length + 1);
    for (size_t i = 0; i < length; i++)
        copy[i] = bytes[i] == TAG_EDGE || !bytes[i] ? ' ' : bytes[i];
    return copy;
}

const char *printer_comment(const Printer *printer, int comment) {
    P4Span span = printer->program->comments.at[comment].span;
    return printer->comments[comment]
               ? printer->comments[comment]
               : without_tag_edges(printer->arena, printer->program->text + span.start,
                                   span.end - span.start);
}

// Appends the white space before the offset, with one empty line at most. Returns whether it has a
// line break.
static bool append_space(const Printer *printer, size_t offset, Text *text) {
    const char *end = printer->program->text + offset, *start = end, *indent = NULL;
    int breaks = 0;
    for (; start > printer->program->text && isspace((unsigned char)start[-1]); start--)
        if (start[-1] == '\n' && !breaks++)
            indent = start;
    bool line_has_ended = text->length && text->bytes[text->length - 1] == '\n';
    for (int i = line_has_ended; i < MIN(breaks, 2); i++)
        text_append(text, "\n");
    start = indent ? indent : start;
    text_append_bytes(text, start, (size_t)(end - start));
    return breaks;
}

static void append_comments(const Printer *printer, int token, bool markers_only, Text *text) {
    const P4Program *program = printer->program;
    for (int i = printer->tokens[token].first_comment; i < printer->tokens[token + 1].first_comment;
         i++) {
        const char *comment = printer_comment(printer, i);
        if (markers_only && !printer->comments[i] && !strstr(comment, "@!"))
            continue;
        if (!append_space(printer, program->comments.at[i].span.start, text) && text->length &&
            text->bytes[text->length - 1] == '/')
            text_append(text, " ");
        append_tag(printer, (int)program->tokens.count + i, text);
        text_append(text, comment);
        if (strstr(comment, "//"))
            text_append(text, "\n");
    }
}

void printer_append_markers(const Printer *printer, P4Range range, Text *text) {
    for (int token = range.first; token <= range.last; token++)
        append_comments(printer, token, true, text);
}

// Whether two tokens with nothing between them in the text would run together, as a macro's can.
static bool needs_space(const P4Token *left, const P4Token *right) {
    if (left->span.start == right->span.start)
        return left->kind != P4_TOKEN_GREATER_JOINED && left->kind != P4_TOKEN_DOT &&
               right->kind != P4_TOKEN_DOT;
    return (p4_is_word(left->kind) || left->kind == P4_TOKEN_NUMBER) &&
           (p4_is_word(right->kind) || right->kind == P4_TOKEN_NUMBER);
}

static void append_gap(const Printer *printer, int index, Text *text) {
    const P4Token *token = &printer->program->tokens.at[index];
    append_comments(printer, index, false, text);
    size_t length = text->length;
    if (!index || token[-1].in_library || token[-1].span.start != token->span.start)
        append_space(printer, token->span.start, text);
    if (index && text->length == length && needs_space(token - 1, token))
        text_append(text, " ");
}

static const char *token_text(const Printer *printer, int index) {
    const P4Token *token = &printer->program->tokens.at[index];
    const char *name =
        token->refers ? printer_name(printer, token->refers) : printer->tokens[index].name;
    if (token->kind == P4_TOKEN_PRAGMA_END)
        return "\n";
    if (token->kind == P4_TOKEN_QUOTED)
        return without_tag_edges(printer->arena, token->text, strlen(token->text));
    return name ? name : token->text;
}

static void append_tokens(const Printer *printer, P4Range range, bool with_gap, Text *text) {
    for (int first = range.first, last; first <= range.last; first = last + 1) {
        const TokenEdit *edit = &printer->tokens[first];
        bool is_replaced = edit->replacement && edit->replaces_until <= range.last;
        last = is_replaced ? edit->replaces_until : first;
        if (printer->program->tokens.at[first].in_library) {
            append_comments(printer, first, false, text);
            continue;
        }
        if (is_replaced && !*edit->replacement) {
            printer_append_markers(printer, (P4Range){first, last}, text);
            continue;
        }
        if (with_gap || first > range.first)
            append_gap(printer, first, text);
        append_tag(printer, first, text);
        text_append(text, or_empty(edit->before));
        if (edit->before)
            append_tag(printer, first, text);
        text_append(text, is_replaced ? edit->replacement : token_text(printer, first));
        if (edit->is_removed && is_replaced)
            printer_append_markers(printer, (P4Range){first + 1, last}, text);
        text_append(text, or_empty(printer->tokens[last].after));
    }
}

const char *printer_text(const Printer *printer, P4Range range) {
    Text text = {.arena = printer->arena};
    append_tokens(printer, range, false, &text);
    return text_string(&text);
}

void printer_append(const Printer *printer, P4Range range, Text *text) {
    append_tokens(printer, range, true, text);
}

const char *printer_plain(const Printer *printer, P4Range range) {
    Text text = {.arena = printer->arena};
    for (int token = range.first; token <= range.last; token++)
        text_append(&text, printer->program->tokens.at[token].text);
    return text_string(&text);
}

// Reading back.

typedef struct {
    size_t offset;
    int printer, index;
} Origin;

typedef struct {
    const Printer **printers;
    const Source *source;
    VEC(Origin) origins;
} Origins;

static Origins strip_tags(const char *tagged, const Printer *printers[2]) {
    Arena *arena = printers[0]->arena;
    Origins origins = {.printers = printers};
    Text text = {.arena = arena};
    for (const char *edge; (edge = strchr(tagged, TAG_EDGE));) {
        text_append_bytes(&text, tagged, (size_t)(edge - tagged));
        char *end;
        int tag = (int)strtol(edge + 1, &end, 10), printer = tag >= printers[1]->first_tag;
        PUSH(arena, &origins.origins,
             (Origin){text.length, printer, tag - printers[printer]->first_tag});
        tagged = end + 1;
    }
    text_append(&text, tagged);
    origins.source = source_create(arena, "<merged>", text_string(&text), text.length);
    return origins;
}

// Moves a place in the merged text to that of the last tag before it, and returns the tag.
static const Origin *trace_back(const Origins *origins, Place *place) {
    if (place->source != origins->source || !origins->origins.count)
        return NULL;
    size_t low = 0, high = origins->origins.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (origins->origins.at[middle].offset <= place->offset)
            low = middle;
        else
            high = middle;
    }
    const Origin *origin = &origins->origins.at[low];
    const P4Program *program = origins->printers[origin->printer]->program;
    int comment = origin->index - (int)program->tokens.count;
    *place =
        comment < 0 ? program->tokens.at[origin->index].place : program->comments.at[comment].place;
    return origin;
}

const P4Program *printer_read(const char *text, const Printer *printers[2], int *moved[2],
                              Diagnostics *diagnostics) {
    Arena *arena = printers[0]->arena;
    Origins origins = strip_tags(text, printers);
    const P4Program *program = p4_read(arena, origins.source, &(P4Options){0}, diagnostics);
    if (!program) {
        for (Diagnostic *part = diagnostics->error; part; part = part->note)
            trace_back(&origins, &part->place);
        report_note(diagnostics, (Place){0}, "that is so once the service is merged with its base");
        return NULL;
    }
    for (int i = 0; i < 2; i++)
        moved[i] = ints_filled(arena, printers[i]->program->tokens.count, -1);
    EACH (token, program->tokens) {
        size_t offset = token->place.offset;
        const Origin *origin = trace_back(&origins, &token->place);
        if (origin && origin->offset == offset &&
            origin->index < (int)printers[origin->printer]->program->tokens.count)
            moved[origin->printer][origin->index] = (int)(token - program->tokens.at);
    }
    EACH (comment, program->comments)
        trace_back(&origins, &comment->place);
    LAST(program->tokens).place = LAST(printers[1]->program->tokens).place;
    return program;
}
