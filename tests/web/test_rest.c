#include <archive.h>
#include <archive_entry.h>
#include <arpa/inet.h>
#include <signal.h>
#include <unistd.h>

#include "tests/web/client.h"

static Answer get(Service service, int status, const char *path, const char *rest) {
    return ask(service, status, (Call){.path = string_format(test_arena, "%s%s", path, rest)});
}

static Answer post_and_wait(Service service, int status, const char *job) {
    return ask(service, status, (Call){.path = "/v1/jobs?wait=300", .body = job});
}

static void assert_ends_as(Service service, const char *path, const char *state) {
    assert_json(get(service, 200, path, "?wait=300").json, "state", state);
}

static void unpack(const Text *packed, const char *folder) {
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    assert_int_equal(archive_read_open_memory(archive, packed->bytes, packed->length), ARCHIVE_OK);
    for (struct archive_entry *entry; archive_read_next_header(archive, &entry) == ARCHIVE_OK;) {
        size_t size = archive_entry_size(entry);
        char *text = arena_allocate(test_arena, size + 1, 1);
        assert_int_equal(archive_read_data(archive, text, size), size);
        assert_int_equal(archive_entry_mtime(entry), 0);
        write_file(folder, archive_entry_pathname(entry), text);
    }
    archive_read_free(archive);
}

static void assert_same_files(const char *folder, const char *other) {
    char *names = (char *)list_folder(folder);
    assert_string_equal(names, list_folder(other));
    for (const char *name; (name = strsep(&names, " "));)
        if (strchr(name, '.'))
            assert_string_equal(read_file(folder, name), read_file(other, name));
}

TEST(the_bundle_is_the_one_that_the_command_line_writes) {
    const char *folder = scratch_folder(), *unpacked = scratch_folder();
    const char *job = program_job("'entries': 'e.txt', 'files': {'e.txt': "
                                  "'table_add sort set_kind 0x0800 => 1'}");
    write_file(folder, "job.json", job);
    p4span(folder, 0, "plan job.json -o out");
    Service service = service_start(folder, "");
    json_t *ended = post_and_wait(service, 200, job).json;
    assert_json(ended, "state", "'done'");
    assert_json(ended, "status", "'optimal'");
    assert_string_equal(get(service, 200, json_string_value(json_at(ended, "plan")), "").body.bytes,
                        read_file(folder, "out/plan.json"));
    Text packed = get(service, 200, json_string_value(json_at(ended, "bundle")), "").body;
    unpack(&packed, unpacked);
    assert_same_files(unpacked, path_join(test_arena, folder, "out"));

    Text again = get(service, 200, submit(service, job), "/bundle.tar.gz?wait=300").body;
    assert_int_equal(again.length, packed.length);
    assert_memory_equal(again.bytes, packed.bytes, packed.length);
    assert_memory_equal(packed.bytes + 4, "\0\0\0\0", 4); // gzip's time stamp
    service_stop(service);
}

TEST(an_infeasible_job_is_done) {
    Service service = service_start(scratch_folder(), "");
    const char *path = submit(service, segments_job("'traffic': [{'from': 'a', 'to': 'a'}]"));
    assert_ends_as(service, path, "'done'");
    assert_json(get(service, 200, path, "/plan").json, "status", "'infeasible'");
    service_stop(service);
}

TEST(errors_have_their_file_line_and_column) {
    Service service = service_start(scratch_folder(), "");
    assert_json(post_and_wait(service, 400, "{\n\"gap\" 1}").json, "line", "2");
    json_t *problem = post_and_wait(service, 422, "{\n  \"gapp\": 1}").json;
    assert_json(problem, "file", "'job.json'");
    assert_json(problem, "column", "3");
    const char *path = submit(
        service, program_job("'program': 'x.p4', 'files': {'x.p4': '\\n\\nconst bit<8> = 1;'}"));
    json_t *ended = get(service, 200, path, "?wait=300").json;
    assert_json(ended, "state", "'failed'");
    assert_json(ended, "error/file", "'x.p4'");
    assert_json(get(service, 422, path, "/plan").json, "line", "3");
    assert_json(post_and_wait(service, 200, segments_job("'time_limit': 1e6")).json, "error/status",
                "422");
    service_stop(service);
}

TEST(a_job_reads_no_file_of_the_servers) {
    const char *folder = scratch_folder();
    const char *program = write_file(folder, "own.p4", read_file(".", SAMPLE_PROGRAM));
    const char *changes[] = {
        "'program': 'own.p4'",
        string_format(test_arena, "'program': '%s'", program),
        string_format(test_arena,
                      "'program': 'x.p4', 'files': {'x.p4': '#include <own.p4>'},"
                      "'include_dirs': ['%s']",
                      folder),
        string_format(test_arena, "'entries': '%s'", write_file(folder, "own.txt", "")),
    };
    Service service = service_start(folder, "");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        json_t *ended = post_and_wait(service, 200, program_job(changes[i])).json;
        assert_json(ended, "state", "'failed'");
        assert_contains(json_string_value(json_at(ended, "error/detail")), "own.");
    }
    service_stop(service);
}

TEST(jobs_are_listed_in_pages_newest_first) {
    Service service = service_start(scratch_folder(), "--workers 0");
    const char *paths[5];
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        paths[i] = submit(service, segments_job(""));
    size_t left = COUNT_OF(paths), index;
    for (const char *next = "/v1/jobs?limit=2"; next;) {
        json_t *page = get(service, 200, next, "").json, *jobs = json_at(page, "jobs"), *job;
        assert_int_equal(json_array_size(jobs), MIN(left, 2));
        json_array_foreach (jobs, index, job)
            assert_contains(left ? paths[--left] : NULL, json_string_value(json_at(job, "id")));
        next = json_string_value(json_at(page, "next"));
    }
    assert_int_equal(left, 0);
    service_stop(service);
}

static const char *start_slow_job(Service service) {
    const char *path = submit(service, segments_job(SLOW_SEARCH));
    while (string_equal(json_string_value(json_at(get(service, 200, path, "").json, "state")),
                        "queued"))
        usleep(1000);
    return path;
}

TEST(delete_cancels_a_job_frees_its_worker_and_then_removes_it) {
    const char *folder = scratch_folder();
    Service service = service_start(folder, "--workers 1");
    const char *slow = start_slow_job(service), *quick = submit(service, segments_job(""));
    get(service, 409, slow, "/plan");
    Call delete = {.method = "DELETE", .path = slow};
    assert_json(ask(service, 200, delete).json, "state", "'cancelled'");
    assert_ends_as(service, quick, "'done'");
    assert_ends_as(service, slow, "'cancelled'");
    ask(service, 204, delete);
    ask(service, 404, delete);
    ask(service, 204, (Call){.method = "DELETE", .path = quick});
    service_stop(service);
    assert_string_equal(list_folder(folder), "data data/jobs");
}

TEST(jobs_outlive_the_server) {
    const char *folder = scratch_folder();
    Service service = service_start(folder, "--workers 1");
    const char *done = submit(service, segments_job(""));
    const char *cut_off = start_slow_job(service), *waiting = submit(service, segments_job(""));
    assert_contains(p4span(folder, 2, "serve --listen 127.0.0.1:0 --data data").err,
                    "another server is using it");
    kill(service.process->id, SIGKILL);
    process_wait(service.process);

    service = service_start(folder, "--workers 2");
    assert_json(get(service, 200, done, "/plan").json, "status", "'optimal'");
    assert_ends_as(service, waiting, "'done'");
    assert_json(get(service, 200, cut_off, "").json, "state", "'running'");
    service_stop(service);
}

TEST(bad_requests_get_problems) {
    Service service = service_start(scratch_folder(), "");
    get(service, 200, "/healthz", "");
    get(service, 404, "/v2/jobs", "");
    get(service, 404, "/v1/jobs/none", "/plan");
    get(service, 400, "/v1/jobs", "?limit=0");
    get(service, 400, "/v1/jobs/none", "?wait=soon");
    post_and_wait(service, 400, "");
    assert_contains(ask(service, 405, (Call){.method = "PUT", .path = "/v1/jobs"}).head.bytes,
                    "Allow: POST, GET");
    service_stop(service);
}

TEST(only_loopback_hosts_and_the_servers_own_origin_are_served) {
    Service service = service_start(scratch_folder(), "");
    const struct {
        const char *header;
        int status;
    } cases[] = {
        {"Host: localhost:9000", 200},
        {"Host: [::1]", 200},
        {string_format(test_arena, "Origin: %s", service.url), 200},
        {"Host: site.example", 403},
        {"Host: 127.0.0.1.site.example", 403},
        {"Origin: http://site.example", 403},
        {"Origin: null", 403},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ask(service, cases[i].status, (Call){.path = "/v1/jobs", .header = cases[i].header});
    service_stop(service);
    assert_contains(p4span(".", 2, "serve --listen 0.0.0.0:0").err, "only loopback");
    assert_contains(p4span(".", 2, "serve --listen localhost").err, "HOST:PORT");
}

TEST(the_body_and_the_queue_have_limits) {
    Service service = service_start(scratch_folder(), "--workers 0 --max-queue 1 --max-body 1");
    const char *job = segments_job("");
    Call large = {.path = "/v1/jobs", .body = string_format(test_arena, "%*s", 3 << 19, job)};
    ask(service, 413, large);
    large.header = "Transfer-Encoding: chunked";
    ask(service, 413, large);
    const char *first = submit(service, job);
    assert_contains(post_and_wait(service, 429, job).head.bytes, "Retry-After");
    ask(service, 200, (Call){.method = "DELETE", .path = first});
    submit(service, job);
    service_stop(service);
}

TEST(a_silent_client_is_disconnected_but_a_waiting_one_is_not) {
    Service service = service_start(scratch_folder(), "--workers 0 --idle-timeout 1");
    int silent = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(service.port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(connect(silent, (struct sockaddr *)&address, sizeof address), 0);
    ask(service, 202, (Call){.path = "/v1/jobs?wait=2.2", .body = segments_job("")});
    char byte;
    assert_int_equal(read(silent, &byte, 1), 0);
    close(silent);
    service_stop(service);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_bundle_is_the_one_that_the_command_line_writes),
        CASE(an_infeasible_job_is_done),
        CASE(errors_have_their_file_line_and_column),
        CASE(a_job_reads_no_file_of_the_servers),
        CASE(jobs_are_listed_in_pages_newest_first),
        CASE(delete_cancels_a_job_frees_its_worker_and_then_removes_it),
        CASE(jobs_outlive_the_server),
        CASE(bad_requests_get_problems),
        CASE(only_loopback_hosts_and_the_servers_own_origin_are_served),
        CASE(the_body_and_the_queue_have_limits),
        CASE(a_silent_client_is_disconnected_but_a_waiting_one_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
