// Errors as RFC 9457 problem details, without the title that a reply adds. Each function returns a
// new reference.
#pragma once

#include "base/json.h"

json_t *problem_create(int status, const char *detail);
// The error with its place and notes: 500 for a fault, and otherwise 422.
json_t *problem_from_diagnostics(const Diagnostics *diagnostics);
