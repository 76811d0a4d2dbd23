#include "web/http/errand.h"

enum { MAX_ERRAND_SECONDS = 60 };

Reply run_errand(Request *request, Arena *scratch, FileList task, Run *run) {
    take_turn(request, scratch);
    JobLimits limits = crew_status(request->api->crew).options->limits;
    limits.seconds = MIN(limits.seconds, MAX_ERRAND_SECONDS);
    Runner runner = {.limits = &limits};
    *run = runner_begin(scratch, &runner, task);
    while (run->state == RUN_GOING && !request->api->is_closing)
        run_follow(run, NULL, 1);
    runner_stop(&runner);
    run->runner = NULL;
    if (run->state == RUN_GOING)
        return reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is shutting down");
    return run->state == RUN_DONE ? (Reply){0}
                                  : reply_problem(request, json_loads(run->report, 0, NULL));
}

Reply reply_part(const Request *request, const Run *run) {
    File part = run->parts.at[0];
    part.bytes = string_copy(request->arena, part.bytes, part.length);
    return reply_file("application/json", part);
}
