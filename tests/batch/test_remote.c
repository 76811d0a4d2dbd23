// `p4span submit` and `p4span batch --server`, against a real server.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/http.h"
#include "tests/batch/results.h"

typedef struct {
    const char *folder, *address;
    Process *process;
} Service;

static Service start_service(const char *folder, const char *options) {
    Process *process =
        process_start(folder, string_format(test_arena, "serve --data jobs %s", options), NULL);
    const char *url;
    while (!(url = strstr(process_output(process), "http://")) || !strchr(url, '\n'))
        usleep(10000);
    url += strlen("http://");
    return (Service){folder, string_copy(test_arena, url, strspn(url, "0123456789.:")), process};
}

static Service new_service(void) {
    return start_service(scratch_folder(), "--listen 127.0.0.1:0");
}

static const char *on(Service service, const char *line) {
    return string_format(test_arena, "%s --server http://%s/", line, service.address);
}

static json_t *jobs_of(Service service) {
    HttpRequest request = {.url = string_format(test_arena, "http://%s/v1/jobs", service.address)};
    return json_object_get(parse_json(http_send(test_arena, &request).body), "jobs");
}

static void wait_for_jobs(Service service, size_t count) {
    while (json_array_size(jobs_of(service)) < count)
        usleep(10000);
}

static void write_program_job(const char *folder, const char *included) {
    const char *program = read_file("../job/data", "two_steps.p4");
    write_file(folder, "src/p.p4",
               string_format(test_arena, "/* first */ #include \"a.p4\"\n%s", program));
    write_file(folder, "src/a.p4", "#define NEXT <b.p4>\n  # include NEXT\n");
    write_file(folder, "lib/b.p4", included);
    write_file(folder, "src/job.json",
               program_job("'program': 'p.p4', 'files': null, 'include_dirs': ['../lib']"));
}

TEST(submit_gives_the_bundle_that_plan_does) {
    Service service = new_service();
    const char *folder = service.folder;
    write_program_job(folder, "const bit<8> SHARED = 1;\r\n");
    assert_contains(p4span(folder, 0, on(service, "submit src/job.json -o far")).out, "optimal");
    p4span(folder, 0, "plan src/job.json -o near");
    const char *near = path_join(test_arena, folder, "near"),
               *far = path_join(test_arena, folder, "far");
    assert_string_equal(list_folder(far), list_folder(near));
    const char *program =
        json_string_value(json_at(parse_json(read_file(far, "plan.json")), "switches/a/program"));
    assert_string_equal(read_file(far, program), read_file(near, program));
    assert_string_equal(read_file(far, "plan.json"), read_file(near, "plan.json"));
}

TEST(submit_reports_as_plan_does) {
    Service service = new_service();
    const char *folder = service.folder;
    write_program_job(folder, "\nconst /* é */ bit<8> = 1;\n");
    write_file(folder, "key.json", segments_job("'gapp': 1"));
    write_file(folder, "tight.json", segments_job("'capacity': {'stage': 0}"));
    assert_string_equal(p4span(folder, 2, on(service, "submit src/job.json")).err,
                        p4span(folder, 2, "plan src/job.json -o out").err);
    assert_string_equal(p4span(folder, 2, on(service, "submit key.json")).err,
                        p4span(folder, 2, "plan key.json -o out").err);
    assert_json(parse_json(p4span(folder, 3, on(service, "submit tight.json --json")).out),
                "status", "'infeasible'");
    const char *id = p4span(folder, 0, on(service, "submit tight.json --no-wait")).out;
    assert_contains(id, json_string_value(json_at(jobs_of(service), "0/id")));
}

TEST(an_interruption_cancels_the_job) {
    static const char *const lines[] = {"submit slow.json", "batch slow.json -o out"};
    Service service = new_service();
    write_file(service.folder, "slow.json", segments_job(SLOW_SEARCH));
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Process *client = process_start(service.folder, on(service, lines[i]), NULL);
        wait_for_jobs(service, i + 1);
        kill(client->id, SIGINT);
        assert_int_equal(process_wait(client).status, 1);
        assert_json(jobs_of(service), "0/state", "'cancelled'");
    }
}

TEST(a_batch_outlasts_a_full_queue_and_a_restart) {
    const char *folder = scratch_folder();
    Service idle = start_service(folder, "--listen 127.0.0.1:0 --workers 0 --max-queue 2");
    write_file(folder, "a.json", program_job(""));
    write_batch(folder, "{'jobs': ['a.json'], 'matrix': {'time_limit': [50, 60, 70, -1]}}");
    Process *batch = process_start(folder, on(idle, "batch batch.json -o out"), NULL);
    wait_for_jobs(idle, 2);
    kill(idle.process->id, SIGKILL);
    process_wait(idle.process);
    Service busy = start_service(folder, string_format(test_arena, "--listen %s", idle.address));
    assert_contains(process_wait(batch).out, "3 planned, 1 failed");
    assert_int_equal(json_array_size(jobs_of(busy)), 3);
    assert_json(read_records(folder), "a_time_limit-1/error",
                "{'detail': '\\u0022time_limit\\u0022 cannot be negative'}");
    assert_non_null(read_file(folder, "out/bundles/a_time_limit70/plan.json"));
}

TEST(a_token_comes_from_the_environment) {
    setenv("P4SPAN_TOKEN", "a-token-that-is-long-enough", true);
    Service service = new_service();
    const char *line = on(service, "submit job.json");
    write_file(service.folder, "job.json", segments_job(""));
    p4span(service.folder, 0, line);
    unsetenv("P4SPAN_TOKEN");
    assert_contains(p4span(service.folder, 2, line).err, "needs a token");
    kill(service.process->id, SIGKILL);
    process_wait(service.process);
    assert_contains(p4span(service.folder, 1, line).err, "cannot reach");
}

TEST(nothing_private_goes_astray) {
    Service service = new_service();
    write_file(service.folder, "job.json", segments_job(""));
    assert_contains(p4span(service.folder, 2, "submit job.json --server plans.invalid").err,
                    "https://");
    Service proxy = new_service();
    setenv("http_proxy", proxy.address, true);
    const char *line =
        string_format(test_arena, "submit job.json --server http://me:pw@%s", service.address);
    Ending ending = p4span(service.folder, 0, line);
    unsetenv("http_proxy");
    assert_contains(ending.out, "http://*****@127.0.0.1");
    assert_int_equal(json_array_size(jobs_of(service)), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(submit_gives_the_bundle_that_plan_does),
        CASE(submit_reports_as_plan_does),
        CASE(an_interruption_cancels_the_job),
        CASE(a_batch_outlasts_a_full_queue_and_a_restart),
        CASE(a_token_comes_from_the_environment),
        CASE(nothing_private_goes_astray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
