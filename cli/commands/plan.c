#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/summary.h"
#include "job/destination.h"
#include "job/disk.h"
#include "job/search.h"

enum { OUTPUT, EXPORT_LP, QUIET };

static const double SECONDS_BEFORE_PROGRESS = 0.5, SECONDS_BETWEEN_PROGRESS = 0.1;
#define CLEAR_LINE "\r\033[K"

typedef struct {
    double started, next_line_at;
    bool is_shown, is_searching, has_line;
} Watch;

// A signal handler has no other way to reach the search.
static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number __attribute__((unused))) {
    is_interrupted = true;
}

static void handle_interrupts(void (*handler)(int)) {
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
}

static void show_progress(Watch *watch, Progress progress) {
    double now = clock_seconds();
    if (now < watch->next_line_at)
        return;
    watch->next_line_at = now + SECONDS_BETWEEN_PROGRESS;
    watch->has_line = true;
    fprintf(stderr, CLEAR_LINE "%.1f s  %s: ", now - watch->started, progress.phase);
    if (isfinite(progress.cost))
        fprintf(stderr, "cost %.7g, bound %.7g (Ctrl-C keeps it)", progress.cost,
                progress.lower_bound);
    else
        fputs("no plan yet", stderr);
}

static bool watch_search(void *context, Progress progress) {
    Watch *watch = context;
    // Before the search there is nothing to keep, so the signals have their usual effect.
    if (!watch->is_searching)
        handle_interrupts(note_interrupt);
    watch->is_searching = true;
    if (watch->is_shown)
        show_progress(watch, progress);
    return !is_interrupted;
}

static bool write_files(Invocation *call, const Destination *destination, const Outcome *outcome) {
    Strings inputs = job_input_paths(call->arena, outcome->job);
    const char *model = option_value(call, EXPORT_LP);
    if (model && disk_is_among(model, &inputs))
        return FAIL(call->diagnostics, (Place){0},
                    "--export-lp would replace '%s', which the job reads", model);
    if (!destination_write(call->arena, destination, &outcome->bundle, &inputs, call->diagnostics))
        return false;
    handle_interrupts(SIG_DFL);
    return !model || job_export_lp(call->arena, outcome->job, model, call->diagnostics);
}

static ExitStatus run_plan(Invocation *call) {
    const char *folder = option_value(call, OUTPUT);
    if (!folder) {
        report_error(call->diagnostics, (Place){0}, "say where the bundle goes, with -o DIR");
        return EXIT_BAD_INPUT;
    }
    bool is_quiet = option_value(call, QUIET);
    Watch watch = {.started = clock_seconds(), .is_shown = !is_quiet && isatty(STDERR_FILENO)};
    watch.next_line_at = watch.started + SECONDS_BEFORE_PROGRESS;
    JobRequest request = {
        .source = read_operand(call),
        .folder = path_folder(call->arena, call->operand),
        .started = watch.started,
        .on_progress = watch_search,
        .context = &watch,
    };
    const Destination *destination =
        request.source ? destination_open(call->arena, folder, call->diagnostics) : NULL;
    const Outcome *outcome = destination ? job_run(call->arena, &request, call->diagnostics) : NULL;
    if (watch.has_line)
        fputs(CLEAR_LINE, stderr);
    if (!outcome || !write_files(call, destination, outcome))
        return failure_status(call);
    if (is_interrupted)
        report_warning(call->diagnostics, (Place){0}, "the search was interrupted");
    if (!is_quiet)
        say_summary(call, outcome, clock_seconds() - watch.started, folder);
    if (plan_has_placement(outcome->plan))
        return EXIT_DONE;
    return outcome->plan->status == PLAN_INFEASIBLE ? EXIT_INFEASIBLE : EXIT_NO_PLAN;
}

const Command PLAN_COMMAND = {
    .name = "plan",
    .operand = "JOB.json",
    .usage = "-o DIR [--export-lp FILE] [--quiet]",
    .summary = "Slice a program, place its segments and write each switch's P4.",
    .details = "Plans the job and writes its bundle: plan.json, the programs and each switch's\n"
               "entries. DIR must be new, empty or an earlier bundle, which is kept as DIR~1 if\n"
               "you have edited it or the job now has no placement. Ctrl-C or SIGTERM ends a long\n"
               "search and writes the best plan so far.",
    .example = "p4span plan examples/classifier/job.json -o bundle",
    .options = {[OUTPUT] = {"output", 'o', "DIR", "where the bundle goes"},
                [EXPORT_LP] = {"export-lp", 0, "FILE", "also write the model, for other solvers"},
                [QUIET] = {"quiet", 'q', NULL, "print only warnings and errors"}},
    .run = run_plan,
};
