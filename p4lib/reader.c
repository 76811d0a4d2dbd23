#include "p4lib/reader.h"

#define SPELLING(name, spelling) [P4_TOKEN_##name] = (spelling),
static const char *const spellings[] = {P4_SPELLED_TOKENS(SPELLING)};

const char *p4_spelling(P4TokenKind kind) {
    return spellings[kind];
}

int p4_intern(P4Reader *reader, const char *text, size_t length, P4TokenKind kind) {
    int fresh = (int)reader->symbols.count;
    int symbol = map_intern(reader->scratch, &reader->symbol_of_text, text, length, fresh);
    if (symbol == fresh)
        PUSH(reader->scratch, &reader->symbols,
             (P4Symbol){.text = string_copy(reader->arena, text, length), .kind = kind});
    return symbol;
}

void p4_give_up(P4Reader *reader) {
    longjmp(reader->escape, 1);
}

// Finds "header_type name {", "parser name {" or "control name {", which P4-16 never has.
static const P4Token *find_p4_14(const P4Program *program) {
    for (size_t i = 0; i + 2 < program->tokens.count; i++) {
        const P4Token *token = &program->tokens.at[i];
        if (token[1].kind != P4_TOKEN_NAME || token[2].kind != P4_TOKEN_OPEN_BRACE)
            continue;
        if (string_equal(token->text, "header_type") ||
            (!program->tokens.at[0].in_library &&
             (token->kind == P4_TOKEN_PARSER || token->kind == P4_TOKEN_CONTROL)))
            return token;
    }
    return NULL;
}

// The first error in a P4-14 program says little, so this takes its place.
static void explain_p4_14(P4Reader *reader) {
    const P4Token *sign = find_p4_14(reader->program);
    if (!sign)
        return;
    reader->diagnostics->error = NULL;
    report_error(reader->diagnostics, sign->place, "this is P4-14, and p4span reads P4-16");
    report_note(reader->diagnostics, (Place){0},
                "convert it with: p4test --std p4-14 --pp converted.p4 program.p4");
}

static bool run_stages(P4Reader *reader, const Source *source, const P4Options *options) {
    if (setjmp(reader->escape))
        return false;
    p4_preprocess(reader, source, options);
    p4_parse(reader);
    return true;
}

static const P4Program *read_for(Arena *arena, const Source *source, const P4Options *options,
                                 bool is_for_tofino, Diagnostics *diagnostics) {
    P4Reader reader = {.arena = arena,
                       .scratch = arena_child(arena),
                       .diagnostics = diagnostics,
                       .program = NEW(arena, P4Program),
                       .is_for_tofino = is_for_tofino};
    // A token with a fixed spelling has its kind as its symbol. Newlines keep the rest apart.
    for (size_t kind = 0; kind < COUNT_OF(spellings); kind++) {
        const char *text = spellings[kind] ? spellings[kind] : string_format(arena, "\n%zu", kind);
        p4_intern(&reader, text, strlen(text), kind);
    }
    reader.symbols.at[P4_TOKEN_END].text = reader.symbols.at[P4_TOKEN_PRAGMA_END].text = "";
    reader.symbols.at[P4_TOKEN_GREATER_JOINED].text = ">";
    reader.symbols.at[P4_TOKEN_PRAGMA].text = "@pragma";
    bool had_error = diagnostics->error;
    size_t warnings = diagnostics->warnings.count;
    bool succeeded = run_stages(&reader, source, options);
    arena_destroy(reader.scratch);
    if (reader.is_for_tofino != is_for_tofino) {
        diagnostics->warnings.count = warnings;
        return read_for(arena, source, options, true, diagnostics);
    }
    if (!succeeded && !had_error)
        explain_p4_14(&reader);
    return succeeded ? reader.program : NULL;
}

const P4Program *p4_read(Arena *arena, const Source *source, const P4Options *options,
                         Diagnostics *diagnostics) {
    return read_for(arena, source, options, false, diagnostics);
}

Place p4_place(const P4Program *program, P4Range range) {
    return program->tokens.at[range.first].place;
}

const P4Annotation *p4_annotation(const P4Annotations *annotations, const char *name) {
    EACH (annotation, *annotations)
        if (string_equal(annotation->name, name))
            return annotation;
    return NULL;
}

const P4Expr *p4_table_property(const P4Table *table, const char *name) {
    EACH (property, table->properties)
        if (string_equal(property->name, name))
            return property->value;
    return NULL;
}

const P4Decl *p4_block_of(const P4Expr *argument) {
    if (!argument || (argument->kind != P4_EXPR_CONSTRUCT && argument->kind != P4_EXPR_NAME))
        return NULL;
    P4TypeKind kind = argument->type->kind;
    return kind == P4_TYPE_PARSER || kind == P4_TYPE_CONTROL ? argument->type->decl : NULL;
}
