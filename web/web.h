// The REST API: a server that queues jobs, and the worker process that runs one.
#pragma once

#include "base/base.h"

// The server starts each worker as `p4span WORKER_COMMAND_NAME`, which must call worker_main.
#define WORKER_COMMAND_NAME "run-job"

typedef struct {
    const char *listen; // "HOST:PORT", on loopback; port 0 takes any free one
    const char *data_folder;
    int workers;      // how many jobs run at once
    int max_queued;   // how many may wait
    int max_body_mib; // of a request
    int idle_seconds; // after which a silent client is disconnected
} ServerOptions;

typedef struct Server Server;

// The server runs on threads of its own, which inherit the caller's signal mask.
MUST_CHECK Server *server_start(Arena *arena, const ServerOptions *options,
                                Diagnostics *diagnostics);
// "http://127.0.0.1:8080".
const char *server_url(const Server *server);
// Jobs that have not ended stay in the data folder, and run when it is next served.
void server_stop(Server *server);

// Runs the job on standard input, and writes the result to standard output for the server.
MUST_CHECK bool worker_main(Arena *arena, Diagnostics *diagnostics);
