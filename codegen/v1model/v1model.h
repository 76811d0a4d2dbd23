// What the files that generate for v1model share.
#pragma once

#include "codegen/rewrite.h"

// support.c
const char *v1model_types(const Rewrite *rewrite);
const char *v1model_controls(const Rewrite *rewrite);
