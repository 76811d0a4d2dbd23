// The kinds of token, each with its spelling.
#pragma once

#include <stdbool.h>

// Words that have a meaning in some places and are ordinary names in the rest.
#define P4_SOFT_KEYWORDS(X)                                                                        \
    X(ACTIONS, "actions")                                                                          \
    X(APPLY, "apply")                                                                              \
    X(ENTRIES, "entries")                                                                          \
    X(KEY, "key")                                                                                  \
    X(PRIORITY, "priority")                                                                        \
    X(STATE, "state")                                                                              \
    X(TYPE, "type")

#define P4_KEYWORDS(X)                                                                             \
    X(ABSTRACT, "abstract")                                                                        \
    X(ACTION, "action")                                                                            \
    X(BIT, "bit")                                                                                  \
    X(BOOL, "bool")                                                                                \
    X(BREAK, "break")                                                                              \
    X(CONST, "const")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(CONTROL, "control")                                                                          \
    X(DEFAULT, "default")                                                                          \
    X(ELSE, "else")                                                                                \
    X(ENUM, "enum")                                                                                \
    X(ERROR, "error")                                                                              \
    X(EXIT, "exit")                                                                                \
    X(EXTERN, "extern")                                                                            \
    X(FALSE, "false")                                                                              \
    X(FOR, "for")                                                                                  \
    X(HEADER, "header")                                                                            \
    X(HEADER_UNION, "header_union")                                                                \
    X(IF, "if")                                                                                    \
    X(IN, "in")                                                                                    \
    X(INOUT, "inout")                                                                              \
    X(INT, "int")                                                                                  \
    X(LIST, "list")                                                                                \
    X(MATCH_KIND, "match_kind")                                                                    \
    X(OUT, "out")                                                                                  \
    X(PACKAGE, "package")                                                                          \
    X(PARSER, "parser")                                                                            \
    X(RETURN, "return")                                                                            \
    X(SELECT, "select")                                                                            \
    X(STRING, "string")                                                                            \
    X(STRUCT, "struct")                                                                            \
    X(SWITCH, "switch")                                                                            \
    X(TABLE, "table")                                                                              \
    X(THIS, "this")                                                                                \
    X(TRANSITION, "transition")                                                                    \
    X(TRUE, "true")                                                                                \
    X(TUPLE, "tuple")                                                                              \
    X(TYPEDEF, "typedef")                                                                          \
    X(VALUE_SET, "value_set")                                                                      \
    X(VARBIT, "varbit")                                                                            \
    X(VOID, "void")                                                                                \
    X(UNDERSCORE, "_")

#define P4_PUNCTUATION(X)                                                                          \
    X(ASSIGN_ADD_SATURATING, "|+|=")                                                               \
    X(ASSIGN_SUBTRACT_SATURATING, "|-|=")                                                          \
    X(ADD_SATURATING, "|+|")                                                                       \
    X(SUBTRACT_SATURATING, "|-|")                                                                  \
    X(MASK, "&&&")                                                                                 \
    X(DOTS, "...")                                                                                 \
    X(INVALID, "{#}")                                                                              \
    X(ASSIGN_SHIFT_LEFT, "<<=")                                                                    \
    X(ASSIGN_SHIFT_RIGHT, ">>=")                                                                   \
    X(ASSIGN_ADD, "+=")                                                                            \
    X(ASSIGN_SUBTRACT, "-=")                                                                       \
    X(ASSIGN_MULTIPLY, "*=")                                                                       \
    X(ASSIGN_DIVIDE, "/=")                                                                         \
    X(ASSIGN_MODULO, "%=")                                                                         \
    X(ASSIGN_BIT_AND, "&=")                                                                        \
    X(ASSIGN_BIT_OR, "|=")                                                                         \
    X(ASSIGN_BIT_XOR, "^=")                                                                        \
    X(SHIFT_LEFT, "<<")                                                                            \
    X(LESS_EQUAL, "<=")                                                                            \
    X(GREATER_EQUAL, ">=")                                                                         \
    X(EQUAL, "==")                                                                                 \
    X(NOT_EQUAL, "!=")                                                                             \
    X(AND, "&&")                                                                                   \
    X(OR, "||")                                                                                    \
    X(CONCATENATE, "++")                                                                           \
    X(RANGE, "..")                                                                                 \
    X(PLUS_COLON, "+:")                                                                            \
    X(PASTE, "##")                                                                                 \
    X(HASH, "#")                                                                                   \
    X(PLUS, "+")                                                                                   \
    X(MINUS, "-")                                                                                  \
    X(STAR, "*")                                                                                   \
    X(SLASH, "/")                                                                                  \
    X(PERCENT, "%")                                                                                \
    X(AMPERSAND, "&")                                                                              \
    X(BAR, "|")                                                                                    \
    X(CARET, "^")                                                                                  \
    X(TILDE, "~")                                                                                  \
    X(NOT, "!")                                                                                    \
    X(LESS, "<")                                                                                   \
    X(GREATER, ">")                                                                                \
    X(ASSIGN, "=")                                                                                 \
    X(QUESTION, "?")                                                                               \
    X(COLON, ":")                                                                                  \
    X(SEMICOLON, ";")                                                                              \
    X(COMMA, ",")                                                                                  \
    X(DOT, ".")                                                                                    \
    X(AT, "@")                                                                                     \
    X(OPEN_PAREN, "(")                                                                             \
    X(CLOSE_PAREN, ")")                                                                            \
    X(OPEN_BRACKET, "[")                                                                           \
    X(CLOSE_BRACKET, "]")                                                                          \
    X(OPEN_BRACE, "{")                                                                             \
    X(CLOSE_BRACE, "}")

#define P4_SPELLED_TOKENS(X) P4_SOFT_KEYWORDS(X) P4_KEYWORDS(X) P4_PUNCTUATION(X)
#define P4_TOKEN_KIND(name, spelling) P4_TOKEN_##name,

typedef enum {
    P4_TOKEN_END,
    P4_TOKEN_NUMBER,
    P4_TOKEN_QUOTED,         // its text includes the quotes
    P4_TOKEN_STRAY,          // a character that P4 has no use for
    P4_TOKEN_GREATER_JOINED, // the first half of ">>", which may also close two type arguments
    P4_TOKEN_PRAGMA,         // "@pragma"
    P4_TOKEN_PRAGMA_END,     // the end of that line; it has no text
    P4_TOKEN_NAME,
    P4_SPELLED_TOKENS(P4_TOKEN_KIND)
} P4TokenKind;

// Whether it is a name or a keyword.
static inline bool p4_is_word(int kind) {
    return kind >= P4_TOKEN_NAME && kind <= P4_TOKEN_UNDERSCORE;
}

// Whether a declaration can have it as its name.
static inline bool p4_is_name(int kind) {
    return (kind >= P4_TOKEN_NAME && kind <= P4_TOKEN_TYPE) || kind == P4_TOKEN_LIST;
}
