#include "web/work/runner.h"

#include <errno.h>
#include <microhttpd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/to_json.h"
#include "web/encode.h"
#include "web/problem.h"
#include "web/work/channel.h"

// Starting a process costs more than a small job, so one serves many. It is replaced after a
// failure or a long task, which may have left it unsound or large.
enum { MAX_TASKS = 1000 };
static const double LONG_TASK_SECONDS = 0.25;

enum { GRACE_SECONDS = 3, STALLED_MESSAGE_SECONDS = 30 };

static int spawn(int channel, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    // It inherits the service's blocked SIGINT and SIGTERM, so it outlasts a drain.
    char *words[] = {"p4span", RUNNER_COMMAND_NAME, NULL};
    int failure = posix_spawn(process, "/proc/self/exe", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// Returns 0 or an errno value.
static int start(Runner *runner) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    struct timeval patience = {.tv_sec = STALLED_MESSAGE_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    pid_t process;
    int failure = spawn(ends[1], &process);
    close(ends[1]);
    if (failure)
        close(ends[0]);
    else
        *runner = (Runner){runner->limits, process, ends[0], 0};
    return failure;
}

// Returns the process's wait status. One that is already dying keeps its own.
static int kill_and_reap(Runner *runner) {
    int status = 0;
    kill(runner->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(runner->process, &status, 0));
    close(runner->channel);
    runner->process = 0;
    return status;
}

void runner_stop(Runner *runner) {
    if (runner->process)
        kill_and_reap(runner);
}

void run_fail(Run *run, const char *detail) {
    runner_stop(run->runner);
    json_t *problem = problem_create(MHD_HTTP_INTERNAL_SERVER_ERROR, detail);
    run->state = RUN_FAILED;
    run->report = encode_json(run->arena, NULL, problem).bytes;
    run->parts = (FileList){0};
}

static void note_death(Run *run) {
    int memory_mib = run->runner->limits->memory_mib, status = kill_and_reap(run->runner);
    const char *cause = WIFSIGNALED(status)
                            ? strsignal(WTERMSIG(status))
                            : string_format(run->arena, "exit status %d", WEXITSTATUS(status));
    run_fail(run,
             string_format(run->arena,
                           "the job's process ended abruptly (%s); it may use %d MiB of memory",
                           cause, memory_mib));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        run->state = RUN_LOST;
}

static File encode_settings(Arena *arena, const JobLimits *limits) {
    json_t *controllers = json_array();
    EACH (controller, limits->controllers)
        json_array_append_new(controllers, text_to_json(*controller));
    return encode_json(arena, "settings",
                       json_pack("{si si so}", "seconds", limits->seconds, "memory_mib",
                                 limits->memory_mib, "controllers", controllers));
}

static struct pollfd channel_of(const Runner *runner) {
    return (struct pollfd){.fd = runner->channel, .events = POLLIN};
}

Run runner_begin(Arena *arena, Runner *runner, FileList task) {
    Run run = {arena, runner, .started = clock_seconds()};
    struct pollfd channel = channel_of(runner);
    if (runner->process && poll(&channel, 1, 0) != 0) // it died while idle
        runner_stop(runner);
    int failure = runner->process ? 0 : start(runner);
    FileList message = {0};
    EACH (input, task)
        PUSH(arena, &message, *input);
    PUSH(arena, &message, encode_settings(arena, runner->limits));
    if (failure) {
        run_fail(&run, string_format(arena, "cannot start a process: %s", strerror(failure)));
        run.state = RUN_LOST;
    } else if (!channel_send(runner->channel, message.at, message.count)) {
        note_death(&run);
    }
    return run;
}

static void take_message(Run *run) {
    Runner *runner = run->runner;
    FileList message = channel_receive(run->arena, runner->channel);
    if (!message.count) {
        note_death(run);
        return;
    }
    run->report = message.at[0].bytes;
    if (string_equal(message.at[0].name, MESSAGE_PROGRESS))
        return;
    run->state = string_equal(message.at[0].name, MESSAGE_DONE) ? RUN_DONE : RUN_FAILED;
    run->parts = (FileList){message.at + 1, message.count - 1, message.count - 1};
    if (run->state == RUN_FAILED || ++runner->task_count == MAX_TASKS ||
        clock_seconds() > run->started + LONG_TASK_SECONDS)
        runner_stop(runner);
}

void run_follow(Run *run, const Watch *watch, double seconds) {
    int limit = run->runner->limits->seconds;
    double until = clock_seconds() + seconds, deadline = run->started + 1.1 * limit + GRACE_SECONDS;
    while (run->state == RUN_GOING && clock_seconds() < until) {
        struct pollfd channel = channel_of(run->runner);
        Waking waking = watch_wait(watch, &channel, MIN(until, deadline) - clock_seconds());
        if (waking == WOKEN_BY_EVENT)
            return;
        if (waking == WOKEN_BY_OTHER)
            take_message(run);
        if (run->state == RUN_GOING && clock_seconds() >= deadline)
            run_fail(run,
                     string_format(
                         run->arena,
                         "the job overran the server's --max-time of %d s and was stopped", limit));
    }
}
