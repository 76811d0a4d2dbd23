#include "cli/inputs.h"

#include <sys/stat.h>

#include "job/bundle.h"

const Job *read_operand_as_job(Invocation *call, const StoredPlan *deployed) {
    const Source *source = read_operand(call);
    return source ? job_read_deployed(call->arena, source, path_folder(call->arena, call->operand),
                                      (Strings){0}, deployed, call->diagnostics)
                  : NULL;
}

const Job *read_job_of_bundle(Invocation *call) {
    Invocation quiet = *call;
    quiet.diagnostics = diagnostics_create(call->arena);
    return read_operand_as_job(call, read_named_plan(&quiet, call->second_operand));
}

const StoredPlan *read_named_plan(Invocation *call, const char *name) {
    struct stat status;
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        name = path_join(call->arena, name, PLAN_FILE);
    const Source *source = read_named_file(call, name);
    return source ? stored_plan_read(call->arena, source, call->diagnostics) : NULL;
}
