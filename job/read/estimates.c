#include "job/read/estimates.h"

#include <math.h>

#include "job/read/software.h"

bool job_states(const Job *job, const char *resource) {
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (resources_find(&job->capacity[node], resource))
            return true;
    return false;
}

static Resources without(Arena *arena, const Resources *resources, const char *name) {
    Resources rest = {0};
    EACH (resource, *resources)
        if (!string_equal(resource->name, name))
            PUSH(arena, &rest, *resource);
    return rest;
}

static Resources less_header(Arena *arena, const Job *job, const Resources *capacity) {
    Resources left = {0};
    EACH (resource, *capacity) {
        double taken = job_reserved(job, resource->name);
        PUSH(arena, &left, (Resource){resource->name, fmax(resource->amount - taken, 0)});
    }
    return left;
}

static Segments with_stated_needs(Arena *arena, const Job *job) {
    bool has_stages = job_states(job, "stage"), has_memory = job_states(job, "memory");
    Segments segments = {0};
    EACH (segment, job->segments) {
        PUSH(arena, &segments, *segment);
        if (bits_has(job->slicing->estimated, (int)(segment - job->segments.at)) &&
            has_stages != has_memory)
            LAST(segments).needs = without(arena, &segment->needs, has_stages ? "memory" : "stage");
    }
    return segments;
}

void apply_estimates(Arena *arena, Job *job) {
    if (!job_reserved(job, "stage"))
        return;
    if (job->slicing->estimated)
        job->segments = with_stated_needs(arena, job);
    Resources *capacity = NEW_ARRAY(arena, Resources, job->topology->nodes.count);
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        capacity[node] = less_header(arena, job, &job->capacity[node]);
    job->capacity = capacity;
}

bool settle_estimates(const Reader *reader) {
    Job *job = reader->job;
    if (!job_reserved(job, "stage"))
        return true;
    if (job->slicing->estimated && !job_states(job, "stage") && !job_states(job, "memory")) {
        const Segment *first = &job->segments.at[bits_next(job->slicing->estimated, 0)];
        return FAIL(
            reader->diagnostics, first->place,
            "segment %d has no resource marker, so it needs an estimate in \"stage\" and "
            "\"memory\": give either in the job's \"capacity\", or mark the segment's needs",
            first->id);
    }
    apply_estimates(reader->arena, job);
    if (!job->slicing->estimated && job_states(job, "stage"))
        add_note(
            reader,
            string_format(reader->arena,
                          "On Tofino, each switch keeps stage %d of its capacity for the header.",
                          HEADER_HANDLING.stages));
    if (job->slicing->estimated)
        add_note(reader,
                 string_format(reader->arena,
                               "Needs are estimated, so each switch keeps stage %d, memory %g "
                               "of its capacity for the header.",
                               HEADER_HANDLING.stages, HEADER_HANDLING.memory));
    return true;
}
