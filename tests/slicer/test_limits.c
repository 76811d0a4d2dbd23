// Programs just inside the slicer's limits and just past them.
#include "tests/slicer/sample.h"

// A line for each number from 1 to `count`.
static const char *repeated(int count, const char *head, const char *tail) {
    Text text = {.arena = test_arena};
    for (int i = 1; i <= count; i++)
        text_printf(&text, "%s%d%s\n", head, i, tail);
    return text_string(&text);
}

// Each action calls the one before it, `calls` times.
static Sample nested(int depth, int calls) {
    Text actions = {.arena = test_arena};
    text_append(&actions, "action a1() { meta.x = 1; }\n");
    for (int i = 2; i <= depth; i++) {
        text_printf(&actions, "action a%d() {", i);
        for (int call = 0; call < calls; call++)
            text_printf(&actions, " a%d();", i - 1);
        text_append(&actions, " }\n");
    }
    return (Sample){.locals = text_string(&actions),
                    .ingress = string_format(test_arena, SEGMENT(0, "a%d();"), depth)};
}

static void check_refused(Sample sample, const char *error) {
    assert_null(sample_try_slice(sample));
    assert_error_says(error);
}

TEST(calls) {
    sample_slice(nested(32, 1));
    check_refused(nested(33, 1), "locals.p4:2:15: error: calls are nested more than 32 deep");
    check_refused(nested(30, 2), "more than 20000000 steps");
}

TEST(fields) {
    check_refused(
        (Sample){.locals = repeated(11, "tag_t[50000] v", ";"), .ingress = SEGMENT(0, ";")},
        "more than 1048576 fields");
    check_refused(
        (Sample){.change = {"bool flag;", "tag_t[900000] tags;"}, .ingress = SEGMENT(0, ";")},
        "the headers and metadata of 'In' have more than 1048576 fields");
}

TEST(names_in_scope) {
    sample_slice((Sample){.locals = repeated(4990, "bit v", ";"), .ingress = SEGMENT(0, ";")});
    check_refused((Sample){.locals = repeated(5000, "bit v", ";"), .ingress = SEGMENT(0, ";")},
                  "more than 5000 variables");
}

TEST(regions) {
    sample_slice((Sample){.ingress = repeated(10000, "/* @!S,0!@ */ meta.w0 = ", "; /* @!E!@ */")});
    check_refused((Sample){.ingress = repeated(10001, "/* @!S,0!@ */ meta.w0 = ", "; /* @!E!@ */")},
                  "ingress.p4:10001:4: error: a program may have at most 10000 regions");
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(calls), CASE(fields), CASE(names_in_scope),
                                       CASE(regions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
