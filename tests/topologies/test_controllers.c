// Controllers, against a server on the loopback interface that replays their replies.
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/http.h"
#include "tests/topologies/networks.h"

#define PASSWORD "s3cret"

// How the server behaves. A zeroed one gives each reply at once, to anyone.
typedef struct {
    bool needs_login, is_empty, is_slow;
    int status;       // in place of 200
    int failures;     // the first requests get 503
    const char *body; // in place of every reply
} Script;

static const struct {
    const char *path, *body, *empty_body;
} REPLIES[] = {
    {"/onos/v1/devices",
     "{\"devices\":[{\"id\":\"of:1\",\"available\":true},{\"id\":\"of:2\",\"available\":true}]}",
     "{\"devices\":[]}"},
    {"/onos/v1/links",
     "{\"links\":[{\"src\":{\"port\":\"2\",\"device\":\"of:1\"},"
     "\"dst\":{\"port\":\"3\",\"device\":\"of:2\"},\"type\":\"DIRECT\",\"state\":\"ACTIVE\"}]}",
     "{\"links\":[]}"},
    {"/onos/v1/hosts",
     "{\"hosts\":[{\"id\":\"h\",\"locations\":[{\"elementId\":\"of:2\",\"port\":\"1\"}]}]}",
     "{\"hosts\":[]}"},
    {"/rests/data/network-topology:network-topology/topology=flow:1",
     "{\"network-topology:topology\":[{\"topology-id\":\"flow:1\","
     "\"node\":[{\"node-id\":\"openflow:1\"}]}]}",
     "{\"network-topology:topology\":[{\"topology-id\":\"flow:1\"}]}"},
};

static Script script;
static atomic_int request_count, login_count;
static const char *address; // "127.0.0.1:PORT"

static bool is_logged_in(struct MHD_Connection *connection) {
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    login_count += user != NULL;
    bool is_right = user && string_equal(user, "op") && string_equal(password, PASSWORD);
    MHD_free(user);
    MHD_free(password);
    return is_right;
}

#define UNUSED __attribute__((unused))
static enum MHD_Result answer(void *context UNUSED, struct MHD_Connection *connection,
                              const char *path, const char *method UNUSED,
                              const char *version UNUSED, const char *upload UNUSED,
                              size_t *upload_size UNUSED, void **request UNUSED) {
    const char *body = NULL;
    for (size_t i = 0; i < COUNT_OF(REPLIES); i++)
        if (string_equal(path, REPLIES[i].path))
            body = script.is_empty ? REPLIES[i].empty_body : REPLIES[i].body;
    int status = script.status ? script.status : body ? 200 : 404;
    if (!is_logged_in(connection) && script.needs_login)
        status = 401;
    if (++request_count <= script.failures)
        status = 503;
    if (script.is_slow)
        usleep(300000);
    body = script.body ? script.body : status == 200 ? body : "no, " PASSWORD;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Location", "/onos/v1/links");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static void stop(void *server) {
    MHD_stop_daemon(server);
}

// With a file of a key and its certificate, the server speaks TLS.
static void start(Script behaviour, const char *pem) {
    script = behaviour;
    request_count = login_count = 0;
    struct sockaddr_in loopback = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_INTERNAL_POLLING_THREAD | (pem ? MHD_USE_TLS : 0), 0, NULL, NULL, answer, NULL,
        MHD_OPTION_SOCK_ADDR, &loopback, pem ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, pem,
        MHD_OPTION_HTTPS_MEM_CERT, pem, MHD_OPTION_END);
    assert_non_null(server);
    arena_defer(test_arena, stop, server);
    address = string_format(test_arena, "127.0.0.1:%d",
                            MHD_get_daemon_info(server, MHD_DAEMON_INFO_BIND_PORT)->port);
    static const char *const settings[] = {"P4SPAN_CONTROLLER", "P4SPAN_CONTROLLER_USER",
                                           "P4SPAN_CONTROLLER_TIMEOUT", "CURL_CA_BUNDLE"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        unsetenv(settings[i]);
    setenv("NETRC", "/dev/null", true);
    setenv("no_proxy", "*", true);
}

static const char *source(const char *scheme) {
    return string_format(test_arena, "%s://%s", scheme, address);
}

static const Topology *ask_with(Files files, const char *name) {
    test_diagnostics = diagnostics_create(test_arena);
    const Source *job = source_create(test_arena, "job", name, strlen(name));
    const Topology *topology =
        topology_load(test_arena, &files, name, (Place){job, 0}, test_diagnostics);
    if (!topology)
        assert_null(strstr(diagnostic_render(test_arena, test_diagnostics->error), PASSWORD));
    return topology;
}

static const Topology *ask(const char *name) {
    return ask_with((Files){.folder = "."}, name);
}

static void assert_fails(Script behaviour, const char *scheme, const char *message, int requests) {
    start(behaviour, NULL);
    assert_null(ask(source(scheme)));
    assert_error_says(message);
    assert_int_equal(request_count, requests);
}

static void remove_file(void *path) {
    unlink(path);
}

static const char *temporary_file(const char *text) {
    static const char pattern[] = "/tmp/p4span-test-XXXXXX";
    char *path = arena_copy(test_arena, pattern, sizeof pattern);
    int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    arena_defer(test_arena, remove_file, path);
    return path;
}

TEST(both_controllers_give_their_networks) {
    start((Script){0}, NULL);
    const Topology *topology = ask(source("onos+http"));
    assert_succeeds(topology);
    assert_links(topology, "of:1:2-of:2:3");
    assert_selects(topology, "role:host-facing", "of:2");
    assert_succeeds(ask(string_format(test_arena, "%s/onos/v1/", source("ONOS+http"))));
    topology = ask(source("odl+http"));
    assert_succeeds(topology);
    assert_selects(topology, "*", "openflow:1");
}

TEST(errors_and_empty_answers_are_explained) {
    assert_fails((Script){.is_empty = true}, "onos+http", "the topology is empty", 3);
    assert_fails((Script){.is_empty = true}, "odl+http", "the topology is empty", 1);
    assert_fails((Script){.status = 409}, "odl+http", "409: the topology is empty", 1);
    assert_fails((Script){.status = 500}, "onos+http", "answered with status 500", 1);
    assert_fails((Script){.status = 302}, "onos+http", "redirects are not followed", 1);
    assert_fails((Script){.body = "<html>" PASSWORD}, "onos+http", "the JSON of ONOS", 3);
    assert_fails((Script){.body = "{\"nodes\": []}"}, "odl+http", "the JSON of OpenDaylight", 1);
    assert_fails((Script){0}, "http", "name a controller as", 0);
}

TEST(retries_time_and_size_are_bounded) {
    start((Script){.failures = 1}, NULL);
    assert_succeeds(ask(source("odl+http")));
    HttpRequest request = {.url = source("http"), .max_bytes = 4};
    assert_contains(http_send(test_arena, &request).failure, "larger than the limit");
    assert_fails((Script){.failures = 99}, "onos+http", "status 503 (tried 3 times)", 3);
    start((Script){.is_slow = true}, NULL);
    setenv("P4SPAN_CONTROLLER_TIMEOUT", "0.02", true);
    assert_null(ask(source("onos+http")));
    assert_error_says("timed out");
}

TEST(the_environments_login_goes_only_where_its_owner_points) {
    assert_fails((Script){.needs_login = true}, "odl+http", "it needs a login", 1);
    setenv("P4SPAN_CONTROLLER_USER", "op", true);
    setenv("P4SPAN_CONTROLLER_PASSWORD", PASSWORD, true);
    assert_null(ask(source("odl+http")));
    assert_int_equal(login_count, 0);
    setenv("P4SPAN_CONTROLLER", source("odl+http"), true);
    assert_succeeds(ask(source("odl+http")));
    setenv("P4SPAN_CONTROLLER_USER", "someone", true);
    assert_null(ask(source("odl+http")));
    assert_error_says("it refused the login");
}

TEST(of_several_listed_controllers_only_the_named_one_gets_the_login) {
    start((Script){.needs_login = true}, NULL);
    setenv("P4SPAN_CONTROLLER_USER", "op", true);
    setenv("P4SPAN_CONTROLLER_PASSWORD", PASSWORD, true);
    const char *own = source("odl+http"), *other = string_format(test_arena, "%s/other", own);
    Files one = {0}, two = {0};
    PUSH(test_arena, &one.controllers, own);
    PUSH(test_arena, &two.controllers, own);
    PUSH(test_arena, &two.controllers, other);
    assert_null(ask_with(two, own));
    setenv("P4SPAN_CONTROLLER", other, true);
    assert_null(ask_with(two, own));
    assert_null(ask_with(one, own));
    assert_int_equal(login_count, 0);
    setenv("P4SPAN_CONTROLLER", own, true);
    assert_succeeds(ask_with(two, own));
    unsetenv("P4SPAN_CONTROLLER");
    assert_succeeds(ask_with(one, own));
}

TEST(netrc_gives_only_the_hosts_own_login) {
    start((Script){.needs_login = true}, NULL);
    setenv("NETRC", temporary_file("machine other login a\ndefault login op password " PASSWORD),
           1);
    assert_null(ask(source("odl+http")));
    assert_int_equal(login_count, 0);
    setenv("NETRC", temporary_file("machine 127.0.0.1\nlogin op password \"" PASSWORD "\""), true);
    assert_succeeds(ask(source("odl+http")));
    assert_null(ask(string_format(test_arena, "onos+http://op:" PASSWORD "@%s", address)));
    assert_error_says("cannot hold a login");
}

TEST(a_job_without_a_folder_reaches_only_listed_controllers) {
    start((Script){0}, NULL);
    Files files = {0};
    assert_null(ask_with(files, source("onos+http")));
    PUSH(test_arena, &files.controllers, source("onos+http"));
    assert_null(ask_with(files, string_format(test_arena, "%s/other", source("onos+http"))));
    assert_error_says("is not among the controllers");
    assert_int_equal(request_count, 0);
    assert_succeeds(ask_with(files, source("onos+http")));
}

TEST(certificates_are_verified) {
    const char *key = temporary_file(""), *certificate = temporary_file("");
    const char *command = string_format(
        test_arena,
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout %s -out %s 2>/dev/null && cat %s >>%s",
        key, certificate, certificate, key);
    if (system(command) != 0 || MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
        skip();
    const Source *pem =
        files_read(test_arena, &(Files){.folder = "."}, key, (Place){0}, test_diagnostics);
    start((Script){0}, pem->text);
    assert_null(ask(source("odl+https")));
    assert_error_says("certificate");
    assert_int_equal(request_count, 0);
    setenv("CURL_CA_BUNDLE", certificate, true);
    assert_succeeds(ask(source("odl+https")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(both_controllers_give_their_networks),
        CASE(errors_and_empty_answers_are_explained),
        CASE(retries_time_and_size_are_bounded),
        CASE(the_environments_login_goes_only_where_its_owner_points),
        CASE(of_several_listed_controllers_only_the_named_one_gets_the_login),
        CASE(netrc_gives_only_the_hosts_own_login),
        CASE(a_job_without_a_folder_reaches_only_listed_controllers),
        CASE(certificates_are_verified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
