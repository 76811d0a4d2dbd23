#include "p4lib/preprocess/lexer.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

// A backslash that ends a line joins it to the next.
static const char *skip_splices(const char *at) {
    while (*at == '\\') {
        const char *end = at + 1 + strspn(at + 1, " \t");
        if (*end != '\n')
            break;
        at = end + 1;
    }
    return at;
}

static const char *end_of_line(const char *at) {
    while (*(at = skip_splices(at)) && *at != '\n')
        at++;
    return at;
}

static const char *end_of_word(const char *at) {
    for (const char *next; is_word_character(*(next = skip_splices(at)));)
        at = next + 1;
    return at;
}

// NULL if the string is not closed.
static const char *end_of_string(const char *at, bool spans_lines) {
    for (bool is_escaped = false; *(at = skip_splices(at + 1)) && (spans_lines || *at != '\n');) {
        if (*at == '"' && !is_escaped)
            return at + 1;
        is_escaped = *at == '\\' && !is_escaped;
    }
    return NULL;
}

static int intern_spliced(P4Reader *reader, const char *start, const char *end, P4TokenKind kind) {
    if (!memchr(start, '\\', end - start))
        return p4_intern(reader, start, end - start, kind);
    Text joined = {.arena = reader->scratch};
    for (const char *at = start; at < end; at = skip_splices(at + 1))
        text_append_bytes(&joined, at, 1);
    return p4_intern(reader, text_string(&joined), joined.length, kind);
}

// The longest punctuation at `at`, or STRAY. The table lists longer spellings first.
static P4TokenKind match_punctuation(const char *at, size_t *length) {
#define MATCH(name, spelling) {spelling, sizeof(spelling) - 1, P4_TOKEN_##name},
    static const struct {
        char spelling[5];
        uint8_t length, kind;
    } table[] = {P4_PUNCTUATION(MATCH)};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].spelling[0] == *at && !strncmp(at, table[i].spelling, table[i].length)) {
            *length = table[i].length;
            bool is_joined = table[i].kind == P4_TOKEN_GREATER && at[1] == '>';
            return is_joined ? P4_TOKEN_GREATER_JOINED : table[i].kind;
        }
    return P4_TOKEN_STRAY;
}

// Sets the symbol of the lexeme at `at`, and returns its end.
static const char *scan_code(P4Reader *reader, const char *at, int *symbol) {
    const char *end;
    size_t length;
    if (is_word_character(*at)) {
        end = end_of_word(at);
        *symbol = intern_spliced(reader, at, end, is_digit(*at) ? P4_TOKEN_NUMBER : P4_TOKEN_NAME);
    } else if (*at == '"' && (end = end_of_string(at, false))) {
        *symbol = intern_spliced(reader, at, end, P4_TOKEN_QUOTED);
    } else if (*at == '@' && string_starts_with(at, "@pragma") && !is_word_character(at[7])) {
        end = at + strlen("@pragma");
        *symbol = P4_TOKEN_PRAGMA;
    } else if ((*symbol = match_punctuation(at, &length)) != P4_TOKEN_STRAY) {
        end = at + length;
    } else {
        // A quote that is never closed takes the rest of its line.
        for (end = *at == '"' ? end_of_line(at) : at + 1; !starts_character(*end);)
            end++;
        *symbol = p4_intern(reader, at, end - at, P4_TOKEN_STRAY);
    }
    return end;
}

static const char *end_of_comment(const P4Lexer *lexer, const char *at) {
    if (at[1] == '/')
        return end_of_line(at);
    for (const char *star = at + 1; (star = strchr(star + 1, '*'));)
        if (star[1] == '/')
            return star + 2;
    P4_FAIL(lexer->reader, (Place){lexer->source, at - lexer->source->text},
            "this comment is never closed with */");
}

P4Lexeme p4_lex(P4Lexer *lexer) {
    const char *text = lexer->source->text, *at = text + lexer->offset;
    for (;; at++) {
        at = skip_splices(at);
        if (*at == '\n')
            lexer->is_mid_line = false;
        else if (*at != ' ' && *at != '\t' && *at != '\f' && *at != '\v')
            break;
    }
    P4Lexeme lexeme = {.start = at - text,
                       .starts_line = !lexer->is_mid_line || !*at,
                       .follows_space = at > text + lexer->offset,
                       .is_comment = at[0] == '/' && (at[1] == '/' || at[1] == '*')};
    if (lexeme.is_comment) {
        at = end_of_comment(lexer, at);
    } else if (*at) {
        at = scan_code(lexer->reader, at, &lexeme.symbol);
        lexeme.kind = lexer->reader->symbols.at[lexeme.symbol].kind;
        lexer->is_mid_line = true;
    }
    lexer->offset = lexeme.end = at - text;
    return lexeme;
}

P4Lexeme p4_lex_code(P4Lexer *lexer) {
    P4Lexeme lexeme = p4_lex(lexer);
    while (lexeme.is_comment) {
        lexeme = p4_lex(lexer);
        lexeme.follows_space = true;
    }
    return lexeme;
}

P4Lexemes p4_lex_line(P4Lexer *lexer) {
    P4Lexemes line = {0};
    P4Lexer ahead = *lexer;
    for (P4Lexeme lexeme; !(lexeme = p4_lex_code(&ahead)).starts_line; *lexer = ahead)
        PUSH(lexer->reader->scratch, &line, lexeme);
    return line;
}

void p4_skip_line(P4Lexer *lexer) {
    lexer->offset = end_of_line(lexer->source->text + lexer->offset) - lexer->source->text;
}

void p4_continue_string(P4Lexer *lexer, P4Lexeme *lexeme) {
    const char *text = lexer->source->text, *start = text + lexeme->start;
    const char *end = *start == '"' ? end_of_string(start, true) : NULL;
    // Where anything else follows, the first quote was more likely left open by mistake.
    if (!end || !strchr("),;\n", end[strspn(end, " \t")]))
        return;
    lexeme->symbol = intern_spliced(lexer->reader, start, end, P4_TOKEN_QUOTED);
    lexer->offset = lexeme->end = end - text;
}
