#include "web/problem.h"

#include <microhttpd.h>

#include "job/to_json.h"

static json_t *problem_from(int status, const Diagnostic *error) {
    json_t *problem = diagnostic_to_json(error);
    json_object_set_new(problem, "status", json_integer(status));
    return problem;
}

json_t *problem_create(int status, const char *detail) {
    return problem_from(status, &(Diagnostic){.message = detail});
}

json_t *problem_from_diagnostics(const Diagnostics *diagnostics) {
    return problem_from(diagnostics->is_fault ? MHD_HTTP_INTERNAL_SERVER_ERROR
                                              : MHD_HTTP_UNPROCESSABLE_CONTENT,
                        diagnostics->error);
}
