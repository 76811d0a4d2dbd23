// The service: a REST API (http/), a durable queue of jobs (store/) and its workers (work/).
#pragma once

#include "base/base.h"

// Jobs run in processes that start as `p4span RUNNER_COMMAND_NAME`, which must call runner_main.
#define RUNNER_COMMAND_NAME "run-jobs"

// What one job may use.
typedef struct {
    int seconds;
    int memory_mib;
    Strings controllers; // as in Files
} JobLimits;

typedef struct {
    const char *data_folder, *database_url; // with a URL, the folder is not used
    int min_free_mib;                       // what the folder's disk must keep for a new job
    int workers;                            // how many jobs run at once
    JobLimits limits;
    double retention_days; // 0 keeps jobs until they are deleted
} WorkOptions;

typedef struct {
    const char *listen;                    // "HOST:PORT"; port 0 takes any free one
    const char *token;                     // NULL for none
    Strings hosts;                         // further names by which clients reach the server
    const char *tls_certificate, *tls_key; // PEM text; NULL for plain HTTP
    bool allows_plain_http;                // beyond loopback
    int max_queued;
    int max_body_mib;
    int idle_seconds;
} HttpOptions;

// Works, and with `http` also serves the API, until SIGTERM or SIGINT. It takes over the process:
// its signals, its standard output, and standard error for the log.
MUST_CHECK bool service_run(Arena *arena, const WorkOptions *work, const HttpOptions *http,
                            Diagnostics *diagnostics);

// Does the tasks that the service sends to standard input, until that ends.
void runner_main(void);
