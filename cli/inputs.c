#include "cli/inputs.h"

#include <sys/stat.h>

#include "job/bundle.h"

const Job *read_operand_as_job(Invocation *call) {
    const Source *source = read_operand(call);
    return source ? job_read(call->arena, source, path_folder(call->arena, call->operand),
                             (Strings){0}, call->diagnostics)
                  : NULL;
}

const StoredPlan *read_named_plan(Invocation *call, const char *name) {
    struct stat status;
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        name = path_join(call->arena, name, PLAN_FILE);
    const Source *source = read_named_file(call, name);
    return source ? stored_plan_read(call->arena, source, call->diagnostics) : NULL;
}
