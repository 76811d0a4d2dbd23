// Errors as RFC 9457 problem details. Each function returns a new reference.
#pragma once

#include "base/json.h"

json_t *problem_create(int status, const char *detail);
// Adds the error's place and notes.
json_t *problem_from_diagnostic(int status, const Diagnostic *error);
