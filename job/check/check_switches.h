// The part of a check that follows no path: segments, capacity, rules, programs and ports.
#pragma once

#include "job/check/check.h"

// `topology` is the job's, without what is down.
Flaws check_switches(Arena *arena, const Job *job, const Topology *topology, const StoredPlan *plan,
                     const PlanMatch *match);
