// The keys that shape the traffic and constrain the plan, from the job file to plan.json.
#include "job/bundle.h"
#include "job/to_json.h"
#include "tests/job/fixtures.h"

// A ring a - b - c - d, on which the way from a to c by d is the dearer.
#define RING                                                                                       \
    "'topology': {'nodes': [{'id': 'a'}, {'id': 'b'}, {'id': 'c'}, {'id': 'd'}], 'links': ["       \
    "{'source': 'a', 'target': 'b'}, {'source': 'b', 'target': 'c'},"                              \
    "{'source': 'c', 'target': 'd', 'cost': 2}, {'source': 'd', 'target': 'a'}]},"

static json_t *plan_of(const char *job) {
    const Outcome *outcome = run_job(job);
    assert_succeeds(outcome != NULL);
    return parse_json(bundle_file(outcome, PLAN_FILE));
}

static json_t *plan_with(const char *changes) {
    return plan_of(segments_job(changes));
}

TEST(routing_chooses_the_paths) {
    assert_json(plan_with(RING "'routing': 'ecmp'"), "metrics/paths", "1");
    assert_json(plan_with(RING "'routing': {'k_shortest': 5}"), "metrics/paths", "2");
    assert_json(plan_with(RING "'routing': {'hop_limit': 3}"), "metrics/paths", "2");
    assert_json(plan_with(RING "'paths': [['a', 'd', 'c']]"), "switches/d/segments", "[1]");
    assert_json(plan_with(RING "'paths': [['b', 'a']], 'traffic': null"), "switches/b/segments",
                "[0]");
}

TEST(demand_weighs_the_mean) {
    json_t *plan = plan_with("'segments': [{'id': 0}], 'pin': {'0': 'c'}, 'traffic': ["
                             "{'from': 'a', 'to': 'c', 'demand': 3}, {'from': 'c', 'to': 'c'}]");
    assert_json(plan, "metrics/mean_hops", "2.5");
}

TEST(segments_keep_to_their_pins_and_bars) {
    assert_json(plan_with("'pin': {'1': ['a', 'c']}"), "switches/c/segments", "[1]");
    assert_json(plan_with("'bar': {'0': 'a'}"), "switches/b/segments", "[0]");
    assert_json(plan_with("'bar': {'0': 'a'}, 'max_hops': 2"), "status", "'infeasible'");
}

TEST(latency_moves_a_segment_to_a_quicker_switch) {
    json_t *plan = plan_with("'latency': {'*': 0.25, 'b': {'1': 1}}, 'weights': {'latency': 2}");
    assert_json(plan, "switches/c/segments", "[1]");
    assert_json(plan, "metrics/mean_latency", "0.5");
    assert_json(plan, "cost", "8");
}

TEST(a_small_header_keeps_a_value_on_one_switch) {
    assert_json(plan_of(program_job("'max_header_bytes': 14")), "metrics/header_bytes", "14");
    assert_contains(run_job(program_job("'max_header_bytes': 13"))->plan->reason,
                    "Without \"max_header_bytes\" there is a plan");
    assert_json(plan_of(program_job("'max_header_bytes': 10, 'capacity': {'stage': 2}")),
                "metrics/header_bytes", "10");
    assert_null(run_job(program_job("'max_header_bytes': 9")));
    assert_error_says("takes 10 bytes");
}

// gaps.p4 on a line of switches with one stage each, but the last.
static json_t *plan_with_gaps(int last_stages, int max_header_bytes) {
    json_t *job = parse_json(string_format(
        test_arena,
        "{\"program\": \"gaps.p4\", \"capacity\": {\"stage\": 1}, \"max_header_bytes\": %d,"
        "\"traffic\": {\"from\": 0, \"to\": 4}, \"topology\": {\"links\": [], \"nodes\": ["
        "{\"id\": 0}, {\"id\": 1}, {\"id\": 2}, {\"id\": 3},"
        "{\"id\": 4, \"capacity\": {\"stage\": %d}}]}}",
        max_header_bytes, last_stages));
    for (int node = 0; node < 4; node++)
        json_array_append_new(json_at(job, "topology/links"),
                              json_pack("{si si}", "source", node, "target", node + 1));
    json_object_set_new(job, "files", json_pack("{ss}", "gaps.p4", read_file("data", "gaps.p4")));
    Text text = {.arena = test_arena};
    text_append_json(&text, json_incref(job), 0);
    return plan_of(text_string(&text));
}

TEST(gaps_in_the_layout_never_push_a_bundle_past_the_limit) {
    json_t *loose = plan_with_gaps(4, 22), *tight = plan_with_gaps(4, 18);
    assert_json(loose, "metrics/header_bytes", "22");
    assert_json(tight, "metrics/header_bytes", "10");
    assert_json(tight, "status", "'feasible'");
    assert_true(json_equal(json_at(tight, "lower_bound"), json_at(loose, "cost")));
    assert_json(plan_with_gaps(1, 18), "status", "'unknown'");
}

TEST(an_infeasible_job_names_its_conflict) {
    assert_json(plan_with("'traffic': [{'from': 'a', 'to': '*'}]"), "conflict",
                "{'paths': [['a']], 'switches': ['a'], 'extra_capacity': {'a': {'stage': 1}},"
                "'extra_suffices': true, 'min_switches': 2}");
    json_t *plan = plan_with("'segments': [{'id': 4, 'scope': 'global'}],"
                             "'traffic': [{'from': 'a', 'to': 'a'}, {'from': 'c', 'to': 'c'}]");
    assert_json(plan, "conflict/extra_capacity", "{}");
    assert_json(plan, "conflict/scope", "'per-pair'");
    assert_json(plan, "conflict/scope_of", "[4]");
}

TEST(per_pair_state_lies_on_both_ways_where_costs_part_them) {
    json_t *plan = plan_with(
        "'segments': [{'id': 0, 'needs': {'stage': 1}, 'scope': 'per-pair'}], 'capacity': {},"
        "'topology': {'nodes': [{'id': 'a'}, {'id': 'b'}, {'id': 'x', 'capacity': {'stage': 1}},"
        "{'id': 'y', 'capacity': {'stage': 1}}], 'links': ["
        "{'source': 'a', 'target': 'x', 'reverse_cost': 5}, {'source': 'x', 'target': 'b'},"
        "{'source': 'b', 'target': 'y', 'reverse_cost': 5}, {'source': 'y', 'target': 'a'}]},"
        "'traffic': [{'from': 'a', 'to': 'b'}, {'from': 'b', 'to': 'a'}]");
    assert_json(plan, "status", "'infeasible'");
}

TEST(mistakes_are_refused_with_their_cause) {
    static const char *const cases[][2] = {
        {"'routing': 'ospf'", "\"routing\" is \"ecmp\""},
        {"'routing': {'k_shortes': 2}", "did you mean \"k_shortest\""},
        {"'routing': {'k_shortest': 2, 'hop_limit': 2}", "\"routing\" is \"ecmp\""},
        {"'routing': {'hop_limit': 2}", "no pair of the traffic has a route"},
        {"'topology': 'fat-tree:8', 'traffic': {'from': 'edge0', 'to': '*'},"
         "'routing': {'hop_limit': 30}",
         "too many paths"},
        {"'paths': ['a', 'b']", "a list of paths"},
        {"'paths': [['a', 'c']]", "joins 'a' to 'c'"},
        {"'paths': [['a', 'b', 'a']]", "crosses 'a' twice"},
        {"'paths': [['a', '*']]", "one switch, but this names 3"},
        {"'paths': [], 'traffic': null", "\"paths\" is empty"},
        {"'traffic': [{'from': 'a', 'to': 'c', 'demand': 0}]", "\"demand\" of 0"},
        {"'pin': {'7': 'a'}", "\"7\" is not the id of a segment"},
        {"'bar': ['a']", "an object from segment ids"},
        {"'latency': {'z': 1}", "no switch is called 'z'"},
        {"'latency': {'a': {'0': -1}}", "cannot be negative"},
        {"'max_hops': 0", "whole number from 1"},
        {"'max_header_bytes': 20", "needs a \"program\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(run_job(segments_job(cases[i][0])));
        assert_error_says(cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(routing_chooses_the_paths),
        CASE(demand_weighs_the_mean),
        CASE(segments_keep_to_their_pins_and_bars),
        CASE(latency_moves_a_segment_to_a_quicker_switch),
        CASE(a_small_header_keeps_a_value_on_one_switch),
        CASE(gaps_in_the_layout_never_push_a_bundle_past_the_limit),
        CASE(an_infeasible_job_names_its_conflict),
        CASE(per_pair_state_lies_on_both_ways_where_costs_part_them),
        CASE(mistakes_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
