#include <stdio.h>
#include <unistd.h>

#include "base/url.h"
#include "batch/attempt.h"
#include "cli/cli.h"

enum { SERVER, OUTPUT, NO_WAIT, JSON };

#define DEFAULT_SERVER "http://127.0.0.1:8080"

// A signal handler has no other way to reach the client.
static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number __attribute__((unused))) {
    is_interrupted = true;
}

static const char *string_at(const Submission *submission, const char *key) {
    return json_string_value(json_object_get(submission->job, key));
}

static const char *page_address(const Submission *submission) {
    return string_format(submission->arena, "%s/#/jobs/%s",
                         urls_without_secrets(submission->arena, submission->server->url),
                         client_job_id(submission));
}

static void say_outcome(Invocation *call, const Submission *submission) {
    json_t *cost = json_object_get(submission->job, "cost");
    const char *reason = string_at(submission, "reason");
    say(call, "job %s: %s", client_job_id(submission), string_at(submission, "status"));
    if (cost)
        say_row(call, "cost", "%.7g, and none is below %.7g", json_number_value(cost),
                json_number_value(json_object_get(submission->job, "lower_bound")));
    for (int length; reason && *reason; reason += length + (reason[length] != '\0')) {
        length = (int)strcspn(reason, "\n");
        say(call, "  %.*s", length, reason);
    }
    say_row(call, "page", "%s", page_address(submission));
    if (option_value(call, OUTPUT))
        say_row(call, "bundle", "%s", option_value(call, OUTPUT));
}

static bool await_bundle(Invocation *call, Submission *submission, const Destination *destination) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "Waiting for %s (Ctrl-C cancels it)\n",
                string_printable(call->arena, page_address(submission)));
    FileList bundle = {0};
    return client_wait(submission) &&
           (!destination || (client_download(submission, &bundle) &&
                             write_parcel_bundle(call->arena, destination, submission->parcel,
                                                 &bundle, call->diagnostics)));
}

static bool prepare(Invocation *call, Submission *submission, const Destination **destination) {
    const char *url = option_value(call, SERVER), *folder = option_value(call, OUTPUT);
    if (folder && option_value(call, NO_WAIT))
        return FAIL(call->diagnostics, (Place){0}, "with --no-wait there is no bundle for -o");
    const Source *source = read_operand(call);
    if (!source)
        return false;
    submission->parcel = parcel_pack(call->arena, source, path_folder(call->arena, call->operand),
                                     call->diagnostics);
    if (!submission->parcel)
        return false;
    *destination = folder ? destination_open(call->arena, folder, call->diagnostics) : NULL;
    if (folder && !*destination)
        return false;
    submission->server = client_connect(call->arena, url ? url : DEFAULT_SERVER, call->diagnostics);
    return submission->server;
}

static ExitStatus run_submit(Invocation *call) {
    Submission submission = {call->arena, call->diagnostics, .is_interrupted = &is_interrupted};
    const Destination *destination = NULL;
    if (!prepare(call, &submission, &destination))
        return failure_status(call);
    // A second Ctrl-C has its usual effect.
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND},
              NULL);
    bool waits = !option_value(call, NO_WAIT);
    if (!client_submit(&submission) || (waits && !await_bundle(call, &submission, destination)))
        return failure_status(call);
    if (option_value(call, JSON))
        say_json(call, json_incref(submission.job));
    else if (waits)
        say_outcome(call, &submission);
    else
        say(call, "%s", client_job_id(&submission));
    if (!waits || json_object_get(submission.job, "cost"))
        return EXIT_DONE;
    return string_equal(string_at(&submission, "status"), "infeasible") ? EXIT_INFEASIBLE
                                                                        : EXIT_NO_PLAN;
}

const Command SUBMIT_COMMAND = {
    .name = "submit",
    .operand = "JOB.json",
    .usage = "[--server URL] [-o DIR] [--no-wait] [--json]",
    .summary = "Have a running service plan a job.",
    .details = "Sends the job with the files that it names and includes, and waits for the plan.\n"
               "The bundle and the exit status are those of 'p4span plan'. Ctrl-C cancels the\n"
               "job. If the service needs a token, put it in P4SPAN_TOKEN.",
    .example = "p4span submit examples/classifier/job.json -o bundle",
    .options = {[SERVER] = {"server", 0, "URL", "the service; " DEFAULT_SERVER " by default"},
                [OUTPUT] = {"output", 'o', "DIR", "where the bundle goes"},
                [NO_WAIT] = {"no-wait", 0, NULL, "print the job's id once it is accepted"},
                [JSON] = {"json", 0, NULL, "print the job as the service describes it"}},
    .run = run_submit,
};
