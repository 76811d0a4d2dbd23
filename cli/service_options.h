// The options that `serve` and `worker` share.
#pragma once

#include "cli/cli.h"
#include "web/web.h"

enum {
    DATA,
    MIN_FREE,
    DATABASE,
    WORKERS,
    MAX_TIME,
    MAX_MEMORY,
    CONTROLLER,
    RETENTION,
    WORK_OPTION_COUNT
};

// clang-format off
#define WORK_OPTIONS                                                                               \
    [DATA] = {"data", 0, "DIR", "keep jobs in SQLite here (~/.local/state/p4span)"},               \
    [MIN_FREE] = {"min-free", 0, "MIB", "take no job once its disk has less room (256)"},          \
    [DATABASE] = {"database", 0, "URL", "keep jobs in PostgreSQL instead: postgresql://..."},      \
    [WORKERS] = {"workers", 0, "N", "jobs that run at once (one for each core)"},                  \
    [MAX_TIME] = {"max-time", 0, "SECONDS", "the longest time_limit of a job (3600)"},             \
    [MAX_MEMORY] = {"max-memory", 0, "MIB", "the memory of a job (4096)"},                         \
    [CONTROLLER] = {"controller", 0, "SOURCE", "a controller that jobs may name; repeatable"},     \
    [RETENTION] = {"retention", 0, "DAYS", "remove jobs this long after they end (never)"}
// clang-format on

MUST_CHECK bool read_work_options(Invocation *call, int least_workers, WorkOptions *options);
// Leaves `number` as it is if the option was not given.
MUST_CHECK bool read_whole_number(Invocation *call, int index, int least, int most, int *number);
