// The job's "previous" plan: the ports that it fixes, and what the planner should keep of it.
#pragma once

#include "job/read/reader.h"

// Reads it, and gives the job's topology the fabric ports that it lists.
MUST_CHECK bool read_previous(const Reader *reader, Topology *topology);
// NULL if the job has none.
const Previous *job_previous(Arena *arena, const Job *job);
static inline const StoredPlan *earlier_plan(const Job *job) {
    return job->deployed ? job->deployed : job->previous;
}
// Where the deployed plan, or else the previous one, cut the automatic code of the reader's
// program. NULL unless that code had so many pieces then too.
const Ints *earlier_cuts(const Reader *reader, int pieces);
