#include "web/queue.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "web/worker.h"

// A thread that looks after one worker at a time.
typedef struct {
    Queue *queue;
    pthread_t thread;
    JobRecord job;
    pid_t process; // 0 when there is none to signal
} Runner;

struct Queue {
    pthread_mutex_t lock; // guards all that follows, and the store
    pthread_cond_t job_added, job_ended;
    Store *store;
    size_t max_queued;
    Runner *runners;
    int runner_count;
    bool is_stopping;
};

static bool is_still_wanted(const Runner *runner) {
    JobRecord now;
    return !runner->queue->is_stopping && store_find(runner->queue->store, runner->job.id, &now) &&
           now.state == JOB_RUNNING;
}

// Called with the lock held, and releases it for as long as the worker runs.
static JobResult run_in_worker(Arena *arena, Runner *runner) {
    Queue *queue = runner->queue;
    File job;
    Worker worker;
    if (!store_read(arena, queue->store, runner->job.id, PART_JOB, &job) ||
        !worker_start(job, &worker))
        return result_of_fault(arena,
                               string_format(arena, "cannot start a worker: %s", strerror(errno)));
    runner->process = worker.process;
    pthread_mutex_unlock(&queue->lock);
    worker_wait(&worker);
    pthread_mutex_lock(&queue->lock);
    runner->process = 0;
    return worker_collect(arena, &worker);
}

static void *run_jobs(void *context) {
    Runner *runner = context;
    Queue *queue = runner->queue;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_stopping) {
        if (!store_claim(queue->store, &runner->job)) {
            pthread_cond_wait(&queue->job_added, &queue->lock);
            continue;
        }
        Arena *arena = arena_create();
        JobResult result = run_in_worker(arena, runner);
        if (is_still_wanted(runner) && !store_end(queue->store, runner->job.id, &result))
            fprintf(stderr, "p4span: error: cannot keep the result of job %s: %s\n", runner->job.id,
                    strerror(errno));
        pthread_cond_broadcast(&queue->job_ended);
        arena_destroy(arena);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

Queue *queue_start(Arena *arena, Store *store, int workers, size_t max_queued,
                   Diagnostics *diagnostics) {
    Queue *queue = NEW(arena, Queue);
    *queue = (Queue){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_added = PTHREAD_COND_INITIALIZER,
        .job_ended = PTHREAD_COND_INITIALIZER,
        .store = store,
        .max_queued = max_queued,
        .runners = NEW_ARRAY(arena, Runner, workers),
    };
    for (; queue->runner_count < workers; queue->runner_count++) {
        Runner *runner = &queue->runners[queue->runner_count];
        runner->queue = queue;
        int failure = pthread_create(&runner->thread, NULL, run_jobs, runner);
        if (failure) {
            report_fault(diagnostics, "cannot start a thread: %s", strerror(failure));
            queue_stop(queue);
            return NULL;
        }
    }
    return queue;
}

// NULL stands for every job.
static void kill_workers_of(const Queue *queue, const char *id) {
    for (int i = 0; i < queue->runner_count; i++)
        if (queue->runners[i].process && (!id || string_equal(queue->runners[i].job.id, id)))
            kill(queue->runners[i].process, SIGKILL);
}

void queue_stop(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->is_stopping = true;
    kill_workers_of(queue, NULL);
    pthread_cond_broadcast(&queue->job_added);
    pthread_cond_broadcast(&queue->job_ended);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->runner_count; i++)
        pthread_join(queue->runners[i].thread, NULL);
}

QueueAnswer queue_submit(Queue *queue, File job, JobRecord *record) {
    pthread_mutex_lock(&queue->lock);
    QueueAnswer answer = QUEUE_FULL;
    if (store_queued_count(queue->store) < queue->max_queued)
        answer = store_add(queue->store, job, record) ? QUEUE_OK : QUEUE_STORE_FAILED;
    pthread_cond_signal(&queue->job_added);
    pthread_mutex_unlock(&queue->lock);
    return answer;
}

static JobView view_of(Arena *arena, const Queue *queue, JobRecord record) {
    JobView view = {record, NULL};
    File report;
    if (job_has_ended(record.state) &&
        store_read(arena, queue->store, record.id, PART_REPORT, &report))
        view.report = json_owned_by(arena, json_loadb(report.bytes, report.length, 0, NULL));
    return view;
}

QueueAnswer queue_view(Arena *arena, Queue *queue, const char *id, double seconds, JobView *view) {
    double deadline = clock_seconds() + seconds;
    struct timespec until = {(time_t)deadline, (long)((deadline - (double)(time_t)deadline) * 1e9)};
    JobRecord record;
    bool exists;
    pthread_mutex_lock(&queue->lock);
    while ((exists = store_find(queue->store, id, &record)) && !job_has_ended(record.state) &&
           !queue->is_stopping && clock_seconds() < deadline)
        pthread_cond_clockwait(&queue->job_ended, &queue->lock, CLOCK_MONOTONIC, &until);
    if (exists)
        *view = view_of(arena, queue, record);
    pthread_mutex_unlock(&queue->lock);
    return exists ? QUEUE_OK : QUEUE_NO_SUCH_JOB;
}

QueueAnswer queue_read(Arena *arena, Queue *queue, const char *id, JobPart part, File *file) {
    JobRecord record;
    QueueAnswer answer = QUEUE_NO_SUCH_JOB;
    pthread_mutex_lock(&queue->lock);
    if (store_find(queue->store, id, &record))
        answer = store_read(arena, queue->store, id, part, file) ? QUEUE_OK : QUEUE_STORE_FAILED;
    pthread_mutex_unlock(&queue->lock);
    return answer;
}

static bool cancel(Queue *queue, const char *id) {
    kill_workers_of(queue, id);
    pthread_cond_broadcast(&queue->job_ended);
    return store_end(queue->store, id, &(JobResult){.state = JOB_CANCELLED});
}

QueueAnswer queue_delete(Queue *queue, const char *id, JobRecord *before) {
    QueueAnswer answer = QUEUE_NO_SUCH_JOB;
    pthread_mutex_lock(&queue->lock);
    if (store_find(queue->store, id, before)) {
        bool is_done =
            job_has_ended(before->state) ? store_remove(queue->store, id) : cancel(queue, id);
        answer = is_done ? QUEUE_OK : QUEUE_STORE_FAILED;
    }
    pthread_mutex_unlock(&queue->lock);
    return answer;
}

JobViews queue_list(Arena *arena, Queue *queue, const char *after, size_t limit) {
    JobViews views = {0};
    pthread_mutex_lock(&queue->lock);
    JobRecords records = store_list(arena, queue->store, after, limit);
    EACH (record, records)
        PUSH(arena, &views, view_of(arena, queue, *record));
    pthread_mutex_unlock(&queue->lock);
    return views;
}
