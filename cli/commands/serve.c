#include <ctype.h>
#include <stdlib.h>

#include "cli/service_options.h"

enum {
    LISTEN = WORK_OPTION_COUNT,
    TOKEN_FILE,
    TLS_CERT,
    TLS_KEY,
    PLAIN_HTTP,
    ALLOW_HOST,
    MAX_QUEUE,
    MAX_BODY,
    IDLE_TIMEOUT,
};

enum { SHORTEST_TOKEN = 16 };

// Leaves `text` as it is if the option was not given.
static bool read_option_file(Invocation *call, int index, const char **text) {
    const char *name = option_value(call, index);
    if (!name)
        return true;
    const Source *file = read_named_file(call, name);
    *text = file ? file->text : NULL;
    return file;
}

// No option takes the token itself, since every user of the machine can see a command line.
static bool read_token(Invocation *call, HttpOptions *options) {
    const char *text = getenv("P4SPAN_TOKEN"), *space = " \t\r\n";
    if (!read_option_file(call, TOKEN_FILE, &text))
        return false;
    if (!text)
        return true;
    text += strspn(text, space);
    size_t length = 0;
    while (isgraph((unsigned char)text[length]))
        length++;
    options->token = string_copy(call->arena, text, length);
    return (length >= SHORTEST_TOKEN && !text[length + strspn(text + length, space)]) ||
           FAIL(call->diagnostics, (Place){0},
                "the token in %s must be one word of at least %d ASCII characters; "
                "'openssl rand -hex 32' makes one",
                option_value(call, TOKEN_FILE) ? "--token-file" : "P4SPAN_TOKEN", SHORTEST_TOKEN);
}

static bool read_http_options(Invocation *call, HttpOptions *options) {
    const char *listen = option_value(call, LISTEN);
    *options = (HttpOptions){
        .listen = listen ? listen : "127.0.0.1:8080",
        .hosts = call->values[ALLOW_HOST],
        .allows_plain_http = call->values[PLAIN_HTTP].count,
        .max_queued = 10000,
        .max_body_mib = 32,
        .idle_seconds = 30,
    };
    if (!option_value(call, TLS_CERT) != !option_value(call, TLS_KEY))
        return FAIL(call->diagnostics, (Place){0}, "TLS needs both --tls-cert and --tls-key");
    EACH (host, options->hosts)
        if (!**host || strchr(*host, '/'))
            return FAIL(call->diagnostics, (Place){0},
                        "--allow-host takes a name such as plans.example.org, not '%s'", *host);
    return read_token(call, options) &&
           read_option_file(call, TLS_CERT, &options->tls_certificate) &&
           read_option_file(call, TLS_KEY, &options->tls_key) &&
           read_whole_number(call, MAX_QUEUE, 1, 1000000, &options->max_queued) &&
           read_whole_number(call, MAX_BODY, 1, MAX_FILE_BYTES >> 20, &options->max_body_mib) &&
           read_whole_number(call, IDLE_TIMEOUT, 1, 3600, &options->idle_seconds);
}

static ExitStatus run_serve(Invocation *call) {
    WorkOptions work;
    HttpOptions http;
    return read_work_options(call, 0, &work) && read_http_options(call, &http) &&
                   service_run(call->arena, &work, &http, call->diagnostics)
               ? EXIT_DONE
               : failure_status(call);
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .usage = "[--listen HOST:PORT] [--data DIR] [OPTION...]",
    .summary = "Serve the REST API and the web page.",
    .details = "Takes jobs over HTTP, keeps them on disk and runs them, until Ctrl-C or SIGTERM.\n"
               "The web page is at /, and /openapi.json describes the API. Other users need a\n"
               "token, from --token-file or $P4SPAN_TOKEN, and other machines TLS as well.",
    .example = "p4span serve --listen 127.0.0.1:8080 --data jobs",
    .options =
        {
            WORK_OPTIONS,
            [LISTEN] = {"listen", 0, "HOST:PORT", "the address (127.0.0.1:8080; port 0 for any)"},
            [TOKEN_FILE] = {"token-file", 0, "FILE", "the bearer token that clients must send"},
            [TLS_CERT] = {"tls-cert", 0, "FILE", "serve HTTPS with this PEM certificate chain"},
            [TLS_KEY] = {"tls-key", 0, "FILE", "and this PEM private key"},
            [PLAIN_HTTP] = {"plain-http", 0, NULL, "do without TLS beyond loopback"},
            [ALLOW_HOST] = {"allow-host", 0, "NAME", "a name that clients use; repeatable"},
            [MAX_QUEUE] = {"max-queue", 0, "N", "jobs that may wait (10000)"},
            [MAX_BODY] = {"max-body", 0, "MIB", "the largest request (32)"},
            [IDLE_TIMEOUT] = {"idle-timeout", 0, "SECONDS", "how long a client may be silent (30)"},
        },
    .run = run_serve,
};
