// Cuts a file into lexemes: tokens before preprocessing.
#pragma once

#include "p4lib/reader.h"

typedef struct {
    int symbol;
    P4TokenKind kind;
    uint32_t start, end; // offsets into the file
    bool starts_line, follows_space;
    bool is_comment;
    bool is_spent; // met inside the macro that it names, so it never expands
} P4Lexeme;

typedef VEC(P4Lexeme) P4Lexemes;

typedef struct {
    P4Reader *reader;
    const Source *source;
    size_t offset;
    bool is_mid_line;
} P4Lexer;

// The next lexeme or comment. At the end of the file, that is an END which starts a line.
P4Lexeme p4_lex(P4Lexer *lexer);
// The next lexeme that is not a comment.
P4Lexeme p4_lex_code(P4Lexer *lexer);
// The lexemes left on this line. The lexer stops just after the last of them.
P4Lexemes p4_lex_line(P4Lexer *lexer);
// The preprocessor's strings end with their line, and P4's need not. Makes a STRAY that was just
// read into a string, if it opens one that closes on a later line.
void p4_continue_string(P4Lexer *lexer, P4Lexeme *lexeme);
// Moves to the end of this line without reading it.
void p4_skip_line(P4Lexer *lexer);

static inline const char *p4_lexeme_text(const P4Reader *reader, P4Lexeme lexeme) {
    return reader->symbols.at[lexeme.symbol].text;
}
