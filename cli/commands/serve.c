#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "job/disk.h"
#include "web/web.h"

enum { LISTEN, DATA, WORKERS, MAX_QUEUE, MAX_BODY, IDLE_TIMEOUT };

// Leaves `number` as it is if the option was not given.
static bool option_number(Invocation *call, int index, int least, int most, int *number) {
    const char *text = option_value(call, index);
    if (!text)
        return true;
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return (end > text && !*end && value >= least && value <= most) ||
           FAIL(call->diagnostics, (Place){0}, "--%s takes a whole number from %d to %d, not '%s'",
                call->command->options[index].name, least, most, text);
}

static bool read_options(Invocation *call, ServerOptions *options) {
    const char *listen = option_value(call, LISTEN);
    *options = (ServerOptions){
        .listen = listen ? listen : "127.0.0.1:8080",
        .data_folder = option_value(call, DATA),
        .workers = (int)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1),
        .max_queued = 1000,
        .max_body_mib = 32,
        .idle_seconds = 30,
    };
    if (options->data_folder && !*options->data_folder)
        return FAIL(call->diagnostics, (Place){0}, "--data needs the name of a folder");
    return option_number(call, WORKERS, 0, 1024, &options->workers) &&
           option_number(call, MAX_QUEUE, 1, 1000000, &options->max_queued) &&
           option_number(call, MAX_BODY, 1, MAX_FILE_BYTES >> 20, &options->max_body_mib) &&
           option_number(call, IDLE_TIMEOUT, 1, 3600, &options->idle_seconds);
}

static bool serve_until_signalled(Invocation *call, const ServerOptions *options) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    // A parent that ignores this signal would pass that on, and workers' endings would be lost.
    signal(SIGCHLD, SIG_DFL);
    Server *server = server_start(call->arena, options, call->diagnostics);
    if (!server)
        return false;
    printf("Listening on %s\n", server_url(server));
    if (!option_value(call, DATA))
        puts("Jobs last until the server stops; --data DIR keeps them.");
    fflush(stdout);
    int received;
    sigwait(&endings, &received);
    server_stop(server);
    return true;
}

static bool serve_from_temporary_folder(Invocation *call, ServerOptions *options) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    options->data_folder = mkdtemp((char *)string_format(call->arena, "%s/p4span-XXXXXX", parent));
    if (!options->data_folder)
        return FAIL(call->diagnostics, (Place){0},
                    "cannot keep jobs in '%s': %s; name a folder with --data", parent,
                    strerror(errno));
    bool has_served = serve_until_signalled(call, options);
    disk_remove_folder(call->arena, options->data_folder);
    return has_served;
}

static ExitStatus run_serve(Invocation *call) {
    ServerOptions options;
    if (!read_options(call, &options))
        return EXIT_BAD_INPUT;
    bool has_served = options.data_folder ? serve_until_signalled(call, &options)
                                          : serve_from_temporary_folder(call, &options);
    return has_served ? EXIT_DONE : failure_status(call);
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .usage = "[--listen HOST:PORT] [--data DIR] [OPTION...]",
    .summary = "Take jobs over a REST API.",
    .details = "Serves the REST API on a loopback address until Ctrl-C or SIGTERM. POST a job to\n"
               "/v1/jobs, with the text of its files under \"files\".",
    .example = "p4span serve --listen 127.0.0.1:8080 --data jobs",
    .options =
        {
            [LISTEN] = {"listen", 0, "HOST:PORT", "the address (127.0.0.1:8080; port 0 for any)"},
            [DATA] = {"data", 0, "DIR", "where jobs are kept (a temporary folder)"},
            [WORKERS] = {"workers", 0, "N", "jobs that run at once (one for each core)"},
            [MAX_QUEUE] = {"max-queue", 0, "N", "jobs that may wait (1000)"},
            [MAX_BODY] = {"max-body", 0, "MIB", "the largest request (32)"},
            [IDLE_TIMEOUT] = {"idle-timeout", 0, "SECONDS", "how long a client may be silent (30)"},
        },
    .run = run_serve,
};

static ExitStatus run_worker(Invocation *call) {
    return worker_main(call->arena, call->diagnostics) ? EXIT_DONE : EXIT_FAULT;
}

const Command WORKER_COMMAND = {
    .name = WORKER_COMMAND_NAME,
    .usage = "< JOB.json",
    .details = "Runs one job for 'p4span serve', which starts this command itself.",
    .example = "p4span serve",
    .run = run_worker,
};
