// Hands the store's jobs to workers, oldest first. Any thread may call these functions.
#pragma once

#include "base/json.h"
#include "web/store.h"

typedef struct Queue Queue;

typedef enum { QUEUE_OK, QUEUE_NO_SUCH_JOB, QUEUE_FULL, QUEUE_STORE_FAILED } QueueAnswer;

// A job as clients see it.
typedef struct {
    JobRecord record;
    json_t *report; // NULL if the job has none; the arena owns it
} JobView;

typedef VEC(JobView) JobViews;

MUST_CHECK Queue *queue_start(Arena *arena, Store *store, int workers, size_t max_queued,
                              Diagnostics *diagnostics);
// Ends the workers and every wait. The other functions still answer afterwards.
void queue_stop(Queue *queue);

// QUEUE_STORE_FAILED leaves its cause in errno.
MUST_CHECK QueueAnswer queue_submit(Queue *queue, File job, JobRecord *record);
// Waits for up to `seconds` for the job to end.
MUST_CHECK QueueAnswer queue_view(Arena *arena, Queue *queue, const char *id, double seconds,
                                  JobView *view);
MUST_CHECK QueueAnswer queue_read(Arena *arena, Queue *queue, const char *id, JobPart part,
                                  File *file);
// Cancels a job that has not ended, and removes one that has. `before` is the job as it was.
MUST_CHECK QueueAnswer queue_delete(Queue *queue, const char *id, JobRecord *before);
// As store_list.
JobViews queue_list(Arena *arena, Queue *queue, const char *after, size_t limit);
