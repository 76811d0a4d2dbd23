// Runs each job in a process of its own, so that one that crashes fails alone. A child writes its
// record to a file in memory.
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/attempt.h"
#include "batch/summary.h"
#include "job/disk.h"
#include "job/to_json.h"

enum { CHILD_DONE = 0, CHILD_BROKEN = 1, CHILD_LOST_SERVER = 2 };

typedef struct {
    pid_t process;
    int output;
    size_t job;
} Child;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Batch *batch;
    const BatchOptions *options;
    Summary *summary;
    Tally *tally;
    VEC(Child) children;
    bool is_stopping, is_journal_broken;
    sigset_t awaited, mask_before;
} Run;

// In a child. A signal handler has no other way to reach the client.
static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number __attribute__((unused))) {
    is_interrupted = true;
}

static Attempt attempt_of(const Run *run, size_t job) {
    return (Attempt){run->batch, run->options, &run->batch->jobs.at[job],
                     .is_interrupted = &is_interrupted};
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
        Arena *scratch = arena_child(run->arena);
        Attempt attempt = attempt_of(run, job);
        json_t **record = &run->summary->records[job];
        if (run->options->is_fresh || !attempt_is_settled(scratch, &attempt, *record))
            *record = NULL;
        else
            count(run->tally, *record);
        arena_destroy(scratch);
    }
    run->tally->kept = run->tally->ended;
}

static int be_child(const Run *run, Child child) {
    // The parent alone decides what an interruption means. A job on a server must be cancelled.
    close(run->summary->lock);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, run->options->server ? note_interrupt : SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &run->mask_before, NULL);
    Attempt attempt = attempt_of(run, child.job);
    Text record = {.arena = run->arena};
    text_append_json(&record, attempt_run(run->arena, &attempt), 0);
    if (!disk_write_all(child.output, record.bytes, record.length))
        return CHILD_BROKEN;
    return attempt.is_server_lost ? CHILD_LOST_SERVER : CHILD_DONE;
}

static void stop(Run *run) {
    run->is_stopping = true;
    EACH (child, run->children)
        kill(child->process, SIGTERM);
}

static void start(Run *run, size_t job) {
    Child child = {.output = memfd_create("record", MFD_CLOEXEC), .job = job};
    child.process = child.output < 0 ? -1 : fork();
    if (child.process == 0)
        _exit(be_child(run, child));
    if (child.process > 0) {
        PUSH(run->arena, &run->children, child);
        return;
    }
    report_fault(run->diagnostics, "cannot start a job: %s", strerror(errno));
    if (child.output >= 0)
        close(child.output);
    stop(run);
}

static json_t *record_of(Arena *arena, const Run *run, Child child, int status) {
    File output;
    json_t *record = disk_read_all(arena, child.output, &output)
                         ? json_loadb(output.bytes, output.length, 0, NULL)
                         : NULL;
    if (record)
        return record;
    Attempt attempt = attempt_of(run, child.job);
    Diagnostic death = {.message = "the job's process ended without a result"};
    if (WIFSIGNALED(status))
        death.message = string_format(arena, "the job's process was ended by SIG%s",
                                      sigabbrev_np(WTERMSIG(status)));
    return attempt_failure(arena, &attempt, &death);
}

static void finish(Run *run, Child child, int status) {
    Arena *scratch = arena_child(run->arena);
    json_t *record = record_of(scratch, run, child, status);
    close(child.output);
    if (!run->is_stopping && WIFEXITED(status) && WEXITSTATUS(status) == CHILD_LOST_SERVER) {
        report_fault(run->diagnostics, "%s", record_message(scratch, record));
        stop(run);
    }
    // A job that was stopped has not failed.
    if (run->is_journal_broken || (run->is_stopping && json_object_get(record, "error"))) {
        json_decref(record);
    } else if (summary_add(run->summary, child.job, record)) {
        count(run->tally, record);
        run->options->on_progress(run->options->context, run->tally, record);
    } else {
        // No record may follow one that was written in part.
        run->is_journal_broken = true;
        stop(run);
    }
    arena_destroy(scratch);
}

static void await_event(Run *run) {
    int received = sigwaitinfo(&run->awaited, NULL), status = 0;
    if (received == SIGINT || received == SIGTERM)
        stop(run);
    for (size_t i = run->children.count; i-- > 0;) {
        Child child = run->children.at[i];
        if (waitpid(child.process, &status, WNOHANG) == 0)
            continue;
        run->children.at[i] = run->children.at[--run->children.count];
        finish(run, child, status);
    }
}

static void run_remaining(Run *run) {
    for (size_t job = 0; job < run->batch->jobs.count && !run->is_stopping; job++) {
        if (!run->summary->records[job])
            start(run, job);
        while (run->children.count >= (size_t)run->options->parallel)
            await_event(run);
    }
    while (run->children.count)
        await_event(run);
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
    keep_settled(&run);
    // A bundle is about to be replaced, so no record of the earlier one may be left.
    if (!summary_write(run.summary))
        return false;

    sigemptyset(&run.awaited);
    sigaddset(&run.awaited, SIGCHLD);
    sigaddset(&run.awaited, SIGINT);
    sigaddset(&run.awaited, SIGTERM);
    signal(SIGCHLD, SIG_DFL); // if ignored, as it may be inherited, it is never sent
    sigprocmask(SIG_BLOCK, &run.awaited, &run.mask_before);
    options->on_progress(options->context, tally, NULL);
    run_remaining(&run);
    bool is_written = summary_write(run.summary);
    sigprocmask(SIG_SETMASK, &run.mask_before, NULL);
    return is_written && !diagnostics->error;
}
