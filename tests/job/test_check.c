// What makes a deployment stale, beyond its segments and paths.
#include "job/check/check.h"
#include "tests/job/fixtures.h"

static const Source *source_of(const char *text) {
    return source_create(test_arena, "in", text, strlen(text));
}

// As "kind:switch", with a space after each.
static const char *flaws_of(const char *planned, const char *today, Strings down) {
    const Outcome *outcome = run_job(planned);
    assert_succeeds(outcome);
    const StoredPlan *plan = stored_plan_read(
        test_arena, source_of(bundle_file(outcome, "plan.json")), test_diagnostics);
    const Job *job = job_read(test_arena, source_of(today), NULL, (Strings){0}, test_diagnostics);
    assert_succeeds(plan && job);
    const Check *check =
        check_run(test_arena, job, plan, &(CheckOptions){.down = down}, test_diagnostics);
    assert_succeeds(check);
    Text kinds = {.arena = test_arena};
    EACH (flaw, check->flaws)
        text_printf(&kinds, "%s:%s ", flaw->kind, flaw->at ? flaw->at : "");
    return text_string(&kinds);
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return string_format(test_arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

TEST(edits_outside_the_segments_are_noticed) {
    static const char *const edits[][3] = {
        {"// Two segments", "// Both segments", ""},
        {"send 1 => 1", "send  1 =>  1", ""},
        {"egress_spec = port;", "egress_spec = port + 1;", "code: "},
        {"route.apply();", "if (standard.ingress_port != 9) route.apply();", "code: "},
        {"send 1 => 1", "send 1 => 2", "entries: "},
        {"mirroring_add 1 1", "mirroring_add 1 2", "entries: "},
        {"send 2 => 1", "send 2 => 2", "entries:b "},
        {"\"b\": \"own\"", "\"c\": \"own\"", "entries:b entries:c "},
        {"set_kind 1 => 1", "set_kind 1 => 2", "segments: "},
    };
    const char *job = program_job("'entries': 'all', 'forwarding': {'b': 'own'}, 'files': {'own': "
                                  "'table_add route send 2 => 1',"
                                  "'all': 'table_add route send 1 => 1\\nmirroring_add 1 "
                                  "1\\ntable_add sort set_kind 1 => 1'}");
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_string_equal(flaws_of(job, replaced(job, edits[i][0], edits[i][1]), (Strings){0}),
                            edits[i][2]);
}

TEST(a_job_that_must_survive_has_its_failures_tried) {
    const char *detour =
        "'topology': {'nodes': [{'id': 'a'}, {'id': 'b'}, {'id': 'c'}, {'id': 'x'}], 'links': ["
        "{'source': 'a', 'target': 'b'}, {'source': 'b', 'target': 'c'},"
        "{'source': 'a', 'target': 'x', 'cost': 5}, {'source': 'x', 'target': 'c'}]}";
    const char *plain = segments_job(detour);
    const char *sturdy = segments_job(string_format(test_arena, "%s, 'survive': 'link'", detour));
    assert_string_equal(flaws_of(plain, sturdy, (Strings){0}), "survive: ");
    assert_string_equal(flaws_of(sturdy, sturdy, (Strings){0}), "");
    assert_string_equal(flaws_of(plain, sturdy, (Strings){(const char *[]){"x"}, 1, 1}), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(edits_outside_the_segments_are_noticed),
        CASE(a_job_that_must_survive_has_its_failures_tried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
