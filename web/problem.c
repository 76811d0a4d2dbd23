#include "web/problem.h"

#include <microhttpd.h>

#include "job/to_json.h"

json_t *problem_from_diagnostic(int status, const Diagnostic *error) {
    json_t *problem = json_pack("{ss ss si}", "type", "about:blank", "title",
                                MHD_get_reason_phrase_for(status), "status", status);
    json_object_update_new(problem, diagnostic_to_json(error));
    return problem;
}

json_t *problem_create(int status, const char *detail) {
    return problem_from_diagnostic(status, &(Diagnostic){.message = detail});
}
