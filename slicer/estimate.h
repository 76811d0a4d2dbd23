// Estimates the stages and memory that code needs, by placing it in a pipeline built like Tofino's.
#pragma once

#include "slicer/trace.h"

typedef struct Estimator Estimator;

Estimator *estimator_create(Arena *arena, const Trace *trace);
// Forgets the steps that were added.
void estimator_reset(Estimator *estimator);
// Adds whole statements' steps, which must follow those added before.
void estimator_add(Estimator *estimator, int first_step, int end_step);
// Neither part is ever zero.
Estimate estimator_result(const Estimator *estimator);
