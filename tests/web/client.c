#include "tests/web/client.h"

#include <curl/curl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 5000, MOST_POLLS = 12000 };

Service service_start(const char *folder, const char *options) {
    const char *line =
        string_format(test_arena, "serve --listen 127.0.0.1:0 --data data %s", options);
    Process *process = process_start(folder, line, NULL);
    for (int poll = 0; poll < MOST_POLLS && !strchr(process_output(process), '\n'); poll++)
        usleep(POLL_MICROSECONDS);
    const char *banner = process_output(process), *start = "Listening on http://127.0.0.1:";
    assert_true(string_starts_with(banner, start));
    int port = (int)strtol(banner + strlen(start), NULL, 10);
    return (Service){process, string_format(test_arena, "http://127.0.0.1:%d", port), port};
}

void service_stop(Service service) {
    kill(service.process->id, SIGTERM);
    Ending ending = process_wait(service.process);
    assert_string_equal(ending.err, "");
    assert_int_equal(ending.status, 0);
}

static size_t collect(char *bytes, size_t size, size_t count, void *text) {
    text_append_bytes(text, bytes, size * count);
    return size * count;
}

static long perform(const char *url, Call call, Answer *answer) {
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = call.header ? curl_slist_append(NULL, call.header) : NULL;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (call.body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer->body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &answer->head);
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return status;
}

Answer ask(Service service, int status, Call call) {
    Answer answer = {.head.arena = test_arena, .body.arena = test_arena};
    long got = perform(string_format(test_arena, "%s%s", service.url, call.path), call, &answer);
    const char *body = text_string(&answer.body);
    if (got != status)
        fail_msg("%s gave %ld, not %d: %s", call.path, got, status, body);
    answer.json = json_owned_by(test_arena, json_loads(body, 0, NULL));
    if (status >= 400) {
        assert_contains(answer.head.bytes, "Content-Type: application/problem+json");
        assert_int_equal(json_integer_value(json_at(answer.json, "status")), status);
        assert_true(json_is_string(json_at(answer.json, "detail")));
    }
    return answer;
}

const char *submit(Service service, const char *job) {
    Answer answer = ask(service, 202, (Call){.path = "/v1/jobs", .body = job});
    const char *path =
        string_format(test_arena, "/v1/jobs/%s", json_string_value(json_at(answer.json, "id")));
    assert_json(answer.json, "state", "'queued'");
    assert_contains(answer.head.bytes, string_format(test_arena, "Location: %s\r\n", path));
    return path;
}
