#include "tests/support/test.h"

Arena *test_arena;
Diagnostics *test_diagnostics;

int test_set_up(void **state __attribute__((unused))) {
    test_arena = arena_create();
    test_diagnostics = diagnostics_create(test_arena);
    return 0;
}

int test_tear_down(void **state __attribute__((unused))) {
    arena_destroy(test_arena);
    return 0;
}

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text ? text : "(nothing)");
}

static const char *error_text(void) {
    if (!test_diagnostics->error)
        return "(no error)";
    return diagnostic_render(test_arena, test_diagnostics->error);
}

void assert_succeeds(bool succeeded) {
    if (!succeeded)
        fail_msg("%s", error_text());
}

void assert_error_says(const char *part) {
    assert_contains(error_text(), part);
}
