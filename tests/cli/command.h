// Runs the built p4span as a user would.
#pragma once

#include <sys/types.h>

#include "tests/job/fixtures.h"

typedef struct {
    int status; // -1 if a signal ended it
    const char *out, *err;
} Ending;

typedef struct {
    pid_t id; // 0 once it has been waited for
    int out, err;
} Process;

// Starts p4span in `folder`, with the words of `line`. Its standard error goes to `terminal`, if
// that is not NULL. The test's arena kills it if it is still running.
Process *process_start(const char *folder, const char *line, const char *terminal);
// What it has printed so far.
const char *process_output(const Process *process);
Ending process_wait(Process *process);

// Runs p4span to its end, and checks its exit status.
Ending p4span(const char *folder, int status, const char *line);
