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
