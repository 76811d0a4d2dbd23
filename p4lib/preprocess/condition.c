// The expressions of #if and #elif, which follow C's rules and not P4's.
#include <stdlib.h>

#include "p4lib/preprocess/macros.h"

typedef struct {
    P4Expander *expander;
    P4Lexemes lexemes;
    size_t next;
    int depth;
    int unused; // above 0 in an operand whose value cannot matter
} Condition;

static _Noreturn void refuse(const Condition *condition, const char *why) {
    P4_FAIL(condition->expander->reader, condition->expander->place, "%s in this condition", why);
}

static P4TokenKind peek(const Condition *condition) {
    bool has_more = condition->next < condition->lexemes.count;
    return has_more ? condition->lexemes.at[condition->next].kind : P4_TOKEN_END;
}

static bool accept(Condition *condition, P4TokenKind kind) {
    bool matches = peek(condition) == kind;
    condition->next += matches;
    return matches;
}

static int precedence_of(P4TokenKind kind) {
    static const int precedences[P4_TOKEN_CLOSE_BRACE + 1] = {
        [P4_TOKEN_QUESTION] = 1,   [P4_TOKEN_OR] = 2,
        [P4_TOKEN_AND] = 3,        [P4_TOKEN_BAR] = 4,
        [P4_TOKEN_CARET] = 5,      [P4_TOKEN_AMPERSAND] = 6,
        [P4_TOKEN_EQUAL] = 7,      [P4_TOKEN_NOT_EQUAL] = 7,
        [P4_TOKEN_LESS] = 8,       [P4_TOKEN_LESS_EQUAL] = 8,
        [P4_TOKEN_GREATER] = 8,    [P4_TOKEN_GREATER_EQUAL] = 8,
        [P4_TOKEN_SHIFT_LEFT] = 9, [P4_TOKEN_GREATER_JOINED] = 9,
        [P4_TOKEN_PLUS] = 10,      [P4_TOKEN_MINUS] = 10,
        [P4_TOKEN_STAR] = 11,      [P4_TOKEN_SLASH] = 11,
        [P4_TOKEN_PERCENT] = 11};
    return precedences[kind];
}

enum { PREFIX_PRECEDENCE = 12 };

// C computes in 64 bits, and in unsigned ones if either operand is.
typedef struct {
    uint64_t bits;
    bool is_unsigned;
} Value;

static P4Integer widen(Value value, bool is_unsigned) {
    return is_unsigned ? (P4Integer)value.bits : (P4Integer)(int64_t)value.bits;
}

static Value truth(bool holds) {
    return (Value){holds, false};
}

static Value apply(const Condition *condition, P4TokenKind op, Value left, Value right) {
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    P4Integer a = widen(left, is_unsigned), b = widen(right, is_unsigned);
    switch (op) {
    case P4_TOKEN_OR:
        return truth(a || b);
    case P4_TOKEN_AND:
        return truth(a && b);
    case P4_TOKEN_EQUAL:
        return truth(a == b);
    case P4_TOKEN_NOT_EQUAL:
        return truth(a != b);
    case P4_TOKEN_LESS:
        return truth(a < b);
    case P4_TOKEN_LESS_EQUAL:
        return truth(a <= b);
    case P4_TOKEN_GREATER:
        return truth(a > b);
    case P4_TOKEN_GREATER_EQUAL:
        return truth(a >= b);
    case P4_TOKEN_BAR:
        return (Value){a | b, is_unsigned};
    case P4_TOKEN_CARET:
        return (Value){a ^ b, is_unsigned};
    case P4_TOKEN_AMPERSAND:
        return (Value){a & b, is_unsigned};
    case P4_TOKEN_PLUS:
        return (Value){a + b, is_unsigned};
    case P4_TOKEN_MINUS:
        return (Value){a - b, is_unsigned};
    case P4_TOKEN_STAR:
        return (Value){left.bits * right.bits, is_unsigned};
    case P4_TOKEN_SHIFT_LEFT:
        return (Value){right.bits < 64 ? left.bits << right.bits : 0, left.is_unsigned};
    case P4_TOKEN_GREATER_JOINED:
        return (Value){widen(left, left.is_unsigned) >> MIN(right.bits, 64), left.is_unsigned};
    default:
        if (!b && !condition->unused)
            refuse(condition, "division by zero");
        return b ? (Value){op == P4_TOKEN_SLASH ? a / b : a % b, is_unsigned} : truth(false);
    }
}

static Value read_number(Condition *condition) {
    P4Lexeme lexeme = condition->lexemes.at[condition->next++];
    const char *text = p4_lexeme_text(condition->expander->reader, lexeme);
    bool is_binary = text[0] == '0' && (text[1] == 'b' || text[1] == 'B');
    char *suffix;
    uint64_t bits = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")])
        refuse(condition, "a number that is not a plain integer");
    return (Value){bits, bits > INT64_MAX || strpbrk(suffix, "uU")};
}

static Value read_expression(Condition *condition, int weakest);

// operand: NUMBER | NAME | "(" expression ")" | ("!" | "~" | "-" | "+") operand
static Value read_operand(Condition *condition) {
    P4TokenKind kind = peek(condition);
    if (kind == P4_TOKEN_NUMBER)
        return read_number(condition);
    condition->next++;
    if (p4_is_word(kind))
        return truth(false);
    if (kind == P4_TOKEN_OPEN_PAREN) {
        Value value = read_expression(condition, 1);
        if (!accept(condition, P4_TOKEN_CLOSE_PAREN))
            refuse(condition, "expected ')'");
        return value;
    }
    if (kind != P4_TOKEN_NOT && kind != P4_TOKEN_TILDE && kind != P4_TOKEN_MINUS &&
        kind != P4_TOKEN_PLUS)
        refuse(condition, "expected a value");
    Value value = read_expression(condition, PREFIX_PRECEDENCE);
    if (kind == P4_TOKEN_TILDE || kind == P4_TOKEN_MINUS)
        value.bits = ~value.bits + (kind == P4_TOKEN_MINUS);
    return kind == P4_TOKEN_NOT ? truth(!value.bits) : value;
}

static Value read_branch(Condition *condition, int weakest, bool is_unused) {
    condition->unused += is_unused;
    Value value = read_expression(condition, weakest);
    condition->unused -= is_unused;
    return value;
}

// expression: operand | expression OPERATOR expression | expression "?" expression ":" expression
static Value read_expression(Condition *condition, int weakest) {
    if (++condition->depth > P4_MAX_DEPTH)
        P4_FAIL(condition->expander->reader, condition->expander->place,
                "this condition nests deeper than the limit of %d", P4_MAX_DEPTH);
    Value left = read_operand(condition);
    for (P4TokenKind op; precedence_of(op = peek(condition)) >= weakest;) {
        condition->next += op == P4_TOKEN_GREATER_JOINED ? 2 : 1;
        if (op == P4_TOKEN_QUESTION) {
            Value then = read_branch(condition, 1, !left.bits);
            if (!accept(condition, P4_TOKEN_COLON))
                refuse(condition, "expected ':'");
            Value otherwise = read_branch(condition, 1, left.bits);
            left = left.bits ? then : otherwise;
        } else {
            bool is_decided = op == (left.bits ? P4_TOKEN_OR : P4_TOKEN_AND);
            Value right = read_branch(condition, precedence_of(op) + 1, is_decided);
            left = apply(condition, op, left, right);
        }
    }
    condition->depth--;
    return left;
}

// Turns each "defined NAME" and "defined(NAME)" into 1 or 0.
static P4Lexemes replace_defined(P4Expander *expander, P4Lexemes line) {
    P4Reader *reader = expander->reader;
    Condition scan = {.expander = expander, .lexemes = line};
    P4Lexemes result = {0};
    while (scan.next < line.count) {
        P4Lexeme lexeme = line.at[scan.next++];
        if (string_equal(p4_lexeme_text(reader, lexeme), "defined")) {
            bool has_brackets = accept(&scan, P4_TOKEN_OPEN_PAREN);
            if (!p4_is_word(peek(&scan)))
                refuse(&scan, "expected a name after 'defined'");
            bool is_defined = reader->symbols.at[line.at[scan.next++].symbol].macro;
            if (has_brackets && !accept(&scan, P4_TOKEN_CLOSE_PAREN))
                refuse(&scan, "expected ')'");
            lexeme.kind = P4_TOKEN_NUMBER;
            lexeme.symbol = p4_intern(reader, is_defined ? "1" : "0", 1, P4_TOKEN_NUMBER);
        }
        PUSH(reader->scratch, &result, lexeme);
    }
    return result;
}

bool p4_evaluate_condition(P4Expander *expander, P4Lexemes line) {
    P4Lexemes expanded = p4_expand_all(expander, replace_defined(expander, line));
    Condition condition = {.expander = expander, .lexemes = replace_defined(expander, expanded)};
    Value value = read_expression(&condition, 1);
    if (peek(&condition) != P4_TOKEN_END)
        refuse(&condition, "expected an operator");
    return value.bits;
}
