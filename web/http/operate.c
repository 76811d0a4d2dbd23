// The routes that answer at once about a plan that is deployed.
#include "web/http/errand.h"
#include "web/http/jobs.h"
#include "web/http/routes.h"
#include "web/work/channel.h"

static Reply answer_with(Request *request, FileList task) {
    Arena *scratch = arena_child(request->arena);
    Run run;
    Reply reply = run_errand(request, scratch, task, &run);
    if (!reply.status)
        reply = reply_part(request, &run);
    arena_destroy(scratch);
    return reply;
}

Reply check_job(Request *request) {
    File plan = {0}, question = request_body(request);
    Reply refusal = read_result(request, PART_PLAN, &plan);
    if (refusal.status)
        return refusal;
    const File *job = jobs_read_input(&request->session, request->id);
    if (!job)
        return reply_missing(request, "job");
    File task[] = {{MESSAGE_CHECK, job->bytes, job->length},
                   {"plan.json", plan.bytes, plan.length},
                   {"check.json", question.bytes, question.length}};
    return answer_with(request, (FileList){task, COUNT_OF(task), COUNT_OF(task)});
}

Reply send_diff(Request *request) {
    const char *from = request_query(request, "from");
    File result = {0};
    Reply refusal = read_result(request, from ? PART_PLAN : PART_DIFF, &result);
    if (refusal.status)
        return refusal;
    if (!from)
        return reply_file("application/json", result);
    const File *old =
        id_is_well_formed(from) ? jobs_read_part(&request->session, from, PART_PLAN) : NULL;
    if (!old)
        return reply_missing(request, "plan to compare with");
    File task[] = {{MESSAGE_DIFF, old->bytes, old->length},
                   {"plan.json", result.bytes, result.length}};
    return answer_with(request, (FileList){task, COUNT_OF(task), COUNT_OF(task)});
}
