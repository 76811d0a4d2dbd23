#include "job/search.h"

#include <limits.h>
#include <math.h>

#include "codegen/layout.h"
#include "job/deployment.h"
#include "job/read/previous.h"

// The part of the time limit that is kept back for generating and writing the bundle.
static double seconds_after_search(const Job *job) {
    const double seconds_per_switch_file = 1e-4;
    double writing = job->slicing ? job->topology->nodes.count * seconds_per_switch_file : 0;
    return MIN(0.01 * job->time_limit + writing, 0.25 * job->time_limit);
}

static HeaderValue header_value(const CarriedValue *value, int offset) {
    return (HeaderValue){value->bits, value->from_first_switch, value->writers, value->readers,
                         offset};
}

// The header under which no value crosses a link: the previous one if that is of use, or else the
// smallest.
static Layout idle_layout(Arena *arena, const Job *job, const Deployment *deployment) {
    Layout layout;
    bool is_small =
        layout_plan(arena, job->slicing, deployment, false, &layout, diagnostics_create(arena));
    return is_small ? layout : (Layout){0};
}

static bool limit_header(Arena *arena, const Job *job, HeaderLimit *limit,
                         Diagnostics *diagnostics) {
    if (!job->max_header_bytes)
        return true;
    int least = idle_layout(arena, job, &(Deployment){0}).header_bytes;
    if (job->max_header_bytes < least)
        return FAIL(
            diagnostics, job_key_place(job, "max_header_bytes"),
            "the header takes %d bytes before it carries any value, so \"max_header_bytes\" "
            "cannot be less",
            least);
    limit->max_bits = (job->max_header_bytes - least) * CHAR_BIT / WORD_BITS * WORD_BITS;
    EACH (value, job->slicing->carried)
        PUSH(arena, &limit->values, header_value(value, 0));
    return true;
}

// As Previous.layout has it.
static const HeaderLimit *previous_layout(Arena *arena, const Job *job) {
    if (!job->slicing || !job->previous->has_code)
        return NULL;
    size_t count = job->topology->nodes.count;
    Plan idle = {.held = NEW_ARRAY(arena, Bits, count),
                 .is_ingress = NEW_ARRAY(arena, bool, count),
                 .ingress_of = NEW_ARRAY(arena, ProgramSet, count)};
    Deployment deployment = job_deployment(arena, job, &idle, 0);
    Layout layout = idle_layout(arena, job, &deployment);
    HeaderLimit limit = {.max_bits = INT_MAX,
                         .is_fixed =
                             layout.cut && layout.header.version == deployment.previous->version};
    for (size_t i = 0; limit.is_fixed && i < layout.cut->values.count; i++) {
        const CarriedValue *value = &layout.cut->values.at[i];
        if (value->from_first_switch || bits_count(value->writers | value->readers) > 1)
            PUSH(arena, &limit.values, header_value(value, layout.slots[i].offset));
    }
    return arena_copy(arena, &limit, sizeof limit);
}

bool job_problem(Arena *arena, const Job *job, Problem *problem, Diagnostics *diagnostics) {
    *problem = (Problem){
        .topology = job->topology,
        .capacity = job->capacity,
        .traffic = job->traffic,
        .traffic_place = job_key_place(job, traffic_key(job)),
        .segments = job->segments,
        .barred = job->barred,
        .latency = job->latency,
        .max_hops = job->max_hops,
        .weights = job->weights,
        .gap = job->gap,
        .previous = job_previous(arena, job),
        .survives = job->survives,
        .is_best_effort = job->is_best_effort,
        .cut_advice = job->cut_advice,
    };
    for (size_t i = 0; job_lists_programs(job) && i < job->programs.count; i++) {
        const JobProgram *program = &job->programs.at[i];
        PUSH(arena, &problem->tenants,
             (Tenant){program->name, program->segments, program->traffic, program->share});
    }
    return limit_header(arena, job, &problem->header, diagnostics);
}

static bool header_is_too_large(Arena *arena, const Job *job, const Plan *plan) {
    if (!job->max_header_bytes || !plan_has_placement(plan))
        return false;
    Deployment deployment = job_deployment(arena, job, plan, 0);
    // What keeps the code from being generated at all is reported when the bundle is made.
    const Generated *generated = codegen_generate(arena, &deployment, diagnostics_create(arena));
    return generated && generated->header_bytes > job->max_header_bytes;
}

// The planner limits the bits that are carried at one time, but a value keeps its place in the
// header, so gaps can push the layout past that. A lower limit leaves room for the gaps. It also
// rules out plans that might have fitted, so only the first search proves anything.
static const Plan *make_room_for_gaps(Arena *arena, const Job *job, Problem problem,
                                      const Plan *first, Diagnostics *diagnostics) {
    const Plan *last = first;
    do {
        problem.header.max_bits -= WORD_BITS;
        last = problem.header.max_bits >= 0 ? planner_solve(arena, &problem, diagnostics)
                                            : NEW(arena, Plan);
    } while (last && last->held && header_is_too_large(arena, job, last));
    if (!last)
        return NULL;
    Plan *plan = arena_copy(arena, last->held ? last : first, sizeof(Plan));
    plan->lower_bound = MIN(first->lower_bound, plan->cost);
    plan->least_reprogrammed = MIN(first->least_reprogrammed, plan->reprogrammed);
    plan->most_covered = MAX(first->most_covered, plan->covered);
    bool is_proved = first->status == PLAN_OPTIMAL && plan->reprogrammed == first->reprogrammed &&
                     plan->covered == first->covered;
    plan->status = is_proved && plan->lower_bound >= plan->cost * (1 - job->gap) ? PLAN_OPTIMAL
                                                                                 : PLAN_FEASIBLE;
    if (!last->held) {
        plan->status = PLAN_UNKNOWN;
        plan->reason =
            "No plan was found whose values pack into \"max_header_bytes\", though there "
            "are plans that carry few enough bits. Raise it by a few words.";
    }
    return plan;
}

const Plan *job_search(Arena *arena, const Job *job, const JobRequest *request,
                       Diagnostics *diagnostics) {
    Problem problem;
    if (!job_problem(arena, job, &problem, diagnostics))
        return NULL;
    if (problem.previous) {
        Previous *previous = arena_copy(arena, problem.previous, sizeof *previous);
        previous->layout = previous_layout(arena, job);
        problem.previous = previous;
    }
    problem.deadline = request->started + job->time_limit - seconds_after_search(job);
    problem.on_progress = request->on_progress;
    problem.context = request->context;
    if (request->on_progress &&
        !request->on_progress(request->context, (Progress){"routing", INFINITY, 0}))
        problem.deadline = clock_seconds();
    const Plan *plan = planner_solve(arena, &problem, diagnostics);
    return plan && header_is_too_large(arena, job, plan)
               ? make_room_for_gaps(arena, job, problem, plan, diagnostics)
               : plan;
}

bool job_export_lp(Arena *arena, const Job *job, const char *path, Diagnostics *diagnostics) {
    Problem problem;
    return job_problem(arena, job, &problem, diagnostics) &&
           planner_export_lp(arena, &problem, path, diagnostics);
}
