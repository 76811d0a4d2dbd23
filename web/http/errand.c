#include "web/http/errand.h"

static const double SECONDS_BETWEEN_LOOKS = 0.1;

static bool is_awaited(const Request *request) {
    struct pollfd hang_up = request_hang_up(request);
    return !request->api->is_closing && watch_wait(NULL, &hang_up, 0) == WOKEN_BY_TIME;
}

Reply run_errand(Request *request, Arena *scratch, FileList task, Run *run) {
    take_turn(&request->api->errands, scratch);
    Runner runner = {.limits = &crew_status(request->api->crew).options->limits};
    *run = runner_begin(scratch, &runner, task);
    do
        run_follow(run, NULL, SECONDS_BETWEEN_LOOKS);
    while (run->state == RUN_GOING && is_awaited(request));
    runner_stop(&runner);
    run->runner = NULL;
    if (run->state == RUN_GOING)
        return reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                           request->api->is_closing ? "the server is shutting down"
                                                    : "the client closed its connection");
    return run->state == RUN_DONE ? (Reply){0}
                                  : reply_problem(request, json_loads(run->report, 0, NULL));
}

Reply reply_part(const Request *request, const Run *run) {
    File part = run->parts.at[0];
    part.bytes = string_copy(request->arena, part.bytes, part.length);
    return reply_file("application/json", part);
}
