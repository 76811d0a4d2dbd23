// A client of the REST API in docs/rest.md.
#pragma once

#include <signal.h>

#include "batch/parcel.h"

typedef struct {
    const char *url;   // without a slash at its end
    const char *token; // or NULL
} Server;

// Checks that the service answers and takes the token in $P4SPAN_TOKEN.
MUST_CHECK const Server *client_connect(Arena *arena, const char *url, Diagnostics *diagnostics);

// One job's dealings with a server. A request that fails for a passing cause is sent again, so the
// job outlasts a restart of the server, and is still created only once.
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Server *server;
    const Parcel *parcel;
    const volatile sig_atomic_t *is_interrupted; // once set, waiting ends and the job is cancelled
    json_t *job;                                 // as the server last described it
    bool is_server_lost;                         // so other jobs would fare no better
} Submission;

// Errors in the job are reported at their places in the user's own files.
MUST_CHECK bool client_submit(Submission *submission);
// Succeeds once the job is done, and reports its warnings.
MUST_CHECK bool client_wait(Submission *submission);
// plan.json comes first.
MUST_CHECK bool client_download(Submission *submission, FileList *bundle);
const char *client_job_id(const Submission *submission);
