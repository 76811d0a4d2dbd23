// A real `p4span serve` on a free loopback port, and requests to it.
#pragma once

#include "tests/cli/command.h"

typedef struct {
    Process *process;
    const char *url;
    int port;
} Service;

// `options` go on the command line. The jobs are kept in `folder`.
Service service_start(const char *folder, const char *options);
// Checks that it exits cleanly on SIGTERM.
void service_stop(Service service);

typedef struct {
    const char *method; // GET if NULL, or POST if there is a body
    const char *path, *body;
    const char *header;
} Call;

typedef struct {
    Text head, body;
    json_t *json; // NULL if the body is not JSON
} Answer;

// Checks the status, and that an error is a problem document with that status.
Answer ask(Service service, int status, Call call);
// Submits a job without waiting, and returns its path.
const char *submit(Service service, const char *job);
