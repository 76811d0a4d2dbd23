#include "tests/p4lib/reading.h"

const P4Program *try_read(const char *text, P4Options options) {
    const Source *source = source_create(test_arena, "main.p4", text, strlen(text));
    return p4_read(test_arena, source, &options, test_diagnostics);
}

const P4Program *read_text(const char *text) {
    const P4Program *program = try_read(text, (P4Options){0});
    assert_succeeds(program);
    return program;
}

const P4Program *read_program(const char *name) {
    Files files = {.folder = "programs"};
    const Source *source = files_read(test_arena, &files, name, (Place){0}, test_diagnostics);
    assert_succeeds(source);
    return read_text(source->text);
}

const char *without_mark(const char *marked) {
    int before = (int)strcspn(marked, "`");
    return string_format(test_arena, "%.*s%s", before, marked, marked + before + 1);
}

void assert_refused(Refusal refusal) {
    const Diagnostic *error = test_diagnostics->error;
    if (!error) {
        fail_msg("accepted: %s", refusal.text);
        return;
    }
    if (!strstr(error->message, refusal.message) ||
        error->place.offset != strcspn(refusal.text, "`"))
        fail_msg("expected \"%s\" at the mark in\n%s\nbut got\n%s", refusal.message, refusal.text,
                 diagnostic_render(test_arena, error));
    test_diagnostics->error = NULL;
}

void assert_programs_refused(const char *before, const Refusal *refusals, size_t count,
                             const char *after) {
    for (size_t i = 0; i < count; i++) {
        const char *text = string_format(test_arena, "%s%s%s", before, refusals[i].text, after);
        try_read(without_mark(text), (P4Options){0});
        assert_refused((Refusal){text, refusals[i].message});
    }
}

const char *user_tokens(const P4Program *program) {
    Text text = {.arena = test_arena};
    EACH (token, program->tokens)
        if (!token->in_library && *token->text)
            text_printf(&text, "%s%s", text.length ? " " : "", token->text);
    return text_string(&text);
}

const char *span_text(const P4Program *program, P4Span span) {
    return string_copy(test_arena, program->text + span.start, span.end - span.start);
}

const P4Decl *find_decl(P4Decls decls, const char *name) {
    EACH (decl, decls)
        if (string_equal((*decl)->name, name))
            return *decl;
    fail_msg("no declaration of %s", name);
    return NEW(test_arena, P4Decl);
}

const char *repeat(const char *text, int count) {
    Text repeated = {.arena = test_arena};
    for (int i = 0; i < count; i++)
        text_append(&repeated, text);
    return text_string(&repeated);
}
