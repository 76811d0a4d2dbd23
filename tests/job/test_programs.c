// "programs", "previous", "survive" and "coverage", from the job file to plan.json.
#include <stdlib.h>

#include "job/bundle.h"
#include "job/covered.h"
#include "tests/job/fixtures.h"

#define ONE_SEGMENT "'segments': [{'id': 0, 'needs': {'stage': 1}}]"
#define NODES "'nodes': [{'id': 'a'}, {'id': 'b'}, {'id': 'c'}, {'id': 'd'}]"
#define LINK(from, to) "{'source': '" #from "', 'target': '" #to "'}"
#define DETOUR LINK(a, d) ", {'source': 'd', 'target': 'c', 'cost': 2}"
// From a to c by b, and if that fails by d.
#define RING "'topology': {" NODES ", 'links': [" LINK(a, b) "," LINK(b, c) "," DETOUR "]}"
#define BROKEN_RING "'topology': {" NODES ", 'links': [" LINK(b, c) "," DETOUR "]}"

static const char *listing(const char *programs, const char *changes) {
    return segments_job(
        string_format(test_arena, "'segments': null, 'programs': [%s]%s", programs, changes));
}

static const Outcome *run_json(const json_t *job) {
    char *text = json_dumps(job, 0);
    arena_defer(test_arena, free, text);
    return run_job(text);
}

static const Outcome *replan(const char *job, const Outcome *earlier) {
    json_t *root = parse_json(job);
    json_t *files = json_pack("{ss}", "plan.json", bundle_file(earlier, PLAN_FILE));
    json_object_update(files, json_object_get(root, "files"));
    json_object_set_new(root, "files", files);
    json_object_set_new(root, "previous", json_string("plan.json"));
    return run_json(root);
}

static json_t *plan_of(const Outcome *outcome) {
    return parse_json(bundle_file(outcome, PLAN_FILE));
}

static void assert_refused(const char *job, const char *words) {
    assert_null(run_job(job));
    if (!strstr(test_diagnostics->error->message, words))
        fail_msg("expected \"%s\" in: %s", words, test_diagnostics->error->message);
    assert_non_null(test_diagnostics->error->place.source);
}

TEST(programs_have_their_own_traffic_and_ids) {
    json_t *plan =
        plan_of(run_job(listing("{'name': 'up', 'id': 3, " ONE_SEGMENT "},"
                                "{'name': 'down', " ONE_SEGMENT
                                ", 'traffic': [{'from': 'c', 'to': 'a'}], 'pin': {'0': 'b'}}",
                                "")));
    assert_json(plan, "switches/a/segments", "[2000]");
    assert_json(plan, "switches/b/segments", "[1000]");
    assert_json(plan, "programs/1/ingress", "['c']");
    assert_json(plan, "metrics/mean_hops", "1.5");
}

TEST(a_share_keeps_a_program_to_its_part_of_each_switch) {
    json_t *plan = plan_of(run_job(listing(
        "{'name': 'x', 'share': {'stage': 0.5}, 'segments': [{'id': 0, 'needs': {'stage': 1}},"
        "{'id': 1, 'after': [0], 'needs': {'stage': 1}}]}",
        ", 'capacity': {'stage': 2}")));
    assert_json(plan, "switches/b/segments", "[1]");
    plan = plan_of(run_job(listing("{'name': 'x', 'share': {'stage': 0.5}, " ONE_SEGMENT "}", "")));
    assert_non_null(strstr(json_string_value(json_at(plan, "reason")), "Without any \"share\""));
}

TEST(a_program_is_added_without_moving_the_others) {
    const Outcome *first = run_job(segments_job(ONE_SEGMENT));
    // Afresh, the later program would take a, since more of its traffic starts there.
    const char *both = listing("{'name': 'old', " ONE_SEGMENT "}, {'name': 'new', " ONE_SEGMENT
                               ", 'traffic': [{'from': 'a', 'to': 'c', 'demand': 9}]}",
                               "");
    assert_json(plan_of(run_job(both)), "switches/a/segments", "[1000]");
    json_t *plan = plan_of(replan(both, first));
    assert_json(plan, "switches/a/segments", "[0]");
    assert_json(plan, "replan",
                "{'reprogrammed': ['a', 'b'], 'lower_bound': 2, 'kept_programs': [1]}");
}

TEST(a_replan_leaves_alone_what_it_can) {
    const Outcome *first = run_job(segments_job(RING));
    json_t *plan = plan_of(replan(segments_job(BROKEN_RING), first));
    assert_json(plan, "replan/reprogrammed", "['d']");
    assert_json(plan, "switches/b/segments", "[1]");
    assert_json(plan, "status", "'optimal'");
}

TEST(a_replan_counts_the_switches_that_a_new_layout_reloads) {
    const Outcome *first = run_job(program_job(RING ", 'capacity': {'stage': 2}"));
    // Segment 0 could stay on a, but the header has no place for what it makes.
    const char *smaller = RING ", 'capacity': {'stage': 2}, "
                               "'switches': {'a': {'capacity': {'stage': 1}}}";
    const Outcome *second = replan(program_job(smaller), first);
    assert_json(plan_of(second), "switches/a/segments", "[]");
    assert_json(plan_of(second), "replan/reprogrammed", "['a', 'b']");
    assert_int_equal(second->generated->version, first->generated->version);
    json_t *plan = plan_of(replan(program_job(RING), first));
    assert_json(plan, "replan/reprogrammed", "['a', 'b', 'c', 'd']");
    assert_json(plan, "status", "'optimal'");
}

TEST(ports_outlast_their_links_and_their_peers) {
    const Outcome *first = run_job(program_job(RING));
    const char *without_b =
        "'topology': {'nodes': [{'id': 'a'}, {'id': 'c'}, {'id': 'd'}], 'links': [" DETOUR "]}";
    const char *changes[] = {BROKEN_RING, without_b};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const Outcome *second = replan(program_job(changes[i]), first);
        assert_string_equal(bundle_file(second, "switches/a.txt"),
                            bundle_file(first, "switches/a.txt"));
        json_t *plan = plan_of(replan(program_job(changes[i]), second));
        assert_json(plan, "switches/a/ports",
                    "[{'port': 1, 'peer': 'b', 'peer_port': 1},"
                    "{'port': 2, 'peer': 'd', 'peer_port': 1, 'assigned': true}]");
        assert_json(plan, "replan/reprogrammed", "[]");
    }
}

TEST(a_port_that_is_cabled_anew_leaves_its_old_peer_a_fabric_port) {
    const Outcome *first = run_job(program_job(RING));
    json_t *plan = plan_of(replan(
        program_job("'topology': {" NODES ", 'links': [" LINK(
            b, c) "," DETOUR ", {'source': 'a', 'source_port': 1, 'target': 'c', 'cost': 9}]}"),
        first));
    assert_json(plan, "switches/a/ports/0/peer", "'c'");
    assert_json(plan, "switches/b/ports/0", "{'port': 1, 'peer': 'a (former)', 'peer_port': 1}");
}

TEST(a_plan_that_survives_covers_the_way_around) {
    json_t *plan = plan_of(run_job(segments_job(RING ", 'survive': 'link'")));
    assert_json(plan, "switches/c/segments", "[1]");
    assert_json(plan, "metrics/paths", "1");
    plan = plan_of(run_job(segments_job(RING ", 'survive': 'switch', 'bar': {'1': ['c', 'd']}")));
    assert_json(plan, "conflict/paths", "[['a', 'd', 'c']]");
}

TEST(best_effort_gives_up_the_least_demand) {
    const Outcome *outcome =
        run_job(segments_job("'coverage': 'max', 'traffic': [{'from': 'a', 'to': 'b'}, {'from': "
                             "'b', 'to': 'a', 'demand': 3}]"));
    json_t *plan = plan_of(outcome);
    assert_json(plan, "uncovered", "[{'from': 'a', 'to': 'b', 'program': 1}]");
    assert_json(plan, "coverage", "{'share': 0.75, 'upper_bound': 0.75}");
    const Job *covered = job_covered_by(test_arena, outcome->job, plan);
    EACH (flow, covered->traffic.flows)
        assert_false(ints_contain(&flow->from, 0) && ints_contain(&flow->to, 1));
    plan =
        plan_of(run_job(segments_job("'coverage': 'max', 'traffic': [{'from': 'a', 'to': 'a'}]")));
    assert_json(plan, "status", "'infeasible'");
}

TEST(programs_merge_into_one_for_each_switch) {
    const Outcome *outcome =
        run_job(program_job("'program': null, 'capacity': {'stage': 2}, 'programs': [{'name': "
                            "'one', 'program': 'two_steps.p4'},"
                            "{'name': 'two', 'id': 5, 'program': 'two_steps.p4', 'traffic': "
                            "[{'from': 'c', 'to': 'a'}]}]"));
    json_t *plan = plan_of(outcome);
    assert_json(plan, "switches/a/segments", "[0, 1]");
    assert_json(plan, "switches/c/segments", "[4000, 4001]");
}

TEST(programs_with_estimated_needs_are_told_apart_in_the_code) {
    json_t *job = parse_json(program_job(
        "'program': null, 'capacity': {'stage': 9}, 'verify': true, 'programs': ["
        "{'name': 'one', 'program': 'two_steps.p4'},"
        "{'name': 'two', 'program': 'bare.p4', 'traffic': [{'from': 'c', 'to': 'a'}]}]"));
    char *bare = (char *)string_format(test_arena, "%s", read_file(".", SAMPLE_PROGRAM));
    for (char *marker; (marker = strstr(bare, "@!stage, 1!@"));)
        memset(marker, ' ', strlen("@!stage, 1!@"));
    json_object_set_new(json_object_get(job, "files"), "bare.p4", json_string(bare));
    assert_json(plan_of(run_json(job)), "verification/passed", "true");
}

TEST(mistakes_are_refused_with_their_place) {
    static const char *const cases[][3] = {
        {"", "", "from 1 to 8 programs"},
        {"{" ONE_SEGMENT "}", "", "\"name\" is missing"},
        {"{'name': 'x', " ONE_SEGMENT "}, {'name': 'x', " ONE_SEGMENT "}", "",
         "two programs are called"},
        {"{'name': 'x', 'id': 2, " ONE_SEGMENT "}, {'name': 'y', " ONE_SEGMENT "}", "",
         "both have the id 2"},
        {"{'name': 'x', " ONE_SEGMENT "}, {'name': 'y', 'program': 'y.p4'}", "", "all programs"},
        {"{'name': 'x', 'segments': [{'id': 1000}]}", "", "ids below 1000"},
        {"{'name': 'x', 'share': {'stage': 50}, " ONE_SEGMENT "}", "", "from 0 to 1"},
        {"{'name': 'x', 'share': {'stages': 1}, " ONE_SEGMENT "}", "", "no switch has"},
        {"{'name': 'x', " ONE_SEGMENT "}", ", 'entries': 'e.txt'", "belongs to one of them"},
        {"{'name': 'x', " ONE_SEGMENT "}", ", 'traffic': null", "\"traffic\" is missing"},
        {"{'name': 'x', 'min_switches': 4, " ONE_SEGMENT "}", "", "traffic of 'x'"},
        {"{'name': 'x', " ONE_SEGMENT "}", ", 'survive': true", "\"link\" or \"switch\""},
        {"{'name': 'x', " ONE_SEGMENT "}", ", 'coverage': 'most'", "\"all\" or \"max\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(listing(cases[i][0], cases[i][1]), cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(programs_have_their_own_traffic_and_ids),
        CASE(a_share_keeps_a_program_to_its_part_of_each_switch),
        CASE(a_program_is_added_without_moving_the_others),
        CASE(a_replan_leaves_alone_what_it_can),
        CASE(a_replan_counts_the_switches_that_a_new_layout_reloads),
        CASE(ports_outlast_their_links_and_their_peers),
        CASE(a_port_that_is_cabled_anew_leaves_its_old_peer_a_fabric_port),
        CASE(a_plan_that_survives_covers_the_way_around),
        CASE(best_effort_gives_up_the_least_demand),
        CASE(programs_merge_into_one_for_each_switch),
        CASE(programs_with_estimated_needs_are_told_apart_in_the_code),
        CASE(mistakes_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
