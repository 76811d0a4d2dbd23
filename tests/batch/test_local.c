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
    write_batch(folder,
                "{'jobs': ['a.json'], 'matrix': {'unfinished': ['=1+1', '\\t-2;+\\'3', -4]}}");
    p4span(folder, 1, RUN);
    const char *csv = read_file(folder, "out/summary.csv");
    assert_contains(csv, "name,\"unfinished\",status,");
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
        {"{'common': {'gapp': 1}}", "batch.json:1:13: error: unknown key \"gapp\""},
        {"{'matrix': {'topology': ['odl+http://me:pw@host']}}", "cannot hold a login"},
        {"{'matrix': {'gap': [1,2,3,4,5,6,7,8], 'pin': [1,2,3,4,5,6,7,8], 'bar': [1,2,3,4,5,6,7,8],"
         "'base': [1,2,3,4,5,6,7,8], 'paths': [1,2,3,4,5,6,7,8],\n'model': [1,2,3,4]}}",
         "batch.json:2:10: error: a batch can have at most 100000 jobs"},
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_batch(folder, cases[i][0]);
        assert_contains(p4span(folder, 2, RUN).err, cases[i][1]);
    }
    assert_string_equal(list_folder(folder), "batch.json");
}

static const Parcel *pack(const char *folder, const char *job) {
    test_diagnostics = diagnostics_create(test_arena);
    return parcel_pack(test_arena, source_create(test_arena, "job.json", job, strlen(job)), folder,
                       test_diagnostics);
}

TEST(a_parcel_has_only_what_the_job_reads) {
    const char *folder = scratch_folder();
    write_file(folder, "p.p4",
               "#define NOTE \"private\"\n#ifdef LAB\n#include \"lab.p4\"\n#else\n"
               "#include \"private\"\n#endif\n");
    write_file(folder, "lab.p4", "");
    write_file(folder, "private", "");
    const Parcel *parcel = pack(folder, program_job("'program': 'p.p4', 'defines': ['LAB']"));
    assert_int_equal(parcel->files.count, 2);
    assert_string_equal(parcel->files.at[1].name, "lab.p4");
    assert_null(pack(folder, "{\"key\": \"not a job\"}"));
    assert_null(pack(folder, segments_job("'topology': 'odl+http://me:pw@host'")));
    assert_error_says("cannot hold a login");
    assert_true(pack(folder, segments_job("'topology': 'odl+http://host'"))->asks_controller);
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
    static const char *const pieces[] = {"a", "A", "--2", "..", "/", "é", "_", "job", ""};
    Random random = {1};
    Batch batch = {0};
    for (Digest identity = 0; identity < 1000; identity++) {
        Strings titles = {0};
        for (int i = 0; i < 2; i++)
            PUSH(test_arena, &titles,
                 string_format(test_arena, "%s%s", pieces[random_below(&random, COUNT_OF(pieces))],
                               pieces[random_below(&random, COUNT_OF(pieces))]));
        // These identities all end in the same digits.
        PUSH(test_arena, &batch.jobs,
             (BatchJob){name_from_titles(test_arena, &titles), .identity = identity << 32});
    }
    names_settle(test_arena, &batch, parse_json("{\"../out\": \"0\"}"));
    EACH (job, batch.jobs) {
        assert_true(*job->name && !strchr(".-", *job->name) && !strpbrk(job->name, "/é"));
        for (const BatchJob *other = batch.jobs.at; other < job; other++)
            assert_int_not_equal(strcasecmp(other->name, job->name), 0);
    }
}

static const char *names_after(const char *folder, const char *jobs) {
    write_batch(folder, string_format(test_arena, "{'jobs': [%s]}", jobs));
    p4span(folder, 0, RUN);
    return names_of(read_records(folder));
}

TEST(a_name_stays_with_its_job) {
    const char *folder = scratch_folder();
    write_file(folder, "x/a.json", segments_job(""));
    write_file(folder, "y/a.json", segments_job("'gap': 0"));
    write_file(folder, "z/a.json", segments_job("'gap': 1"));
    assert_string_equal(names_after(folder, "'y/a.json'"), "a");
    const char *names = names_after(folder, "'x/a.json', 'y/a.json'");
    const char *newcomer = string_copy(test_arena, names, strcspn(names, " "));
    assert_string_equal(names + strlen(newcomer), " a");
    assert_string_equal(names_after(folder, "'x/a.json'"), newcomer);
    assert_true(string_starts_with(names_after(folder, "'z/a.json'"), "a--"));
    assert_contains(names_after(folder, "'z/a.json', 'x/a.json'"), newcomer);
}

TEST(a_written_job_keeps_its_name_through_an_edit) {
    const char *folder = scratch_folder();
    assert_string_equal(names_after(folder, segments_job("")), "job");
    assert_string_equal(names_after(folder, segments_job("'gap': 0")), "job");
    assert_string_equal(names_after(folder, segments_job("'name': 'my site'")), "my-site");
}

TEST(a_folders_jobs_may_start_with_a_byte_order_mark) {
    const char *folder = scratch_folder();
    write_file(folder, "jobs/a.json",
               string_format(test_arena, "\xEF\xBB\xBF%s", segments_job("")));
    write_file(folder, "jobs/net.json", string_format(test_arena, "\xEF\xBB\xBF%s", PAIR));
    p4span(folder, 0, "batch jobs -o out");
    assert_string_equal(names_of(read_records(folder)), "a");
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
        CASE(a_parcel_has_only_what_the_job_reads),
        CASE(other_peoples_files_are_left_alone),
        CASE(names_are_safe_and_never_repeat),
        CASE(a_name_stays_with_its_job),
        CASE(a_written_job_keeps_its_name_through_an_edit),
        CASE(a_folders_jobs_may_start_with_a_byte_order_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
