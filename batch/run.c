// Deals the jobs out to workers, and keeps the summary of what comes back.
#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/summary.h"
#include "batch/worker.h"

// A worker, and the job that it is running.
typedef struct {
    Worker worker;
    size_t job;
} Shift;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Batch *batch;
    const BatchOptions *options;
    Summary *summary;
    Tally *tally;
    VEC(Shift) shifts;
    size_t next_job;
    int interrupts; // readable after SIGINT or SIGTERM
    bool is_stopping, is_journal_broken;
} Run;

static Attempt attempt_of(const Run *run, size_t job) {
    return (Attempt){run->batch, run->options, .job = &run->batch->jobs.at[job]};
}

static void count(Tally *tally, const json_t *record) {
    const char *status = json_string_value(json_object_get(record, "status"));
    tally->ended++;
    if (json_object_get(record, "cost"))
        tally->planned++;
    else if (!status || string_equal(status, "failed"))
        tally->failed++;
    else if (string_equal(status, "infeasible"))
        tally->infeasible++;
    else
        tally->unknown++;
}

static void keep_settled(Run *run) {
    for (size_t job = 0; job < run->batch->jobs.count; job++) {
        const char *line = run->summary->earlier[job];
        if (!line)
            continue;
        Arena *scratch = arena_child(run->arena);
        Attempt attempt = attempt_of(run, job);
        json_t *record = json_owned_by(scratch, json_loads(line, 0, NULL));
        if (attempt_adopt(scratch, &attempt, record)) {
            summary_keep(run->summary, job, record);
            count(run->tally, record);
        }
        arena_destroy(scratch);
    }
    run->tally->kept = run->tally->ended;
}

static void stop(Run *run) {
    run->is_stopping = true;
    EACH (shift, run->shifts)
        kill(shift->worker.process, SIGTERM);
}

// Moves `next_job` on to one that is still to be run, and returns whether there is one.
static bool has_job_to_start(Run *run) {
    while (run->next_job < run->batch->jobs.count && run->summary->rows[run->next_job].json)
        run->next_job++;
    return run->next_job < run->batch->jobs.count && !run->is_stopping;
}

static void start_next_job(Run *run, Worker worker) {
    worker_assign(worker, run->next_job);
    PUSH(run->arena, &run->shifts, (Shift){worker, run->next_job++});
}

static void hire_workers(Run *run) {
    while (run->shifts.count < (size_t)run->options->parallel && has_job_to_start(run)) {
        Worker worker;
        if (worker_start(run->batch, run->options, &worker)) {
            start_next_job(run, worker);
        } else {
            report_fault(run->diagnostics, "cannot start a job: %s", strerror(errno));
            stop(run);
        }
    }
}

static json_t *record_death(Arena *arena, const Run *run, Shift shift) {
    int status = worker_dismiss(shift.worker);
    Attempt attempt = attempt_of(run, shift.job);
    Diagnostic death = {.message = "the job's process ended without a result"};
    if (WIFSIGNALED(status))
        death.message = string_format(arena, "the job's process was ended by SIG%s",
                                      sigabbrev_np(WTERMSIG(status)));
    return attempt_failure(arena, &attempt, &death);
}

static void add_record(Run *run, size_t job, json_t *record) {
    // A job that was stopped has not failed.
    if (run->is_journal_broken || (run->is_stopping && json_object_get(record, "error")))
        return;
    if (summary_add(run->summary, job, record)) {
        count(run->tally, record);
        run->options->on_progress(run->options->context, run->tally, record);
    } else {
        // No record may follow one that was written in part.
        run->is_journal_broken = true;
        stop(run);
    }
}

static void finish(Run *run, Shift shift) {
    Arena *scratch = arena_child(run->arena);
    bool is_server_lost = false;
    json_t *record = worker_take_record(scratch, shift.worker, &is_server_lost);
    // A job that failed may have run out of memory midway, which no other should suffer from.
    if (!record)
        record = record_death(scratch, run, shift);
    else if (!json_object_get(record, "error") && has_job_to_start(run))
        start_next_job(run, shift.worker);
    else
        worker_dismiss(shift.worker);
    if (is_server_lost && !run->is_stopping) {
        report_fault(run->diagnostics, "%s", record_message(scratch, record));
        stop(run);
    }
    add_record(run, shift.job, json_owned_by(scratch, record));
    arena_destroy(scratch);
}

// `watched` has room for each shift and one more.
static void await_events(Run *run, struct pollfd *watched) {
    size_t count = run->shifts.count;
    for (size_t i = 0; i <= count; i++)
        watched[i] = (struct pollfd){i < count ? run->shifts.at[i].worker.channel : run->interrupts,
                                     POLLIN, 0};
    poll(watched, count + 1, -1);
    struct signalfd_siginfo received;
    if (watched[count].revents && read(run->interrupts, &received, sizeof received) > 0)
        stop(run);
    for (size_t i = count; i-- > 0;) {
        if (!watched[i].revents)
            continue;
        Shift shift = run->shifts.at[i];
        run->shifts.at[i] = run->shifts.at[--run->shifts.count];
        finish(run, shift);
    }
}

static void run_remaining(Run *run, const sigset_t *interrupts) {
    run->interrupts = signalfd(-1, interrupts, SFD_CLOEXEC);
    if (run->interrupts < 0) {
        report_fault(run->diagnostics, "cannot watch for signals: %s", strerror(errno));
        return;
    }
    signal(SIGCHLD, SIG_DFL); // if ignored, as it may be inherited, workers leave no status
    struct pollfd *watched = NEW_ARRAY(run->arena, struct pollfd, run->options->parallel + 1);
    for (hire_workers(run); run->shifts.count; hire_workers(run))
        await_events(run, watched);
    close(run->interrupts);
}

bool batch_run(Arena *arena, const Batch *batch, const BatchOptions *options, Tally *tally,
               Diagnostics *diagnostics) {
    *tally = (Tally){.total = batch->jobs.count};
    Run run = {arena,
               diagnostics,
               batch,
               options,
               summary_open(arena, batch, options->output, diagnostics),
               .tally = tally};
    if (!run.summary)
        return false;
    if (!options->is_fresh)
        keep_settled(&run);
    // A bundle is about to be replaced, so no record of the earlier one may be left.
    if (!summary_write(run.summary))
        return false;

    sigset_t interrupts, mask_before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigprocmask(SIG_BLOCK, &interrupts, &mask_before);
    options->on_progress(options->context, tally, NULL);
    run_remaining(&run, &interrupts);
    bool is_written = summary_write(run.summary);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    return is_written && !diagnostics->error;
}
