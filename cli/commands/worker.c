#include "cli/service_options.h"

static ExitStatus run_worker(Invocation *call) {
    WorkOptions options;
    return read_work_options(call, 1, &options) &&
                   service_run(call->arena, &options, NULL, call->diagnostics)
               ? EXIT_DONE
               : failure_status(call);
}

const Command WORKER_COMMAND = {
    .name = "worker",
    .usage = "--database URL [OPTION...]",
    .summary = "Run the jobs of a service, on any machine.",
    .details = "Takes jobs from the store of 'p4span serve' until Ctrl-C or SIGTERM. Any number\n"
               "of workers and servers can share a PostgreSQL database, and those on one machine\n"
               "a --data folder.",
    .example = "p4span worker --database postgresql://p4span@db.example/p4span",
    .options = {WORK_OPTIONS},
    .run = run_worker,
};

static ExitStatus run_runner(Invocation *call __attribute__((unused))) {
    runner_main();
    return EXIT_DONE;
}

const Command RUNNER_COMMAND = {
    .name = RUNNER_COMMAND_NAME,
    .usage = "",
    .details = "Runs jobs for 'p4span serve' and 'p4span worker', which start it themselves.",
    .example = "p4span serve",
    .run = run_runner,
};
