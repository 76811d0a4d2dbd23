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

Digest digest_segment(Arena *arena, const Slicing *slicing, const P4Commands *entries,
                      int segment) {
    const P4Program *program = slicing->program;
    Arena *scratch = arena_child(arena);
    bool *is_used = NEW_ARRAY(scratch, bool, program->tokens.count); // by a declaration's name
    VEC(P4Range) ranges = {0};
    EACH (part, slicing->cut->parts)
        if (part->segment == segment)
            PUSH(scratch, &ranges, part->condition ? part->condition->range : part->stretch.range);
    Digest digest = 0;
    for (size_t i = 0; i < ranges.count; i++) {
        for (int at = ranges.at[i].first; at <= ranges.at[i].last; at++) {
            const P4Token *token = &program->tokens.at[at];
            digest = digest_text(digest, token->text);
            if (!is_followed(program, token->refers) || is_used[token->refers->name_token])
                continue;
            is_used[token->refers->name_token] = true;
            PUSH(scratch, &ranges, token->refers->range);
        }
    }
    EACH (command, *entries)
        if (command->target && is_used[command->target->name_token])
            digest = digest_text(digest, command->text);
    arena_destroy(scratch);
    return digest;
}
