#include "cli/service_options.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#include "topologies/controllers.h"

enum { MAX_WORKERS = 1024, MAX_DAYS = 36500 };

bool read_whole_number(Invocation *call, int index, int least, int most, int *number) {
    const char *text = option_value(call, index);
    if (!text)
        return true;
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return (end > text && !*end && value >= least && value <= most) ||
           FAIL(call->diagnostics, (Place){0}, "--%s takes a whole number from %d to %d, not '%s'",
                call->command->options[index].name, least, most, text);
}

static bool read_retention(Invocation *call, double *days) {
    const char *text = option_value(call, RETENTION);
    if (!text)
        return true;
    char *end;
    *days = strtod(text, &end);
    return (!*end && *days > 0 && *days <= MAX_DAYS) ||
           FAIL(call->diagnostics, (Place){0},
                "--retention takes a number of days above 0, such as 30 or 0.5, not '%s'", text);
}

// As the XDG Base Directory Specification has it.
static const char *default_folder(Arena *arena) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return path_join(arena, state, "p4span");
    return path_join(arena, home && *home ? home : ".", ".local/state/p4span");
}

static bool read_store(Invocation *call, WorkOptions *options) {
    const char *folder = option_value(call, DATA), *url = option_value(call, DATABASE);
    options->data_folder = folder ? folder : default_folder(call->arena);
    options->database_url = url;
    if (folder && url)
        return FAIL(call->diagnostics, (Place){0}, "give --data or --database, not both");
    if (folder && !*folder)
        return FAIL(call->diagnostics, (Place){0}, "--data needs the name of a folder");
    return !url || string_starts_with(url, "postgresql://") ||
           string_starts_with(url, "postgres://") ||
           FAIL(call->diagnostics, (Place){0},
                "--database takes a URL such as postgresql://host/name; for SQLite, name a "
                "folder with --data");
}

static int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool read_work_options(Invocation *call, int least_workers, WorkOptions *options) {
    *options = (WorkOptions){
        .min_free_mib = 256,
        .workers = usable_cores(),
        .limits = {.seconds = 3600, .memory_mib = 4096, .controllers = call->values[CONTROLLER]},
    };
    EACH (controller, options->limits.controllers)
        if (!controller_is_named(*controller) || strpbrk(*controller, "@?#"))
            return FAIL(call->diagnostics, (Place){0},
                        "--controller takes a source such as onos+http://HOST:8181, with no login; "
                        "put that in ~/.netrc");
    return read_store(call, options) &&
           read_whole_number(call, MIN_FREE, 0, INT_MAX, &options->min_free_mib) &&
           read_whole_number(call, WORKERS, least_workers, MAX_WORKERS, &options->workers) &&
           read_whole_number(call, MAX_TIME, 1, 1000000, &options->limits.seconds) &&
           read_whole_number(call, MAX_MEMORY, 64, 1 << 24, &options->limits.memory_mib) &&
           read_retention(call, &options->retention_days);
}
