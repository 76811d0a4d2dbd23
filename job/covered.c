#include "job/covered.h"

static int node_named(const Job *job, const json_t *pair, const char *key) {
    const char *id = json_string_value(json_object_get(pair, key));
    return id ? map_get_name(&job->topology->node_by_id, id) : -1;
}

const Job *job_covered_by(Arena *arena, const Job *job, const json_t *plan) {
    const json_t *listed = json_object_get(plan, "uncovered");
    if (!job->is_best_effort || !json_array_size(listed))
        return job;
    Job *covered = arena_copy(arena, job, sizeof *job);
    covered->programs.at =
        arena_copy(arena, job->programs.at, job->programs.count * sizeof(JobProgram));
    covered->traffic =
        (Traffic){.min_switches = job->traffic.min_switches, .routing = job->traffic.routing};
    EACH (program, covered->programs) {
        Pairs pairs = {0};
        for (size_t i = 0; i < json_array_size(listed); i++) {
            const json_t *pair = json_array_get(listed, i);
            if (json_number_value(json_object_get(pair, "program")) == program->id)
                PUSH(arena, &pairs,
                     (Pair){node_named(job, pair, "from"), node_named(job, pair, "to")});
        }
        program->traffic = traffic_without_pairs(arena, &program->traffic, &pairs);
        EACH (flow, program->traffic.flows)
            PUSH(arena, &covered->traffic.flows, *flow);
    }
    return covered;
}
