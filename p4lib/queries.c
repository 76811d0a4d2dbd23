#include "p4lib/queries.h"

#include <strings.h>

bool p4_has_gap_before(const P4Program *program, int token) {
    const P4Token *next = &program->tokens.at[token];
    if (token == 0 || token == (int)program->tokens.count - 1)
        return true;
    if (next->in_library || next[-1].in_library)
        return next->in_library != next[-1].in_library;
    return next[-1].span.end <= next->span.start;
}

size_t p4_line_start(const char *text, size_t offset) {
    const char *previous_end = memrchr(text, '\n', offset);
    return previous_end ? (size_t)(previous_end + 1 - text) : 0;
}

const char *p4_line_indent(Arena *arena, const char *text, size_t offset) {
    const char *line = text + p4_line_start(text, offset);
    return string_copy(arena, line, strspn(line, " \t"));
}

const P4Decl *p4_start_state(const P4Decl *parser) {
    EACH (member, parser->members)
        if ((*member)->kind == P4_DECL_STATE && string_equal((*member)->name, "start"))
            return *member;
    return NULL;
}

bool p4_names_ttl(const char *field) {
    static const char *const starts[] = {"ttl",  "hop_lim",      "hoplim",
                                         "hlim", "time_to_live", "timetolive"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(field, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}
