// Stepping through the tokens, and the limit on nesting.
#include "p4lib/parse/parser.h"

static _Noreturn void fail_on_stray(P4Parser *parser) {
    const char *text = parser->tokens[parser->next].text;
    if (*text == '"')
        P4_FAIL_AT(parser, parser->next, "this string is not closed on its line");
    if (*text & 0x80)
        P4_FAIL_AT(parser, parser->next,
                   "'%s' is not ASCII, so it can only stand in a comment or a string; "
                   "curly quotes and no-break spaces often come with pasted text",
                   text);
    P4_FAIL_AT(parser, parser->next, "P4 has no use for the character '%s'", text);
}

void p4_fail_expecting(P4Parser *parser, const char *wanted) {
    const P4Token *found = &parser->tokens[parser->next];
    if (found->kind == P4_TOKEN_STRAY)
        fail_on_stray(parser);
    if (found->kind == P4_TOKEN_END)
        P4_FAIL_AT(parser, MAX(parser->next - 1, 0), "expected %s, but the program ends here",
                   wanted);
    P4_FAIL_AT(parser, parser->next, "expected %s, not '%s'", wanted, found->text);
}

void p4_expect(P4Parser *parser, P4TokenKind kind) {
    if (p4_accept(parser, kind))
        return;
    if (kind == P4_TOKEN_SEMICOLON && p4_peek(parser) != P4_TOKEN_STRAY) {
        // It belongs to the line that lacks it, not to the one that follows.
        const P4Token *last = &parser->tokens[parser->next - 1];
        Place end = {last->place.source, last->place.offset + last->span.end - last->span.start};
        P4_FAIL(parser->reader, end, "expected ';' after '%s'", last->text);
    }
    p4_fail_expecting(parser, string_format(parser->arena, "'%s'", p4_spelling(kind)));
}

int p4_expect_name(P4Parser *parser) {
    if (!p4_is_name(p4_peek(parser)))
        p4_fail_expecting(parser, "a name");
    return parser->next++;
}

void p4_expect_closing_angle(P4Parser *parser) {
    if (!p4_accept(parser, P4_TOKEN_GREATER_JOINED))
        p4_expect(parser, P4_TOKEN_GREATER);
}

bool p4_more_in_braces(P4Parser *parser) {
    if (p4_peek(parser) == P4_TOKEN_END)
        p4_fail_expecting(parser, "'}'");
    return !p4_accept(parser, P4_TOKEN_CLOSE_BRACE);
}

void p4_reach(P4Parser *parser, int depth) {
    depth += parser->depth;
    if (depth > P4_MAX_DEPTH)
        P4_FAIL_AT(parser, parser->next,
                   "statements, operators and calls nest deeper than the limit of %d",
                   P4_MAX_DEPTH);
    if (parser->owner)
        parser->owner->depth = MAX(parser->owner->depth, depth);
}

void p4_descend(P4Parser *parser) {
    parser->depth++;
    p4_reach(parser, 0);
}

void p4_ascend(P4Parser *parser) {
    parser->depth--;
}

// Reads up to and including the `close` that matches the token just read.
static P4Range parse_balanced(P4Parser *parser, P4TokenKind open, P4TokenKind close) {
    int first = parser->next;
    for (int depth = 1; depth; parser->next++) {
        if (p4_peek(parser) == P4_TOKEN_END)
            P4_FAIL_AT(parser, first - 1, "this annotation is never closed");
        depth += (p4_peek(parser) == open) - (p4_peek(parser) == close);
    }
    return (P4Range){first, parser->next - 2};
}

// annotation: "@" WORD ["(" TOKEN* ")" | "[" TOKEN* "]"] | "@pragma" WORD TOKEN* END_OF_LINE
P4Annotations p4_parse_annotations(P4Parser *parser) {
    P4Annotations annotations = {0};
    for (;;) {
        bool is_pragma = p4_accept(parser, P4_TOKEN_PRAGMA);
        if (!is_pragma && !p4_accept(parser, P4_TOKEN_AT))
            return annotations;
        if (!p4_is_word(p4_peek(parser)))
            p4_fail_expecting(parser, "the name of an annotation");
        P4Annotation annotation = {parser->tokens[parser->next++].text, {1, 0}};
        if (is_pragma)
            annotation.body = parse_balanced(parser, P4_TOKEN_END, P4_TOKEN_PRAGMA_END);
        else if (p4_accept(parser, P4_TOKEN_OPEN_PAREN))
            annotation.body = parse_balanced(parser, P4_TOKEN_OPEN_PAREN, P4_TOKEN_CLOSE_PAREN);
        else if (p4_accept(parser, P4_TOKEN_OPEN_BRACKET))
            annotation.body = parse_balanced(parser, P4_TOKEN_OPEN_BRACKET, P4_TOKEN_CLOSE_BRACKET);
        PUSH(parser->arena, &annotations, annotation);
    }
}

const char *p4_name(P4Parser *parser, const char *text) {
    int symbol = p4_intern(parser->reader, text, strlen(text), P4_TOKEN_NAME);
    return parser->reader->symbols.at[symbol].text;
}
