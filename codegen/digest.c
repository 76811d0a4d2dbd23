#include "codegen/digest.h"

#include "slicer/cut.h"

Digest digest_number(Digest digest, uint64_t number) {
    return random_mix(random_mix(digest + 1) ^ number);
}

Digest digest_set(Digest digest, Bits set) {
    return digest_number(digest_number(digest, (uint64_t)set), (uint64_t)(set >> 64));
}

Digest digest_text(Digest digest, const char *text) {
    while (*text) {
        uint64_t word = 0;
        for (size_t i = 0; i < sizeof word && *text; i++)
            word = word << 8 | (unsigned char)*text++;
        digest = digest_number(digest, word);
    }
    return digest_number(digest, 0);
}

Digest digest_program(const P4Program *program) {
    Digest digest = 0;
    EACH (token, program->tokens)
        if (!token->in_library && token->text)
            digest = digest_text(digest, token->text);
    return digest;
}

// Through a variable or a struct, every segment would come to use every field.
static bool is_followed(const P4Program *program, const P4Decl *decl) {
    return decl && !program->tokens.at[decl->name_token].in_library &&
           decl->kind != P4_DECL_PARAMETER && decl->kind != P4_DECL_VARIABLE &&
           decl->kind != P4_DECL_STRUCT;
}

// Reads code, and each declaration that it uses.
typedef struct {
    Arena *arena;
    const P4Program *program;
    // By token.
    const bool *is_skipped; // may be NULL
    bool *is_read;
    VEC(P4Range) queue;
    Digest digest;
} Reading;

static Reading start_reading(Arena *arena, const P4Program *program, const bool *is_skipped) {
    return (Reading){arena, program, is_skipped, NEW_ARRAY(arena, bool, program->tokens.count),
                     {0},   0};
}

static void read_code(Reading *reading, P4Range range) {
    reading->queue.count = 0;
    PUSH(reading->arena, &reading->queue, range);
    for (size_t i = 0; i < reading->queue.count; i++) {
        for (int at = reading->queue.at[i].first; at <= reading->queue.at[i].last; at++) {
            const P4Token *token = &reading->program->tokens.at[at];
            if (reading->is_read[at] || (reading->is_skipped && reading->is_skipped[at]))
                continue;
            reading->is_read[at] = true;
            reading->digest = digest_text(reading->digest, token->text);
            if (is_followed(reading->program, token->refers) &&
                !reading->is_read[token->refers->name_token])
                PUSH(reading->arena, &reading->queue, token->refers->range);
        }
    }
}

static Digest finish_reading(Reading *reading, const P4Commands *entries) {
    Digest digest = reading->digest;
    EACH (command, *entries)
        if (command->target && reading->is_read[command->target->name_token])
            digest = digest_text(digest, command->text);
    arena_destroy(reading->arena);
    return digest;
}

static P4Range range_of(const Part *part) {
    return part->condition ? part->condition->range : part->stretch.range;
}

Digest digest_segment(Arena *arena, const Slicing *slicing, const P4Commands *entries,
                      int segment) {
    Reading reading = start_reading(arena_child(arena), slicing->program, NULL);
    EACH (part, slicing->cut->parts)
        if (part->segment == segment)
            read_code(&reading, range_of(part));
    return finish_reading(&reading, entries);
}

// It starts from what no segment uses, which leads on to what both use. A control comes before its
// uses, so it has been read by then, without the tables that only segments apply.
Digest digest_unmarked(Arena *arena, const Slicing *slicing, const P4Commands *entries) {
    const P4Program *program = slicing->program;
    Arena *scratch = arena_child(arena);
    Reading marked = start_reading(scratch, program, NULL);
    bool *is_in_part = NEW_ARRAY(scratch, bool, program->tokens.count);
    EACH (part, slicing->cut->parts) {
        P4Range range = range_of(part);
        read_code(&marked, range);
        memset(is_in_part + range.first, true, range.last - range.first + 1);
    }
    Reading reading = start_reading(scratch, program, is_in_part);
    for (int at = 0; at < (int)program->tokens.count; at++) {
        const P4Token *token = &program->tokens.at[at];
        if (marked.is_read[at] || token->in_library || !token->text)
            continue;
        read_code(&reading, (P4Range){at, at});
    }
    return finish_reading(&reading, entries);
}
