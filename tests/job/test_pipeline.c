#include <ctype.h>

#include "job/bundle.h"
#include "tests/job/fixtures.h"

static json_t *plan_of(const char *job) {
    return parse_json(bundle_file(run_job(job), PLAN_FILE));
}

TEST(a_plan_lists_every_switch_and_its_figures) {
    json_t *plan = plan_of(segments_job("'weights': {'hops': 0.1}"));
    assert_json(plan, "format", "1");
    assert_json(plan, "status", "'optimal'");
    assert_json(plan, "cost", "4.2");
    assert_json(plan, "metrics",
                "{'paths': 1, 'switches_used': 2, 'copies': 2, 'resource_units': 2,"
                "'mean_hops': 2.0, 'header_bytes': 0}");
    assert_json(plan, "hop_distribution", "[0, 1]");
    assert_json(plan, "segments/1", "{'id': 1, 'after': [0], 'needs': {'stage': 1}}");
    assert_json(plan, "switches",
                "{'a': {'segments': [0]}, 'b': {'segments': [1]}, 'c': {'segments': []}}");
    assert_json(plan, "exposed", "[{'from': 'a', 'to': 'a'}]");
    assert_json(plan, "exposed_count", "1");
}

TEST(an_infeasible_job_has_a_plan_with_a_reason) {
    const Outcome *outcome = run_job(program_job("'traffic': [{'from': 'a', 'to': 'a'}]"));
    json_t *plan = parse_json(bundle_file(outcome, PLAN_FILE));
    assert_int_equal(outcome->bundle.count, 1);
    assert_json(plan, "status", "'infeasible'");
    assert_true(json_string_length(json_at(plan, "reason")) > 0);
    assert_json(plan, "switches", "{}");
    assert_null(json_at(plan, "cost"));
}

TEST(pairs_without_a_route_are_listed_and_no_route_at_all_is_refused) {
    const char *islands = "'topology': {'nodes': [{'id': 'a'}, {'id': 'c'}], 'links': []},"
                          "'capacity': {'stage': 2}";
    json_t *plan = plan_of(segments_job(
        string_format(test_arena, "%s, 'traffic': [{'from': 'a', 'to': '*'}]", islands)));
    assert_json(plan, "unrouted", "[{'from': 'a', 'to': 'c'}]");
    assert_null(run_job(segments_job(islands)));
    assert_false(test_diagnostics->is_fault);
    assert_error_says("\"traffic\"");
}

TEST(a_program_gives_each_switch_code_entries_and_ports) {
    const Outcome *outcome = run_job(
        program_job("'entries': 'sort.txt', 'forwarding': {'role:core': 'core.txt'}, 'files': {"
                    "'sort.txt': 'table_add sort set_kind 0x0800 => 41',"
                    "'core.txt': 'table_add route send 77 => 8'}"));
    json_t *plan = parse_json(bundle_file(outcome, PLAN_FILE)), *placed;
    json_t *switches = json_at(plan, "switches");
    const char *id;
    assert_int_equal(json_object_size(switches), 3);
    json_object_foreach (switches, id, placed) {
        assert_contains(bundle_file(outcome, json_string_value(json_at(placed, "program"))),
                        "V1Switch");
        const char *entries = bundle_file(outcome, json_string_value(json_at(placed, "entries")));
        assert_int_equal(strstr(entries, "=> 41") != NULL, string_equal(id, "a"));
        assert_int_equal(strstr(entries, "77 => 8") != NULL, string_equal(id, "b"));
    }
    assert_json(plan, "switches/a/ports", "[{'port': 7, 'peer': 'b', 'peer_port': 8}]");
    assert_json(plan, "switches/c/ports/0/assigned", "true");
    assert_int_equal(json_integer_value(json_at(plan, "fabric_mtu")),
                     1500 + json_integer_value(json_at(plan, "metrics/header_bytes")));
    assert_json(plan, "header/fields/0/bits", "8");
}

TEST(a_markers_resource_takes_the_capacitys_letter_case) {
    assert_json(plan_of(program_job("'capacity': {'STAGE': 1}")), "segments/1/needs",
                "{'STAGE': 1}");
    assert_null(run_job(program_job("'capacity': {'STAGE': 1, 'Stage': 1}")));
    assert_error_says("both \"STAGE\" and \"Stage\"");
    assert_null(run_job(segments_job("'capacity': {'STAGE': 1}")));
    assert_error_says("did you mean \"STAGE\"");
}

TEST(exposed_pairs_make_a_job_choose_if_the_program_drops_or_changes) {
    assert_null(run_job(program_job("'defines': ['CHANGES']")));
    assert_error_says("can change packets");
    assert_null(run_job(program_job("'defines': ['DROPS']")));
    assert_error_says("a > a");
    assert_error_says("add those pairs to \"traffic\"");
    assert_error_says("\"unfinished\": \"drop\"");
    assert_error_says("\"unfinished\": \"forward\"");
    assert_json(plan_of(program_job("'defines': ['DROPS'], 'unfinished': 'forward'")), "unfinished",
                "'forward'");
}

TEST(otherwise_unfinished_packets_are_dropped_only_if_the_program_drops) {
    assert_json(plan_of(program_job("")), "unfinished", "'forward'");
    assert_json(plan_of(program_job("'defines': ['DROPS'], 'capacity': {'stage': 2}")),
                "unfinished", "'drop'");
    assert_json(plan_of(program_job("'defines': ['CHANGES'], 'capacity': {'stage': 2}")),
                "unfinished", "'forward'");
}

TEST(the_same_job_gives_the_same_bytes) {
    const char *job = program_job("'topology': 'fat-tree:4',"
                                  "'traffic': [{'from': 'role:edge', 'to': 'role:core'}]");
    const Outcome *first = run_job(job), *second = run_job(job);
    assert_string_equal(bundle_file(first, PLAN_FILE), bundle_file(second, PLAN_FILE));
    EACH (file, first->bundle)
        assert_string_equal(file->bytes, bundle_file(second, file->name));
}

static const char **file_names_for(const char *const *ids, size_t count) {
    Topology topology = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(test_arena, &topology.nodes, (Node){.id = ids[i]});
    return switch_file_names(test_arena, &topology);
}

TEST(ordinary_ids_are_their_own_file_names) {
    const char *ids[] = {"a b", "a_b", "Leaf-1.dc", "../x", "of:01", "Zürich", "NUL", "leaf-1.DC"};
    const char *expected[] = {"a_b-2", "a_b",    "Leaf-1.dc", "_._x",
                              "of_01", "Z_rich", "_NUL",      "leaf-1.DC-3"};
    const char **names = file_names_for(ids, COUNT_OF(ids));
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_string_equal(names[i], expected[i]);
}

TEST(any_ids_get_safe_and_distinct_file_names) {
    static const char *const pieces[] = {"a", "A", "/", ".", "-", "2", "_", " ", "\033", "ü", "\n"};
    const char *ids[400];
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        Text id = {.arena = test_arena};
        for (int left = i % 50 ? random_below(&random, 4) : 300; left > 0; left--)
            text_append(&id, pieces[random_below(&random, COUNT_OF(pieces))]);
        ids[i] = text_string(&id);
    }
    const char **names = file_names_for(ids, COUNT_OF(ids));
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_in_range(strlen(names[i]), 1, 80);
        for (const char *at = names[i]; *at; at++)
            assert_true(isalnum(*at) || strchr(at > names[i] ? "_.-" : "_", *at));
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(strcasecmp(names[i], names[j]), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_plan_lists_every_switch_and_its_figures),
        CASE(an_infeasible_job_has_a_plan_with_a_reason),
        CASE(pairs_without_a_route_are_listed_and_no_route_at_all_is_refused),
        CASE(a_program_gives_each_switch_code_entries_and_ports),
        CASE(a_markers_resource_takes_the_capacitys_letter_case),
        CASE(exposed_pairs_make_a_job_choose_if_the_program_drops_or_changes),
        CASE(otherwise_unfinished_packets_are_dropped_only_if_the_program_drops),
        CASE(the_same_job_gives_the_same_bytes),
        CASE(ordinary_ids_are_their_own_file_names),
        CASE(any_ids_get_safe_and_distinct_file_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
