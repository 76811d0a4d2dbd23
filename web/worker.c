// A worker reads its job from a file in memory, and writes its result to another: the report, and
// for a job that is done a NUL, plan.json, another NUL and the archive.
#include "web/worker.h"

#include <errno.h>
#include <microhttpd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/disk.h"
#include "job/pipeline.h"
#include "job/to_json.h"
#include "web/archive.h"
#include "web/problem.h"
#include "web/web.h"

enum { MAX_JOB_SECONDS = 3600, GRACE_SECONDS = 60, MAX_JOB_GIB = 4, MAX_WARNINGS = 100 };

static int spawn(int input, Worker *worker) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, worker->output, STDOUT_FILENO);
    // In a process group of its own, the worker is spared the Ctrl-C that is meant for the server.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    char *words[] = {"p4span", WORKER_COMMAND_NAME, NULL};
    int failure =
        posix_spawn(&worker->process, "/proc/self/exe", &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool worker_start(File job, Worker *worker) {
    int input = memfd_create("job", MFD_CLOEXEC);
    if (input < 0)
        return false;
    worker->output = memfd_create("result", MFD_CLOEXEC);
    bool is_ready = worker->output >= 0 && disk_write_all(input, job.bytes, job.length);
    int failure = is_ready ? spawn(input, worker) : errno;
    close(input);
    if (failure && worker->output >= 0)
        close(worker->output);
    errno = failure;
    return is_ready && !failure;
}

void worker_wait(const Worker *worker) {
    siginfo_t ending;
    TEMP_FAILURE_RETRY(waitid(P_PID, worker->process, &ending, WEXITED | WNOWAIT));
}

JobResult result_of_fault(Arena *arena, const char *detail) {
    Text report = {.arena = arena};
    json_t *problem = problem_create(MHD_HTTP_INTERNAL_SERVER_ERROR, detail);
    text_append_json(&report, json_pack("{so}", "error", problem), 0);
    return (JobResult){JOB_FAILED, {[PART_REPORT] = {NULL, report.bytes, report.length}}};
}

static JobResult split_output(File output) {
    JobResult result = {JOB_FAILED, {[PART_REPORT] = {NULL, output.bytes, strlen(output.bytes)}}};
    if (result.parts[PART_REPORT].length == output.length)
        return result;
    const char *plan = strchr(output.bytes, '\0') + 1, *archive = strchr(plan, '\0') + 1;
    result.state = JOB_DONE;
    result.parts[PART_PLAN] = (File){NULL, plan, archive - 1 - plan};
    result.parts[PART_ARCHIVE] = (File){NULL, archive, output.bytes + output.length - archive};
    return result;
}

static const char *describe_death(Arena *arena, int status) {
    if (WIFEXITED(status))
        return string_format(arena, "the worker exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return "the worker overran its time and was stopped";
    return string_format(arena, "the worker was ended by SIG%s", sigabbrev_np(WTERMSIG(status)));
}

JobResult worker_collect(Arena *arena, const Worker *worker) {
    int status = 0;
    File output;
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    bool has_output = status == 0 && disk_read_all(arena, worker->output, &output);
    close(worker->output);
    return has_output ? split_output(output)
                      : result_of_fault(arena, describe_death(arena, status));
}

static void limit_self(void) {
    prctl(PR_SET_NAME, "p4span-worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(MAX_JOB_SECONDS + GRACE_SECONDS);
#ifndef __SANITIZE_ADDRESS__ // the sanitizer reserves terabytes of address space
    struct rlimit memory;
    getrlimit(RLIMIT_AS, &memory);
    memory.rlim_cur = MIN(memory.rlim_cur, (rlim_t)MAX_JOB_GIB << 30);
    setrlimit(RLIMIT_AS, &memory);
#endif
}

static json_t *report_outcome(const Plan *plan, const Diagnostics *diagnostics) {
    json_t *report = json_pack("{ss}", "status", plan_status_name(plan->status));
    if (plan->reason)
        json_object_set_new(report, "reason", text_to_json(plan->reason));
    if (plan_has_placement(plan)) {
        json_object_set_new(report, "cost", number_to_json(plan->cost));
        json_object_set_new(report, "lower_bound", number_to_json(plan->lower_bound));
    }
    json_t *warnings = json_array();
    for (size_t i = 0; i < MIN(diagnostics->warnings.count, MAX_WARNINGS); i++)
        json_array_append_new(warnings, diagnostic_to_json(diagnostics->warnings.at[i]));
    json_object_set_new(report, "warnings", warnings);
    return report;
}

static json_t *report_failure(const Diagnostics *diagnostics) {
    int status =
        diagnostics->is_fault ? MHD_HTTP_INTERNAL_SERVER_ERROR : MHD_HTTP_UNPROCESSABLE_CONTENT;
    return json_pack("{so}", "error", problem_from_diagnostic(status, diagnostics->error));
}

static Text run_job(Arena *arena, File job) {
    Diagnostics *diagnostics = diagnostics_create(arena);
    // With no folder, the job can read only the files that came with it.
    JobRequest request = {
        .source = source_create(arena, "job.json", job.bytes, job.length),
        .started = clock_seconds(),
        .max_seconds = MAX_JOB_SECONDS,
    };
    const Outcome *outcome = job_run(arena, &request, diagnostics);
    Text output = {.arena = arena}, archive = {.arena = arena};
    if (!outcome || !archive_pack(&outcome->bundle, &archive, diagnostics)) {
        text_append_json(&output, report_failure(diagnostics), 0);
        return output;
    }
    const File *plan = &outcome->bundle.at[0];
    text_append_json(&output, report_outcome(outcome->plan, diagnostics), 0);
    text_append_bytes(&output, "", 1);
    text_append_bytes(&output, plan->bytes, plan->length);
    text_append_bytes(&output, "", 1);
    text_append_bytes(&output, archive.bytes, archive.length);
    return output;
}

bool worker_main(Arena *arena, Diagnostics *diagnostics) {
    limit_self();
    File job;
    if (disk_read_all(arena, STDIN_FILENO, &job)) {
        Text output = run_job(arena, job);
        if (disk_write_all(STDOUT_FILENO, output.bytes, output.length))
            return true;
    }
    report_fault(diagnostics, "the worker cannot reach its server: %s", strerror(errno));
    return false;
}
