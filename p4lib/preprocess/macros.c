#include "p4lib/preprocess/macros.h"

enum { MAX_PARAMETERS = 256, BYTES_PER_TOKEN = 16 };

typedef struct P4Macro {
    bool takes_arguments, is_variadic;
    bool is_expanding;
    Ints parameters; // symbols
    P4Lexemes body;
} P4Macro;

typedef struct {
    P4Lexemes written, expanded;
    bool is_expanded;
} Argument;

typedef VEC(Argument) Arguments;

#define REFUSE(expander, ...) P4_FAIL((expander)->reader, (expander)->place, __VA_ARGS__)

static P4TokenKind kind_at(P4Lexemes lexemes, size_t index) {
    return index < lexemes.count ? lexemes.at[index].kind : P4_TOKEN_END;
}

// Reads "(a, b, ...)" from line[1] on, and returns the index after it.
static size_t read_parameters(P4Expander *expander, P4Macro *macro, P4Lexemes line) {
    P4Reader *reader = expander->reader;
    size_t i = 2;
    for (bool more = kind_at(line, i) != P4_TOKEN_CLOSE_PAREN; more; i += more) {
        int symbol = p4_intern(reader, "__VA_ARGS__", strlen("__VA_ARGS__"), P4_TOKEN_NAME);
        if (p4_is_word(kind_at(line, i)))
            symbol = line.at[i++].symbol;
        else if (kind_at(line, i) != P4_TOKEN_DOTS)
            REFUSE(expander, "expected the name of a macro parameter");
        PUSH(reader->scratch, &macro->parameters, symbol);
        macro->is_variadic = kind_at(line, i) == P4_TOKEN_DOTS;
        i += macro->is_variadic;
        more = !macro->is_variadic && kind_at(line, i) == P4_TOKEN_COMMA;
    }
    if (kind_at(line, i) != P4_TOKEN_CLOSE_PAREN)
        REFUSE(expander, "expected ')' after the macro's parameters");
    if (macro->parameters.count > MAX_PARAMETERS)
        REFUSE(expander, "a macro can have at most %d parameters", MAX_PARAMETERS);
    return i + 1;
}

void p4_define_macro(P4Expander *expander, P4Lexemes line) {
    if (!p4_is_word(kind_at(line, 0)))
        REFUSE(expander, "expected a macro name after #define");
    P4Macro *macro = NEW(expander->reader->scratch, P4Macro);
    macro->takes_arguments = kind_at(line, 1) == P4_TOKEN_OPEN_PAREN && !line.at[1].follows_space;
    size_t start = macro->takes_arguments ? read_parameters(expander, macro, line) : 1;
    macro->body = (P4Lexemes){.at = line.at + start, .count = line.count - start};
    if (macro->body.count &&
        (macro->body.at[0].kind == P4_TOKEN_PASTE || LAST(macro->body).kind == P4_TOKEN_PASTE))
        REFUSE(expander, "'##' needs something to join on each side");
    expander->reader->symbols.at[line.at[0].symbol].macro = macro;
}

static void spend(P4Expander *expander, size_t tokens) {
    expander->produced += tokens;
    if (expander->produced > P4_MAX_TOKENS)
        REFUSE(expander, "macros expand to more than the limit of %d tokens", P4_MAX_TOKENS);
}

static void append(P4Expander *expander, P4Lexemes *list, P4Lexeme lexeme) {
    spend(expander, 1);
    PUSH(expander->reader->scratch, list, lexeme);
}

static P4Macro *macro_of(const P4Expander *expander, P4Lexeme lexeme) {
    return expander->reader->symbols.at[lexeme.symbol].macro;
}

// In `pending`, an END with a macro's symbol marks where that macro's expansion stops. Drops the
// marks that come next, and returns whether a lexeme follows them.
static bool has_pending(P4Expander *expander) {
    P4Lexemes *pending = &expander->pending;
    for (; pending->count && LAST(*pending).kind == P4_TOKEN_END; pending->count--)
        macro_of(expander, LAST(*pending))->is_expanding = false;
    return pending->count;
}

static P4Lexeme take(P4Expander *expander) {
    if (has_pending(expander)) {
        P4Lexeme lexeme = expander->pending.at[--expander->pending.count];
        const P4Macro *macro = macro_of(expander, lexeme);
        lexeme.is_spent |= macro && macro->is_expanding;
        return lexeme;
    }
    P4Lexeme lexeme = expander->lexer ? p4_lex_code(expander->lexer) : (P4Lexeme){0};
    if (lexeme.kind == P4_TOKEN_HASH && lexeme.starts_line)
        REFUSE(expander, "a preprocessor line stands among this macro's arguments; move it out");
    return lexeme;
}

static bool arguments_follow(P4Expander *expander) {
    if (has_pending(expander))
        return LAST(expander->pending).kind == P4_TOKEN_OPEN_PAREN;
    if (!expander->lexer)
        return false;
    P4Lexer ahead = *expander->lexer;
    return p4_lex_code(&ahead).kind == P4_TOKEN_OPEN_PAREN;
}

static Arguments read_arguments(P4Expander *expander, const P4Macro *macro, const char *name) {
    Arena *scratch = expander->reader->scratch;
    size_t wanted = macro->parameters.count;
    Arguments arguments = {0};
    PUSH(scratch, &arguments, (Argument){0});
    take(expander);
    for (int depth = 0;;) {
        P4Lexeme lexeme = take(expander);
        if (lexeme.kind == P4_TOKEN_END)
            REFUSE(expander, "the arguments of macro '%s' are never closed with ')'", name);
        depth += (lexeme.kind == P4_TOKEN_OPEN_PAREN) - (lexeme.kind == P4_TOKEN_CLOSE_PAREN);
        if (depth < 0)
            break;
        bool takes_the_rest = macro->is_variadic && arguments.count == wanted;
        if (lexeme.kind == P4_TOKEN_COMMA && !depth && !takes_the_rest)
            PUSH(scratch, &arguments, (Argument){0});
        else
            append(expander, &LAST(arguments).written, lexeme);
    }
    if (macro->is_variadic && arguments.count + 1 == wanted)
        PUSH(scratch, &arguments, (Argument){0});
    if (arguments.count != MAX(wanted, 1) || (!wanted && arguments.at[0].written.count))
        REFUSE(expander, "macro '%s' takes %zu argument%s, not %zu", name, wanted,
               wanted == 1 ? "" : "s", arguments.count);
    return arguments;
}

// The argument that the body's lexeme at `index` stands for, or NULL.
static Argument *argument_at(const P4Macro *macro, Arguments arguments, size_t index) {
    for (size_t i = 0; index < macro->body.count && i < arguments.count; i++)
        if (i < macro->parameters.count && macro->parameters.at[i] == macro->body.at[index].symbol)
            return &arguments.at[i];
    return NULL;
}

static P4Lexeme stringify(P4Expander *expander, P4Lexemes lexemes) {
    P4Reader *reader = expander->reader;
    Text text = {.arena = reader->scratch};
    text_append(&text, "\"");
    EACH (lexeme, lexemes) {
        if (lexeme->follows_space && lexeme != lexemes.at)
            text_append(&text, " ");
        const char *at = p4_lexeme_text(reader, *lexeme);
        for (spend(expander, 1 + strlen(at) / BYTES_PER_TOKEN); *at; at++) {
            if (lexeme->kind == P4_TOKEN_QUOTED && (*at == '"' || *at == '\\'))
                text_append(&text, "\\");
            text_append_bytes(&text, at, 1);
        }
    }
    text_append(&text, "\"");
    return (P4Lexeme){.kind = P4_TOKEN_QUOTED,
                      .symbol = p4_intern(reader, text.bytes, text.length, P4_TOKEN_QUOTED)};
}

// Joins `right` to the last lexeme of `list`. Two that make no single lexeme stay side by side.
static void paste(P4Expander *expander, P4Lexemes *list, P4Lexeme right) {
    P4Reader *reader = expander->reader;
    P4Lexeme left = list->at[--list->count];
    const char *text = string_format(reader->scratch, "%s%s", p4_lexeme_text(reader, left),
                                     p4_lexeme_text(reader, right));
    Source source = {.text = text, .length = strlen(text)};
    spend(expander, source.length / BYTES_PER_TOKEN);
    if (left.kind == P4_TOKEN_SLASH && (text[1] == '/' || text[1] == '*'))
        REFUSE(expander, "'##' cannot make a comment");
    P4Lexer lexer = {.reader = reader, .source = &source};
    for (P4Lexeme part; (part = p4_lex_code(&lexer)).kind != P4_TOKEN_END;) {
        part.follows_space = left.follows_space && !part.start;
        append(expander, list, part);
    }
}

static P4Lexemes expanded_argument(P4Expander *expander, Argument *argument) {
    if (!argument->is_expanded)
        argument->expanded = p4_expand_all(expander, argument->written);
    argument->is_expanded = true;
    return argument->expanded;
}

// The macro's body with its arguments filled in.
static P4Lexemes substitute(P4Expander *expander, const P4Macro *macro, Arguments arguments) {
    P4Lexemes result = {0}, body = macro->body;
    size_t run_start = 0; // in `result`, of the operands that "##" is joining
    for (size_t i = 0; i < body.count; i++) {
        bool joins = body.at[i].kind == P4_TOKEN_PASTE && i + 1 < body.count;
        i += joins;
        run_start = joins ? run_start : result.count;
        P4Lexeme single = body.at[i];
        P4Lexemes piece = {.at = &single, .count = 1};
        Argument *argument = argument_at(macro, arguments, i);
        Argument *quoted = argument_at(macro, arguments, i + 1);
        bool follows_space = single.follows_space;
        if (single.kind == P4_TOKEN_HASH && quoted) {
            single = stringify(expander, quoted->written);
            i++;
        } else if (argument) {
            bool is_operand = joins || kind_at(body, i + 1) == P4_TOKEN_PASTE;
            piece = is_operand ? argument->written : expanded_argument(expander, argument);
        }
        joins &= result.count > run_start;
        // ", ## __VA_ARGS__" loses its comma when there are no arguments.
        if (joins && !piece.count && macro->is_variadic && argument == &LAST(arguments))
            result.count -= LAST(result).kind == P4_TOKEN_COMMA;
        spend(expander, !piece.count);
        for (size_t k = 0; k < piece.count; k++) {
            P4Lexeme lexeme = piece.at[k];
            lexeme.follows_space = k ? lexeme.follows_space : follows_space;
            if (joins && !k)
                paste(expander, &result, lexeme);
            else
                append(expander, &result, lexeme);
        }
    }
    return result;
}

static void push_back(P4Expander *expander, P4Lexemes lexemes) {
    for (size_t i = lexemes.count; i-- > 0;)
        PUSH(expander->reader->scratch, &expander->pending, lexemes.at[i]);
}

static void scan_pending(P4Expander *expander, P4Lexemes *output) {
    Arena *scratch = expander->reader->scratch;
    while (has_pending(expander)) {
        P4Lexeme lexeme = take(expander);
        P4Macro *macro = lexeme.is_spent ? NULL : macro_of(expander, lexeme);
        if (!macro || (macro->takes_arguments && !arguments_follow(expander))) {
            PUSH(scratch, output, lexeme);
            continue;
        }
        Arguments arguments = {0};
        if (macro->takes_arguments)
            arguments = read_arguments(expander, macro, p4_lexeme_text(expander->reader, lexeme));
        P4Lexemes body = substitute(expander, macro, arguments);
        if (body.count)
            body.at[0].follows_space = lexeme.follows_space;
        append(expander, &expander->pending, (P4Lexeme){.symbol = lexeme.symbol});
        push_back(expander, body);
        macro->is_expanding = true;
    }
}

P4Lexemes p4_expand_all(P4Expander *expander, P4Lexemes lexemes) {
    if (expander->depth >= P4_MAX_MACRO_DEPTH)
        REFUSE(expander, "macro uses nest deeper than the limit of %d", P4_MAX_MACRO_DEPTH);
    P4Expander inner = {.reader = expander->reader,
                        .place = expander->place,
                        .produced = expander->produced,
                        .depth = expander->depth + 1};
    push_back(&inner, lexemes);
    scan_pending(&inner, &inner.expanded);
    expander->produced = inner.produced;
    return inner.expanded;
}

P4Lexemes p4_expand_use(P4Expander *expander, P4Lexer *lexer, P4Lexeme name) {
    expander->place = (Place){lexer->source, name.start};
    expander->lexer = lexer;
    expander->expanded.count = 0;
    PUSH(expander->reader->scratch, &expander->pending, name);
    scan_pending(expander, &expander->expanded);
    expander->lexer = NULL;
    return expander->expanded;
}
