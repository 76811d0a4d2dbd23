// A child process that does one task at a time within limits, so that a task fails alone.
#pragma once

#include <sys/types.h>

#include "web/store/events.h"
#include "web/web.h"

// Start with `Runner runner = {.limits = limits}`. The process starts when a task needs it, and
// belongs to the thread that gave the task.
typedef struct {
    const JobLimits *limits;
    pid_t process;
    int channel;
    int task_count;
} Runner;

typedef enum {
    RUN_GOING,
    RUN_DONE,
    RUN_FAILED,
    RUN_LOST, // the process was killed from outside, or did not start: another try may succeed
} RunState;

typedef struct {
    Arena *arena;
    Runner *runner;
    double started;
    RunState state;
    const char *report; // JSON: the latest progress or NULL, then the summary or the problem
    FileList parts;
} Run;

// `task` has the inputs that channel.h lists.
Run runner_begin(Arena *arena, Runner *runner, FileList task);
// Follows the run until it ends, `seconds` pass, or `watch`, which may be NULL, has an event.
void run_follow(Run *run, const Watch *watch, double seconds);
// Ends the run as failed.
void run_fail(Run *run, const char *detail);
// Kills the process, if there is one, and with it any task.
void runner_stop(Runner *runner);
