// A segment's needs are known only once it is sliced with its base, since the values that cross
// switches take stages too. So each size is read in full.
#include "job/read/model_cut.h"

#include "job/search.h"

enum { MOST_STAGES = 16 };

typedef enum { FIT_NOWHERE, FIT_ONE_BY_ONE, FIT_ALL } Fit;

typedef struct {
    const Reader *reader;
    bool (*read_rest)(const Reader *reader);
    double deadline;
    Job *best;
    Fit fit;
} Fitter;

static Job *copy_job(Arena *arena, const Job *job, int stages) {
    Job *copy = arena_copy(arena, job, sizeof *job);
    copy->notes = copy->inputs = (Strings){0};
    memset(&copy->programs, 0, sizeof copy->programs);
    EACH (note, job->notes)
        PUSH(arena, &copy->notes, *note);
    EACH (name, job->inputs)
        PUSH(arena, &copy->inputs, *name);
    EACH (program, job->programs) {
        PUSH(arena, &copy->programs, *program);
        LAST(copy->programs).model_stages = stages;
    }
    return copy;
}

// What some model has that the job does not state it for, or 0.
static int chosen_stages(const Job *job) {
    int stages = 0;
    EACH (program, job->programs)
        stages = MAX(stages, program->model_stages);
    return stages;
}

static bool has_model(const Reader *reader) {
    EACH (program, reader->job->programs) {
        Reader own = reader_for(reader, program);
        if (field_top(&own, "model").value)
            return true;
    }
    return false;
}

static bool fits_some_switch(const Job *job, const Segment *segment) {
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        bool fits = job->software[node];
        EACH (need, segment->needs)
            fits &= amount_fits(need->amount, resources_amount(&job->capacity[node], need->name));
        if (fits)
            return true;
    }
    return false;
}

static Fit fit_of(Arena *arena, const Job *job, double deadline) {
    EACH (segment, job->segments)
        if (!fits_some_switch(job, segment))
            return FIT_NOWHERE;
    Problem problem;
    if (!job_problem(arena, job, &problem, diagnostics_create(arena)))
        return FIT_ONE_BY_ONE;
    problem.is_best_effort = false;
    problem.deadline = deadline;
    return planner_rules_out(arena, &problem) ? FIT_ONE_BY_ONE : FIT_ALL;
}

static void try_size(Fitter *fitter, int stages) {
    Arena *arena = arena_child(fitter->reader->arena);
    Job *job = copy_job(arena, fitter->reader->job, stages);
    Diagnostics *unheard = diagnostics_create(arena);
    Fit fit = fitter->read_rest(&(Reader){arena, unheard, .job = job})
                  ? fit_of(arena, job, fitter->deadline)
                  : FIT_NOWHERE;
    // A trial that the deadline cut short shows nothing.
    if (fit <= fitter->fit || clock_seconds() > fitter->deadline) {
        arena_destroy(arena);
        return;
    }
    fitter->best = job;
    fitter->fit = fit;
}

// Nearest to the first size first. Returns false if time ran out.
static bool try_other_sizes(Fitter *fitter) {
    int first = chosen_stages(fitter->best);
    for (int turn = 2; turn < 2 * MOST_STAGES && fitter->fit != FIT_ALL; turn++) {
        int stages = first + (turn % 2 ? turn / 2 : -turn / 2);
        if (clock_seconds() > fitter->deadline)
            return false;
        if (stages >= 1 && stages <= MOST_STAGES)
            try_size(fitter, stages);
    }
    return true;
}

const Job *read_with_fitting_cut(const Reader *reader, bool (*read_rest)(const Reader *reader)) {
    if (!has_model(reader))
        return read_rest(reader) ? reader->job : NULL;
    double deadline = clock_seconds() + reader->job->time_limit / 2;
    Job *job = copy_job(reader->arena, reader->job, 0);
    if (!read_rest(&(Reader){reader->arena, reader->diagnostics, .job = job}))
        return NULL;
    job->cut_advice = "The model's \"stages\" sets the size of its segments.";
    // Rules name segments by their ids, which would mean other code under another cut.
    if (!chosen_stages(job) || job->deployed || job->barred || job->latency)
        return job;
    Fitter fitter = {reader, read_rest, deadline, job, fit_of(reader->arena, job, deadline)};
    bool has_tried_all = try_other_sizes(&fitter) && fitter.fit != FIT_ALL;
    fitter.best->cut_advice =
        has_tried_all ? "No other \"stages\" of the model gives a plan, but a smaller model may."
                      : job->cut_advice;
    return fitter.best;
}
