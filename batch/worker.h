// A process that runs a batch's jobs one after another, so that a job that crashes fails alone.
#pragma once

#include "batch/attempt.h"

typedef struct {
    pid_t process;
    int channel; // becomes readable when the job has ended, or the process has
} Worker;

// Leaves the cause of a failure in errno. The worker has none of this process's open files but the
// standard ones, and blocks no signal. SIGTERM ends it, once it has cancelled a job on a server.
MUST_CHECK bool worker_start(const Batch *batch, const BatchOptions *options, Worker *worker);
// If the worker has died meanwhile, that shows when the record is taken.
void worker_assign(Worker worker, size_t job);
// Waits for the job's record, and returns a new reference, or NULL if the worker has died.
json_t *worker_take_record(Arena *arena, Worker worker, bool *is_server_lost);
// Waits for a worker that is idle or dead to end, and returns its status, as from waitpid.
int worker_dismiss(Worker worker);
