#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/cli/command.h"

static const char *folder_with_job(const char *job) {
    const char *folder = scratch_folder();
    write_file(folder, "job.json", job);
    return folder;
}

static Ending plan(const char *job, int status) {
    return p4span(folder_with_job(job), status, "plan job.json -o out");
}

TEST(every_command_has_help_with_an_example) {
    static const char *const names[] = {"plan", "slice", "topology", "serve"};
    const char *overview = p4span(".", 0, "--help").out;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_contains(overview, string_format(test_arena, "$ p4span %s ", names[i]));
        assert_contains(p4span(".", 0, string_format(test_arena, "%s --help", names[i])).out,
                        string_format(test_arena, "Example:\n  p4span %s ", names[i]));
    }
    assert_string_equal(p4span(".", 0, "--version").out, "p4span " P4SPAN_VERSION "\n");
}

TEST(bad_usage_exits_2_and_says_why) {
    static const char *const lines[][2] = {
        {"", "Usage:"},
        {"plna", "did you mean 'plan'?"},
        {"plan", "missing argument 'JOB.json'"},
        {"plan job.json", "-o DIR"},
        {"plan job.json -o", "a value must follow '-o'"},
        {"plan a b -o out", "unexpected argument 'b'"},
        {"plan missing.json -o out", "cannot read 'missing.json'"},
        {"slice x.p4 --jsno", "unknown option '--jsno'"},
        {"slice x.p4 -z", "unknown option '-z'"},
        {"plan job.json --quiet=1", "unexpected value in '--quiet=1'"},
        {"topology fat-tree:3", "fat-tree"},
        {"serve --workers many", "whole number"},
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Ending ending = p4span(folder, 2, lines[i][0]);
        assert_contains(ending.err, lines[i][1]);
        assert_string_equal(ending.out, "");
    }
    assert_string_equal(list_folder(folder), "");
}

TEST(plan_writes_the_bundle_and_a_summary) {
    const char *folder = folder_with_job(program_job(""));
    Ending ending = p4span(folder, 0, "plan job.json -o out");
    static const char *const parts[] = {
        "Status: optimal, cost 6 ",
        "gap 0.00%",
        "core            segment 1 on 1 switch: b",
        "switches used   2 of 3",
        "100.0%  1 path",
        "a > a",
        "p4span assigned 2 ports",
        "entries for 3 switches to out",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(ending.out, parts[i]);
    assert_string_equal(ending.err, "");
    assert_non_null(read_file(folder, "out/switches/b.txt"));
    assert_string_equal(p4span(folder, 0, "plan -q -o out job.json").out, "");
}

TEST(bad_input_exits_2_and_writes_nothing) {
    const char *folder = folder_with_job("{\n  \"gapp\": 1\n}");
    assert_contains(p4span(folder, 2, "plan job.json -o out").err, "job.json:2:3: error: ");
    assert_string_equal(list_folder(folder), "job.json");
}

TEST(plan_does_not_replace_the_jobs_own_folder) {
    const char *folder = folder_with_job(segments_job(""));
    assert_contains(p4span(folder, 2, "plan job.json -o .").err, "not a bundle");
    assert_string_equal(list_folder(folder), "job.json");
}

TEST(a_bundle_that_cannot_be_made_again_is_kept) {
    const char *folder = scratch_folder(), *line = "plan job.json -o out";
    write_file(folder, "job.json", program_job("'entries_format': 'p4runtime'"));
    p4span(folder, 0, line);
    assert_string_equal(p4span(folder, 0, line).err, "");
    write_file(folder, "out/switches/b.txt", "mine");
    assert_contains(p4span(folder, 0, line).err,
                    "out~1', since its 'switches/b.txt' has been edited");
    assert_string_equal(read_file(folder, "out~1/switches/b.txt"), "mine");
    write_file(folder, "out/switches/b.json", "mine");
    assert_contains(p4span(folder, 0, line).err, "out~2'");

    write_file(folder, "job.json", program_job("'capacity': {'stage': 0}"));
    assert_contains(p4span(folder, 3, line).err, "out~3', since the new one has no placement");
    assert_contains(read_file(folder, "out~3/plan.json"), "optimal");
    assert_string_equal(list_folder(path_join(test_arena, folder, "out")), "plan.json");
    assert_string_equal(p4span(folder, 3, line).err, "");
    assert_contains(p4span(folder, 2, "plan job.json -o out --export-lp ./job.json").err,
                    "which the job reads");
}

TEST(an_infeasible_job_exits_3_and_shows_what_ties_its_segments) {
    const char *folder = folder_with_job(program_job("'defines': ['STEERS']"));
    const char *summary = p4span(folder, 3, "plan job.json -o out").out;
    assert_contains(summary, "Segment 1 must run on the first switch:\ntwo_steps.p4:");
    assert_json(parse_json(read_file(folder, "out/plan.json")), "status", "'infeasible'");
}

TEST(no_plan_in_time_exits_4_with_a_reason) {
    const char *folder = folder_with_job(
        segments_job(string_format(test_arena, "%s, 'time_limit': 1e-9", SLOW_SEARCH)));
    p4span(folder, 4, "plan job.json -o out");
    json_t *written = parse_json(read_file(folder, "out/plan.json"));
    assert_json(written, "status", "'unknown'");
    assert_non_null(json_at(written, "reason"));
}

static void interrupt_once_a_plan_shows(int signal_number) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *folder = folder_with_job(segments_job(SLOW_SEARCH));
    Process *process = process_start(folder, "plan job.json -o out", ptsname(terminal));
    Text shown = {.arena = test_arena};
    char chunk[256];
    for (ssize_t length; (length = read(terminal, chunk, sizeof chunk)) > 0;) {
        bool had_plan = strstr(text_string(&shown), "Ctrl-C");
        text_append_bytes(&shown, chunk, length);
        if (!had_plan && strstr(text_string(&shown), "Ctrl-C"))
            kill(process->id, signal_number);
    }
    close(terminal);
    assert_int_equal(process_wait(process).status, 0);
    assert_contains(text_string(&shown), "the search was interrupted");
    assert_json(parse_json(read_file(folder, "out/plan.json")), "status", "'feasible'");
}

TEST(a_terminal_shows_progress_and_ctrl_c_keeps_the_best_plan) {
    interrupt_once_a_plan_shows(SIGINT);
}

TEST(sigterm_keeps_the_best_plan) {
    interrupt_once_a_plan_shows(SIGTERM);
}

TEST(users_text_cannot_drive_the_terminal) {
    const char *network = "'topology': {'links': [], 'nodes': [{'id': 'a\\u001b[2J', 'role': "
                          "'x\\u009b2J'}]}, 'capacity': {'stage': 2}, 'traffic': [{'to': '*', ";
    const char *summary =
        plan(segments_job(string_format(test_arena, "%s'from': '*'}]", network)), 0).out;
    const char *error =
        plan(segments_job(string_format(test_arena, "%s'from': 'b\\u001b[2J'}]", network)), 2).err;
    assert_contains(summary, "a?[2J");
    assert_null(strpbrk(summary, "\033\x9b"));
    assert_null(strpbrk(error, "\033\x9b"));
}

TEST(slice_shows_segments_added_dependencies_and_carried_values) {
    const char *folder = path_folder(test_arena, SAMPLE_PROGRAM);
    const char *text = p4span(folder, 0, "slice two_steps.p4 -D STEERS").out;
    assert_contains(text, "Segment 1 (two_steps.p4:");
    assert_contains(text, "0 was added: ");
    assert_contains(text, "to the first switch");
    json_t *slicing = parse_json(p4span(folder, 0, "slice two_steps.p4 --json").out);
    assert_json(slicing, "segments/1/after", "[0]");
    assert_json(slicing, "segments/1/needs", "{'stage': 1}");
    assert_json(slicing, "segments/1/dependencies/0/declared", "false");
    assert_json(slicing, "carried/0/bits", "8");
    assert_json(slicing, "carried/0/readers", "[1]");
}

TEST(slice_accepts_a_program_without_markers_and_refuses_a_broken_one) {
    const char *folder = scratch_folder();
    write_file(folder, "lib/width.p4", "typedef bit<WIDTH> field_t;\n");
    write_file(folder, "plain.p4", "#include <width.p4>\nconst field_t one = 1;\n");
    assert_contains(p4span(folder, 0, "slice plain.p4 -Ilib -DWIDTH=8").out, "no segments");
    assert_contains(p4span(folder, 2, "slice plain.p4").err, "plain.p4:1:");
}

TEST(topology_describes_a_network_and_its_json_reads_back) {
    const char *folder = scratch_folder();
    const char *summary = p4span(folder, 0, "topology fat-tree:4").out;
    assert_contains(summary, "20 switches, 32 links");
    assert_contains(summary, "parts           1");
    assert_contains(summary, "core            4 switches");
    write_file(folder, "net.json", p4span(folder, 0, "topology fat-tree:4 --json").out);
    summary = p4span(folder, 0, "topology net.json").out;
    assert_contains(summary, "20 switches, 32 links");
    assert_contains(summary, "64 given");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_command_has_help_with_an_example),
        CASE(bad_usage_exits_2_and_says_why),
        CASE(plan_writes_the_bundle_and_a_summary),
        CASE(bad_input_exits_2_and_writes_nothing),
        CASE(plan_does_not_replace_the_jobs_own_folder),
        CASE(a_bundle_that_cannot_be_made_again_is_kept),
        CASE(an_infeasible_job_exits_3_and_shows_what_ties_its_segments),
        CASE(no_plan_in_time_exits_4_with_a_reason),
        CASE(a_terminal_shows_progress_and_ctrl_c_keeps_the_best_plan),
        CASE(sigterm_keeps_the_best_plan),
        CASE(users_text_cannot_drive_the_terminal),
        CASE(slice_shows_segments_added_dependencies_and_carried_values),
        CASE(slice_accepts_a_program_without_markers_and_refuses_a_broken_one),
        CASE(topology_describes_a_network_and_its_json_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
