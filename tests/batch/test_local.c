#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/names.h"
#include "tests/batch/results.h"

#define RUN "batch batch.json -o out"

static const char PAIR[] = "{\"nodes\": [{\"id\": \"a\"}, {\"id\": \"c\"}], "
                           "\"links\": [{\"source\": \"a\", \"target\": \"c\"}]}";

TEST(a_matrix_gives_every_job_every_combination) {
    const char *folder = scratch_folder();
    write_file(folder, "one/job.json", segments_job("'weights': {'hops': 0}"));
    write_file(folder, "nets/x.json", PAIR);
    write_file(folder, "nets/y.json", PAIR);
    write_batch(folder, "{'jobs': ['one/job.json'], 'common': {'weights': {'hops': 50}}, 'matrix':"
                        "{'topology': ['nets/*.json'], 'capacity': [{'stage': 0}, {'stage': 9}]}}");
    assert_contains(p4span(folder, 0, RUN).out, "2 planned, 2 infeasible");
    json_t *records = read_records(folder);
    assert_string_equal(names_of(records), "one_x_stage0 one_x_stage9 one_y_stage0 one_y_stage9");
    assert_json(records, "one_y_stage0/matrix",
                "{'topology': 'nets/y.json', 'capacity': {'stage': 0}}");
    assert_json(records, "one_y_stage0/status", "'infeasible'");

    write_file(folder, "alone.json",
               segments_job("'weights': {'hops': 0}, 'topology': 'nets/y.json',"
                            "'capacity': {'stage': 9}"));
    p4span(folder, 0, "plan alone.json -o alone");
    assert_string_equal(read_file(folder, "out/bundles/one_y_stage9/plan.json"),
                        read_file(folder, "alone/plan.json"));
}

TEST(a_failure_stops_no_other_job) {
    const char *folder = scratch_folder();
    write_file(folder, "jobs/a.json", "{\n\"topology\": ");
    write_file(folder, "jobs/b/job.json", program_job(""));
    write_file(folder, "jobs/network.json", PAIR);
    assert_contains(p4span(folder, 1, "batch jobs -o out -q").err, "a: failed, jobs/a.json:2:");
    assert_string_equal(names_of(read_records(folder)), "a b");
    assert_contains(list_folder(path_join(test_arena, folder, "out/bundles/b")), "programs/");
}

TEST(only_what_has_changed_runs_again) {
    const char *folder = scratch_folder();
    const char *program = read_file("../job/data", "two_steps.p4");
    write_file(folder, "p.p4", string_format(test_arena, "#include <m.p4>\n%s", program));
    write_file(folder, "lib/m.p4", "#define UNUSED 1\n");
    write_file(folder, "a.json",
               program_job("'program': 'p.p4', 'files': null, 'include_dirs': ['lib']"));
    write_file(folder, "b.json", segments_job(""));
    write_batch(folder, "{'jobs': ['a.json', 'b.json']}");
    p4span(folder, 0, RUN);
    assert_string_equal(p4span(folder, 0, RUN).err, "");

    write_file(folder, "lib/m.p4", "#define UNUSED 2\n");
    assert_contains(p4span(folder, 0, RUN).err, "[2/2] a:");
    assert_int_equal(unlink(path_join(test_arena, folder, "out/bundles/b/plan.json")), 0);
    assert_contains(p4span(folder, 0, RUN).err, "[2/2] b:");
    const char *journal = read_file(folder, "out/summary.jsonl");
    write_file(folder, "out/summary.jsonl", string_copy(test_arena, journal, strlen(journal) - 9));
    assert_contains(p4span(folder, 0, RUN).err, "[2/2] b:");
    assert_contains(p4span(folder, 0, RUN " --fresh").err, "[1/2]");
    assert_string_equal(names_of(read_records(folder)), "a b");
}

static Process *start_quick_then_slow(const char *folder) {
    write_file(folder, "a.json", segments_job(""));
    write_file(folder, "b.json", segments_job(SLOW_SEARCH));
    write_file(folder, "c.json", segments_job(""));
    write_batch(folder, "{'jobs': ['a.json', 'b.json', 'c.json']}");
    Process *batch = process_start(folder, RUN " -j 1", NULL);
    wait_for_records(folder, 1);
    return batch;
}

TEST(an_interrupted_batch_resumes) {
    const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const char *folder = scratch_folder();
        Process *batch = start_quick_then_slow(folder);
        assert_contains(p4span(folder, 2, RUN).err, "another batch is running");
        kill(batch->id, signals[i]);
        assert_int_equal(process_wait(batch).status, signals[i] == SIGINT ? 1 : -1);
        assert_string_equal(names_of(read_records(folder)), "a");
        write_file(folder, "b.json", segments_job(""));
        assert_contains(p4span(folder, 0, RUN).out, "1 from an earlier run");
        assert_string_equal(names_of(read_records(folder)), "a b c");
    }
}

// The file in /proc is empty until there is one.
static pid_t child_of(pid_t parent) {
    const char *path = string_format(test_arena, "/proc/%d/task/%d/children", parent, parent);
    if (access(path, R_OK) != 0)
        skip();
    const Source *children =
        files_read(test_arena, &(Files){.folder = "."}, path, (Place){0}, test_diagnostics);
    return (pid_t)strtol(children->text, NULL, 10);
}

TEST(a_job_that_crashes_fails_alone) {
    const char *folder = scratch_folder();
    Process *batch = start_quick_then_slow(folder);
    pid_t job;
    while (!(job = child_of(batch->id)))
        usleep(10000);
    kill(job, SIGKILL);
    assert_contains(process_wait(batch).out, "2 planned, 1 failed");
    assert_json(read_records(folder), "b/error/detail",
                "'the job\\u0027s process was ended by SIGKILL'");
}

TEST(no_cell_is_a_formula) {
    const char *folder = scratch_folder();
    write_file(folder, "a.json", segments_job(""));
    write_batch(folder, "{'jobs': ['a.json'], 'matrix': {'@key': ['=1+1', '\\t-2;+\\'3', -4]}}");
    p4span(folder, 1, RUN);
    const char *csv = read_file(folder, "out/summary.csv");
    assert_contains(csv, "name,\"'@key\",status,");
    assert_contains(csv, ",\"'=1+1\",\"failed\",");
    assert_contains(csv, ",\" '-2;'+\"\"3\",\"failed\",");
    assert_contains(csv, ",-4,\"failed\",");
}

TEST(mistakes_are_refused_before_any_job_runs) {
    static const char *const cases[][2] = {
        {"{'matrix': {'topology': ['*.gml']}}", "batch.json:1:26: error: no file matches '*.gml'"},
        {"{'jobs': ['a.json'], 'matrx': {}}", "did you mean \"matrix\"?"},
        {"{'matrix': {'gap': 0.5}}", "\"gap\" must be a list"},
        {"{'jobs': [7]}", "must be a job or the name of a job file"},
        {"['a.json']", "put this list under \"jobs\""},
        {"{'matrix': {'a': [1,2,3,4,5,6,7,8], 'b': [1,2,3,4,5,6,7,8], 'c': [1,2,3,4,5,6,7,8],"
         "'d': [1,2,3,4,5,6,7,8], 'e': [1,2,3,4,5,6,7,8], 'f': [1,2,3,4]}}",
         "at most 100000 jobs"},
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_batch(folder, cases[i][0]);
        assert_contains(p4span(folder, 2, RUN).err, cases[i][1]);
    }
    assert_string_equal(list_folder(folder), "batch.json");
}

TEST(other_peoples_files_are_left_alone) {
    const char *folder = scratch_folder();
    write_file(folder, "batch.json", segments_job(""));
    write_file(folder, "out/summary.csv", "mine");
    assert_contains(p4span(folder, 2, RUN).err, "is not a batch's");
    write_file(folder, "out/summary.jsonl", "my notes\n");
    assert_contains(p4span(folder, 2, RUN).err, "another program's");
    assert_string_equal(read_file(folder, "out/summary.csv"), "mine");
}

TEST(names_are_safe_and_never_repeat) {
    static const char *const pieces[] = {"a", "A", "-2", "..", "/", "é", "_", "job", ""};
    Random random = {1};
    Names names = {.arena = test_arena};
    Strings taken = {0};
    for (int round = 0; round < 1000; round++) {
        Text title = {.arena = test_arena};
        for (int i = 0; i < 3; i++)
            text_append(&title, pieces[random_below(&random, COUNT_OF(pieces))]);
        const char *name = names_take(&names, text_string(&title), NULL);
        assert_true(*name && *name != '.' && *name != '-' && !strpbrk(name, "/é"));
        EACH (other, taken)
            assert_int_not_equal(strcasecmp(*other, name), 0);
        PUSH(test_arena, &taken, name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_matrix_gives_every_job_every_combination),
        CASE(a_failure_stops_no_other_job),
        CASE(only_what_has_changed_runs_again),
        CASE(an_interrupted_batch_resumes),
        CASE(a_job_that_crashes_fails_alone),
        CASE(no_cell_is_a_formula),
        CASE(mistakes_are_refused_before_any_job_runs),
        CASE(other_peoples_files_are_left_alone),
        CASE(names_are_safe_and_never_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
