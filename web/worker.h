// A job runs in a process of its own. GLPK and igraph abort on some faults and are not
// thread-safe, and only a process can be stopped at any moment and give all its memory back.
#pragma once

#include <sys/types.h>

#include "web/store.h"

typedef struct {
    pid_t process;
    int output;
} Worker;

// Leaves the cause of a failure in errno.
MUST_CHECK bool worker_start(File job, Worker *worker);
// Returns when the process has ended. Its id stays reserved, and safe to signal, until it is
// collected.
void worker_wait(const Worker *worker);
JobResult worker_collect(Arena *arena, const Worker *worker);

// The result of a job that failed through no fault of its own.
JobResult result_of_fault(Arena *arena, const char *detail);
