#include "tests/job/fixtures.h"

static const Job *read_job(const char *text, const char *folder) {
    test_diagnostics = diagnostics_create(test_arena);
    return job_read(test_arena, source_create(test_arena, "job.json", text, strlen(text)), folder,
                    (Strings){0}, test_diagnostics);
}

static const Job *sound_job(const char *text, const char *folder) {
    const Job *job = read_job(text, folder);
    assert_succeeds(job);
    return job;
}

typedef struct {
    const char *changes, *message;
    const char *under_caret; // how the text at the error's place starts
} Refusal;

static void assert_refused(const char *text, const Refusal *refusal) {
    if (read_job(text, NULL))
        fail_msg("accepted: %s", refusal->changes);
    assert_error_says(refusal->message);
    assert_false(test_diagnostics->is_fault);
    Place place = test_diagnostics->error->place;
    if (!place.source || place.offset == WHOLE_FILE ||
        !string_starts_with(place.source->text + place.offset, refusal->under_caret))
        fail_msg("expected the caret at %s:\n%s", refusal->under_caret,
                 diagnostic_render(test_arena, test_diagnostics->error));
}

TEST(settings_have_their_defaults) {
    const Job *job = sound_job(segments_job(""), NULL);
    assert_true(job->time_limit == 10 && job->gap == 1e-4);
    assert_true(job->weights.copies == 1 && job->weights.resources == 1 && job->weights.hops == 1);
    assert_int_equal(job->traffic.min_switches, 1);
    assert_int_equal(job->programs.at->unfinished, UNFINISHED_UNSTATED);
    assert_int_equal(job->cpu_port, NO_CPU_PORT);
}

TEST(settings_replace_their_defaults_one_by_one) {
    const Job *job = sound_job(segments_job("'weights': {'hops': 0.5}, 'min_switches': 2.0,"
                                            "'gap': 0, 'time_limit': 3, 'unfinished': 'drop'"),
                               NULL);
    assert_true(job->time_limit == 3 && job->gap == 0);
    assert_true(job->weights.copies == 1 && job->weights.hops == 0.5);
    assert_int_equal(job->traffic.min_switches, 2);
    assert_int_equal(job->programs.at->unfinished, UNFINISHED_DROP);
}

TEST(segments_are_put_in_order_of_id) {
    const Job *job = sound_job(
        segments_job("'segments': [{'id': 30, 'after': [4], 'scope': 'global'}, {'id': 4}]"), NULL);
    assert_int_equal(job->segments.at[0].id, 4);
    assert_true(job->segments.at[1].after == bit(0));
    assert_int_equal(job->segments.at[1].scope, SCOPE_GLOBAL);
}

TEST(a_nodes_capacity_overrides_resource_by_resource) {
    const Job *job = sound_job(
        segments_job("'capacity': {'stage': 4, 'memory': 9}, 'topology': {'links': [], 'nodes':"
                     "[{'id': 'a', 'capacity': {'stage': 0, 'tcam': 2}}, {'id': 'c'}]}"),
        NULL);
    assert_true(resources_amount(&job->capacity[0], "stage") == 0);
    assert_true(resources_amount(&job->capacity[0], "memory") == 9);
    assert_true(resources_amount(&job->capacity[1], "stage") == 4);
    assert_true(resources_amount(&job->capacity[1], "tcam") == 0);
}

TEST(selectors_take_lists_roles_and_numbers) {
    const Job *job = sound_job(
        segments_job("'traffic': [{'from': ['role:x', 5, '5'], 'to': '*'}], 'topology': {'links':"
                     "[], 'nodes': [{'id': 5}, {'id': 6}, {'id': 7, 'role': 'x'}]}"),
        NULL);
    const Flow *flow = &job->traffic.flows.at[0];
    assert_int_equal(flow->from.count, 2);
    assert_memory_equal(flow->from.at, ((int[]){0, 2}), 2 * sizeof(int));
    assert_int_equal(flow->to.count, 3);
}

TEST(bad_jobs_are_refused_with_place_and_cause) {
    static const Refusal refusals[] = {
        {"'timelimit': 5", "did you mean \"time_limit\"?", "\"timelimit\""},
        {"'weights': {'hop': 5}", "did you mean \"hops\"?", "\"hop\""},
        {"'traffic': [{'form': 'a', 'to': 'c'}]", "did you mean \"from\"?", "\"form\""},
        {"'segments': [{'id': 0, 'need': {}}]", "did you mean \"needs\"?", "\"need\""},
        {"'weights': {'zzzzzz': 5}", "the keys here are copies, resources, hops", "\"zzzzzz\""},
        {"'segments': null", "\"program\" is missing", "{"},
        {"'topology': null", "\"topology\" is missing", "{"},
        {"'traffic': null", "\"traffic\" is missing", "{"},
        {"'program': 'x.p4'", "not both", "\"segments\""},
        {"'entries': 'x.txt'", "needs a \"program\"", "\"entries\""},
        {"'gap': '0.1'", "must be a number, not a string", "\"0.1\""},
        {"'gap': true", "must be a number, not true", "\"gap\""},
        {"'gap': 5", "at most 1", "5"},
        {"'time_limit': 0", "more than 0", "0"},
        {"'min_switches': 1.5", "whole number", "1.5"},
        {"'weights': {'copies': -2}", "cannot be negative", "-2"},
        {"'weights': [1]", "must be an object, not a list", "["},
        {"'capacity': {'stage': -3}", "negative", ""},
        {"'unfinished': 'keep'", "\"drop\" or \"forward\"", "\"keep\""},
        {"'files': {'x': 1}", "the file's text", "1"},
        {"'files': {'x': '', './x': 'y'}", "name the same file", "\"y\""},
        {"'topology': 4", "a file name, a generator or node-link JSON", "4"},
        {"'topology': 'net.json'", "net.json", "\"net.json\""},
        {"'traffic': []", "is empty", "[]"},
        {"'traffic': ['a']", "an item of \"traffic\" must be an object", "\"a\""},
        {"'traffic': [{'from': 'a'}]", "\"to\" is missing", "{"},
        {"'traffic': [{'from': [], 'to': 'c'}]", "names no switch", "[]"},
        {"'traffic': [{'from': ['a', 'zed'], 'to': 'c'}]", "zed", "\"zed\""},
        {"'traffic': [{'from': 'role:edgy', 'to': 'c'}]", "edge", "\"role:edgy\""},
        {"'segments': []", "from 1 to 128 segments", "[]"},
        {"'segments': [{'id': 3}, {'id': 3}]", "two segments have the id 3", "3"},
        {"'segments': [{'id': 0, 'after': [9]}]", "there is no segment 9", "9"},
        {"'segments': [{'id': 0, 'after': [0]}]", "cycle: 0 after 0", "{"},
        {"'segments': [{'id': 0, 'after': [1]}, {'id': 1, 'after': [0]}]", "0 after 1 after 0",
         "{\n   \"id\": 0"},
        {"'segments': [{'id': 0}, {'id': 1, 'needs': {'stages': 1}}]",
         "which no switch has; did you mean \"stage\"?", "{\n   \"id\": 1"},
        {"'segments': [{'id': 0, 'needs': {'stage': 1e308}}]", "at most 1e+15", "{\n   \"id\": 0"},
        {"'segments': [{'id': 0, 'scope': 'shared'}]", "\"per-pair\"", "\"shared\""},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_refused(segments_job(refusals[i].changes), &refusals[i]);
    assert_refused("[1]", &(Refusal){"a list", "a job is a JSON object", "["});
    assert_refused("{\"gap\": 1,}", &(Refusal){"a last comma", "not valid JSON", "}"});
}

TEST(bad_jobs_with_a_program_are_refused_with_place_and_cause) {
    static const Refusal refusals[] = {
        {"'program': 'other.p4'", "not among the job's \"files\"", "\"other.p4\""},
        {"'program': 'x.p4', 'files': {'x.p4': 'const bit<8> one = 1;'}", "has no segments",
         "\"x.p4\""},
        {"'cpu_port': 8", "the port on which 'b' reaches 'a'", "8"},
        {"'cpu_port': 511", "from 0 to 510", "511"},
        {"'topology': {'nodes': [{'id': 'a'}, {'id': 'c'}],"
         "'links': [{'source': 'a', 'target': 'c', 'target_port': 511}]}",
         "'c' reaches 'a' on port 511", "{"},
        {"'forwarding': {'zed': 'x.txt'}", "zed", "\"zed\""},
        {"'forwarding': {'a': 'x.txt'}", "x.txt", "\"x.txt\""},
        {"'forwarding': ['x.txt']", "maps switches to files", "["},
        {"'defines': {'N': [1]}", "a string or a whole number", "["},
        {"'include_dirs': [3]", "must be a string", "3"},
        {"'entries': 'x.txt', 'files': {'x.txt': 'table_add nothing send 1 => 2'}", "x.txt:1", ""},
        {"'capacity': {'memory': 4}", "needs \"stage\", which no switch has", ""},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_refused(program_job(refusals[i].changes), &refusals[i]);
}

TEST(names_start_at_the_jobs_folder_and_supplied_files_hide_the_disks) {
    const char *folder = scratch_folder();
    write_file(folder, "src/main.p4", "#include <steps.p4>\n");
    write_file(folder, "lib/steps.p4", read_file(".", SAMPLE_PROGRAM));
    write_file(folder, "entries.txt", "not a command\n");
    const char *text =
        program_job("'program': 'src/main.p4', 'include_dirs': ['lib'], 'defines': {'DROPS': 1},"
                    "'entries': 'entries.txt', 'files': {'entries.txt': ''}");
    assert_true(sound_job(text, folder)->slicing->dropping != 0);
    assert_null(read_job(text, NULL));
}

TEST(resources_that_differ_only_in_letter_case_are_refused) {
    assert_null(run_job(segments_job("'topology': {'links': [], 'nodes':"
                                     "[{'id': 'a', 'capacity': {'Stage': 0}}, {'id': 'c'}]}")));
    assert_error_says("both \"stage\" and \"Stage\"");
}

TEST(selectors_and_resources_have_limits) {
    Text stars = {.arena = test_arena};
    for (int i = 0; i < 16000; i++)
        text_append(&stars, "'*', ");
    assert_null(run_job(segments_job(string_format(
        test_arena, "'topology': 'fat-tree:32', 'traffic': {'from': [%s'*'], 'to': '*'}",
        stars.bytes))));
    assert_error_says("more than the limit of 20000000 switches");
    Text nodes = {.arena = test_arena};
    for (int i = 0; i < 1024; i++)
        text_printf(&nodes, ", {'id': %d, 'capacity': {'r%d': 1}}", i, i);
    assert_null(run_job(segments_job(string_format(
        test_arena, "'topology': {'links': [], 'nodes': [{'id': 'a'}, {'id': 'c'}%s]}",
        nodes.bytes))));
    assert_error_says("1025 different resources, and the limit is 1024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(settings_have_their_defaults),
        CASE(settings_replace_their_defaults_one_by_one),
        CASE(segments_are_put_in_order_of_id),
        CASE(a_nodes_capacity_overrides_resource_by_resource),
        CASE(selectors_take_lists_roles_and_numbers),
        CASE(bad_jobs_are_refused_with_place_and_cause),
        CASE(bad_jobs_with_a_program_are_refused_with_place_and_cause),
        CASE(names_start_at_the_jobs_folder_and_supplied_files_hide_the_disks),
        CASE(resources_that_differ_only_in_letter_case_are_refused),
        CASE(selectors_and_resources_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
