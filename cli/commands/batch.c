#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/summary.h"
#include "cli/cli.h"

enum { OUTPUT, SERVER, PARALLEL, FRESH, QUIET };
enum { PARALLEL_ON_SERVER = 16, MAX_PARALLEL = 256, MAX_MESSAGE_BYTES = 200, BAR_COLUMNS = 24 };

#define CLEAR_LINE "\r\033[K"

typedef struct {
    Arena *arena;
    double started;
    bool is_quiet, is_terminal;
} Display;

static const char *tally_phrase(Arena *arena, const Tally *tally) {
    Text text = {.arena = arena};
    text_printf(&text, "%zu planned", tally->planned);
    if (tally->infeasible)
        text_printf(&text, ", %zu infeasible", tally->infeasible);
    if (tally->unknown)
        text_printf(&text, ", %zu out of time", tally->unknown);
    if (tally->failed)
        text_printf(&text, ", %zu failed", tally->failed);
    return text_string(&text);
}

static void show_record(Arena *arena, const Tally *tally, const json_t *record) {
    json_t *cost = json_object_get(record, "cost");
    const char *message = record_message(arena, record);
    const char *outcome =
        cost ? string_format(arena, "cost %.7g", json_number_value(cost))
             : string_copy(arena, message, MIN(strcspn(message, "\n"), MAX_MESSAGE_BYTES));
    fprintf(stderr, "[%zu/%zu] %s: %s, %s\n", tally->ended, tally->total,
            json_string_value(json_object_get(record, "name")),
            string_printable(arena, json_string_value(json_object_get(record, "status"))),
            string_printable(arena, outcome));
}

static void show_bar(Arena *arena, const Display *display, const Tally *tally) {
    Text bar = {.arena = arena};
    for (size_t column = 0; column < BAR_COLUMNS; column++)
        text_append(&bar, column * tally->total < tally->ended * BAR_COLUMNS ? "#" : ".");
    text_printf(&bar, " %zu/%zu", tally->ended, tally->total);
    if (tally->ended > tally->kept)
        text_printf(&bar, ", about %.0f s left",
                    (clock_seconds() - display->started) * (tally->total - tally->ended) /
                        (tally->ended - tally->kept));
    fputs(text_string(&bar), stderr);
}

static void show_progress(void *context, const Tally *tally, const json_t *record) {
    const Display *display = context;
    Arena *scratch = arena_child(display->arena);
    if (display->is_terminal)
        fputs(CLEAR_LINE, stderr);
    if (record && (!display->is_quiet || json_object_get(record, "error")))
        show_record(scratch, tally, record);
    if (display->is_terminal)
        show_bar(scratch, display, tally);
    arena_destroy(scratch);
}

static bool read_parallel(Invocation *call, BatchOptions *options) {
    const char *given = option_value(call, PARALLEL);
    if (!given) {
        cpu_set_t cores;
        int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
        options->parallel = option_value(call, SERVER) ? PARALLEL_ON_SERVER : count;
        return true;
    }
    char *end;
    long count = strtol(given, &end, 10);
    options->parallel = (int)count;
    return (!*end && count >= 1 && count <= MAX_PARALLEL) ||
           FAIL(call->diagnostics, (Place){0}, "--parallel takes a number from 1 to %d, not '%s'",
                MAX_PARALLEL, given);
}

static bool read_options(Invocation *call, BatchOptions *options) {
    const char *url = option_value(call, SERVER);
    options->output = option_value(call, OUTPUT);
    options->is_fresh = option_value(call, FRESH);
    if (!options->output)
        return FAIL(call->diagnostics, (Place){0}, "say where the results go, with -o DIR");
    if (!read_parallel(call, options))
        return false;
    if (url)
        options->server = client_connect(call->arena, url, call->diagnostics);
    return !url || options->server;
}

static void say_tally(Invocation *call, const Tally *tally, const char *folder, double seconds) {
    say(call, "%s in %.1f s: %s", counted(call->arena, tally->ended, "job", "jobs"), seconds,
        tally_phrase(call->arena, tally));
    if (tally->kept)
        say_row(call, "kept", "%zu from an earlier run", tally->kept);
    say_row(call, "summary", "%s and summary.jsonl", path_join(call->arena, folder, "summary.csv"));
    say_row(call, "bundles", "%s", path_join(call->arena, folder, BUNDLES_FOLDER));
}

static ExitStatus run_batch(Invocation *call) {
    Display display = {call->arena, clock_seconds(), .is_quiet = option_value(call, QUIET)};
    display.is_terminal = !display.is_quiet && isatty(STDERR_FILENO);
    BatchOptions options = {.on_progress = show_progress, .context = &display};
    const Batch *batch = batch_read(call->arena, call->operand, call->diagnostics);
    if (!batch || !read_options(call, &options))
        return failure_status(call);
    Tally tally;
    bool has_run = batch_run(call->arena, batch, &options, &tally, call->diagnostics);
    if (display.is_terminal)
        fputs(CLEAR_LINE, stderr);
    if (!has_run)
        return failure_status(call);
    if (!display.is_quiet)
        say_tally(call, &tally, options.output, clock_seconds() - display.started);
    if (tally.ended < tally.total)
        report_warning(call->diagnostics, (Place){0},
                       "interrupted with %s left; the same command resumes",
                       counted(call->arena, tally.total - tally.ended, "job", "jobs"));
    return tally.failed || tally.ended < tally.total ? EXIT_FAULT : EXIT_DONE;
}

const Command BATCH_COMMAND = {
    .name = "batch",
    .operand = "BATCH.json|FOLDER",
    .usage = "-o DIR [--server URL] [--parallel N] [--fresh] [--quiet]",
    .summary = "Plan many jobs, or a matrix of programs, topologies and settings.",
    .details = "Plans every job in FOLDER, or those that a batch file describes:\n"
               "\n"
               "  {\"jobs\": [\"firewall.json\", \"classifier.json\"],\n"
               "   \"matrix\": {\"topology\": [\"sites/*.graphml\"],\n"
               "              \"capacity\": [{\"stage\": 4}, {\"stage\": 8}]}}\n"
               "\n"
               "DIR gets summary.csv, summary.jsonl and a bundle for each job. A job that fails\n"
               "stops no other, and makes the exit status 1. Run again, the command plans only\n"
               "the jobs that are new, changed, failed or unfinished.",
    .example = "p4span batch examples -o results",
    .options = {[OUTPUT] = {"output", 'o', "DIR", "where the results go"},
                [SERVER] = {"server", 0, "URL", "plan on this service; P4SPAN_TOKEN has its token"},
                [PARALLEL] = {"parallel", 'j', "N", "jobs at once: one a core, or 16 on a service"},
                [FRESH] = {"fresh", 0, NULL, "plan every job again"},
                [QUIET] = {"quiet", 'q', NULL, "print only the jobs that fail"}},
    .run = run_batch,
};
