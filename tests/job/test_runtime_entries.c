#include <stdlib.h>

#include "job/to_json.h"
#include "tests/job/fixtures.h"

// The job with these files of entries, for every switch and for switch a alone.
static const char *job_with(const char *format, const char *shared, const char *own) {
    json_t *job = parse_json(program_job(string_format(
        test_arena, "'entries_format': '%s', 'entries': 'all', 'forwarding': {'a': 'own'}",
        format)));
    json_object_set_new(json_object_get(job, "files"), "all", json_string(shared));
    json_object_set_new(json_object_get(job, "files"), "own", json_string(own));
    char *text = json_dumps(job, 0);
    arena_defer(test_arena, free, text);
    return text;
}

TEST(each_switch_gets_its_own_entries_and_opens_last) {
    const Outcome *outcome =
        run_job(job_with("p4runtime", "table_add sort set_kind 0x800 => 1\nmc_node_create 0 1",
                         "{\"multicast_group_entries\": [{\"multicast_group_id\": 2, "
                         "\"replicas\": [{\"egress_port\": 5, \"instance\": 1}]}]}"));
    assert_succeeds(outcome);
    assert_json(parse_json(bundle_file(outcome, "plan.json")), "switches/a/p4runtime",
                "'switches/a.json'");
    assert_contains(bundle_file(outcome, "switches/a.txt"), "mc_node_associate 2 1\n");
    json_t *first = parse_json(bundle_file(outcome, "switches/a.json"));
    assert_json(first, "table_entries/0/match", "{'hdr.ethernet.ether_type': 2048}");
    assert_json(first, "multicast_group_entries/0/replicas", "[{'egress_port': 5, 'instance': 1}]");
    assert_json(first, "table_entries/3/action_name", "'Sort.P4spanArrive.p4span_from_host'");
    assert_null(json_at(first, "table_entries/4"));
    assert_null(strstr(bundle_file(outcome, "switches/c.json"), "set_kind"));
}

TEST(what_the_form_cannot_say_is_refused_in_the_users_file) {
    assert_null(run_job(job_with("p4runtime", "\ncounter_write seen 0 1 1", "")));
    assert_error_says("all:2:1: error: p4span cannot write 'counter_write'");
}

TEST(it_is_refused_before_planning) {
    const char *const commands[] = {"counter_write seen 0 1 1", "mc_node_create 0 1 | 2"};
    for (size_t i = 0; i < 2 * COUNT_OF(commands); i++) {
        const char *command = commands[i / 2];
        json_t *job = parse_json(job_with("p4runtime", i % 2 ? command : "", i % 2 ? "" : command));
        json_object_set_new(job, "capacity", json_pack("{si}", "stage", 0)); // so it has no plan
        Text text = {.arena = test_arena};
        text_append_json(&text, json_incref(job), 0);
        *test_diagnostics = *diagnostics_create(test_arena);
        assert_null(run_job(text_string(&text)));
        assert_error_says("p4span cannot write");
    }
}

TEST(an_unknown_format_is_refused) {
    assert_null(run_job(job_with("json", "", "")));
    assert_error_says("\"cli\" or \"p4runtime\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_switch_gets_its_own_entries_and_opens_last),
        CASE(what_the_form_cannot_say_is_refused_in_the_users_file),
        CASE(it_is_refused_before_planning),
        CASE(an_unknown_format_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
