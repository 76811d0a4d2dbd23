#include "job/pipeline.h"

#include "job/bundle.h"
#include "job/deployment.h"
#include "job/rollout/release.h"
#include "job/rollout/rollout.h"
#include "job/runtime_entries.h"
#include "job/search.h"
#include "job/verification.h"
#include "topologies/names.h"

enum { PAIRS_IN_A_PHRASE = 6 };

const char *plan_status_name(PlanStatus status) {
    static const char *const names[] = {[PLAN_OPTIMAL] = "optimal",
                                        [PLAN_FEASIBLE] = "feasible",
                                        [PLAN_INFEASIBLE] = "infeasible",
                                        [PLAN_UNKNOWN] = "unknown"};
    return names[status];
}

int fabric_mtu(const Generated *generated) {
    return HOST_MTU + generated->header_bytes;
}

size_t assigned_port_count(const Topology *topology) {
    size_t count = 0;
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            count += link->port_assigned[end] && !topology->nodes.at[link->ends[end]].is_passive;
    return count;
}

const char *pairs_phrase(Arena *arena, const Topology *topology, const PairList *pairs) {
    Text phrase = {.arena = arena};
    size_t shown = MIN(pairs->listed.count, PAIRS_IN_A_PHRASE);
    for (size_t i = 0; i < shown; i++) {
        Pair pair = pairs->listed.at[i];
        text_printf(&phrase, "%s%s", i ? ", " : "", pair_name(arena, topology, pair.from, pair.to));
    }
    if (pairs->count > shown)
        text_printf(&phrase, " and %s%zu more", pairs->is_partial ? "at least " : "",
                    pairs->count - shown);
    return text_string(&phrase);
}

// Refuses to choose for a program where the choice would show.
static bool check_default_is_harmless(Arena *arena, const Outcome *outcome,
                                      const JobProgram *program, Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    const Slicing *slicing = job->slicing;
    const PairList *exposed = &outcome->plan->exposed_of[program - job->programs.at];
    if (!exposed->count || !((slicing->dropping | slicing->changing) & program->segments))
        return true;
    bool has_several = job->programs.count > 1;
    report_error(diagnostics,
                 has_several ? json_place(job->document, program->json)
                             : job_key_place(job, traffic_key(job)),
                 "%s program can %s packets, and those of %s%zu pair%s outside the planned traffic "
                 "would leave before it has finished: %s",
                 has_several ? "a" : "the",
                 slicing->dropping & program->segments ? "drop" : "change",
                 exposed->is_partial ? "at least " : "", exposed->count,
                 exposed->count == 1 ? "" : "s", pairs_phrase(arena, job->topology, exposed));
    report_note(diagnostics, (Place){0},
                "to run the whole program on them, add those pairs to \"traffic\"%s",
                job->traffic.min_switches > 1 ? " and lower \"min_switches\"" : "");
    report_note(diagnostics, (Place){0},
                "or choose what happens to them%s: \"unfinished\": \"drop\" discards them, and "
                "\"unfinished\": \"forward\" delivers them with the effects of the segments that "
                "ran",
                has_several ? string_format(arena, " under '%s'", program->name) : "");
    return false;
}

// Finds the segments without which a packet may not reach a host.
static bool settle_unfinished(Arena *arena, const Outcome *outcome, Bits *required,
                              Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    EACH (program, job->programs) {
        bool is_stated = program->unfinished != UNFINISHED_UNSTATED;
        if (!is_stated && !check_default_is_harmless(arena, outcome, program, diagnostics))
            return false;
        if (is_stated ? program->unfinished != UNFINISHED_DROP
                      : !(job->slicing->dropping & program->segments))
            continue;
        *required |= program->segments;
        if (job->programs.count > 1 && outcome->plan->uncovered[program - job->programs.at].count)
            return FAIL(
                diagnostics, job_key_place(job, "coverage"),
                "'%s' would drop the packets of the pairs that it cannot cover, also where another "
                "program covers them: give it \"unfinished\": \"forward\", or less traffic",
                program->name);
    }
    return true;
}

static void add_outcome_note(Arena *arena, Outcome *outcome, const char *note) {
    Job *job = arena_copy(arena, outcome->job, sizeof(Job));
    PUSH(arena, &job->notes, note);
    outcome->job = job;
}

// The planner's figures are below the job's own where the header takes its part first.
static void explain_reserve(Arena *arena, Outcome *outcome) {
    double stages = job_reserved(outcome->job, "stage");
    if (outcome->plan->status != PLAN_INFEASIBLE || !stages)
        return;
    Plan *plan = arena_copy(arena, outcome->plan, sizeof(Plan));
    double memory = job_reserved(outcome->job, "memory");
    plan->reason = string_format(
        arena, "%s What a switch has is what is left after the header's %g stage%s.", plan->reason,
        stages, memory ? string_format(arena, " and %g memory", memory) : "");
    outcome->plan = plan;
}

static bool generate(Arena *arena, Outcome *outcome, Diagnostics *diagnostics) {
    Bits required = 0;
    if (!settle_unfinished(arena, outcome, &required, diagnostics))
        return false;
    outcome->unfinished = required ? UNFINISHED_DROP : UNFINISHED_FORWARD;
    Deployment deployment = job_deployment(arena, outcome->job, outcome->plan, required);
    outcome->generated = codegen_generate(arena, &deployment, diagnostics);
    if (!outcome->generated)
        return false;
    release_record(arena, outcome, required);
    if (outcome->generated->is_inside_ip)
        add_outcome_note(
            arena, outcome,
            "The header travels inside IP, so a frame that routers would not forward is unfinished "
            "after its first switch. ARP and the like pass untouched by marked code.");
    return true;
}

// The planner may have used up the time limit, so this gets a little in any case.
static bool add_rollout(Arena *arena, Outcome *outcome, double started, Diagnostics *diagnostics) {
    double limit = outcome->job->time_limit;
    double deadline = MAX(started + limit, clock_seconds() + limit / 20);
    json_t *rollout = rollout_plan(arena, outcome, deadline, diagnostics);
    if (!rollout)
        return false;
    json_object_set(outcome->members, ROLLOUT_KEY, rollout);
    const char *reason = json_string_value(json_object_get(rollout, "reason"));
    add_outcome_note(arena, outcome,
                     string_format(arena, "%s%s%s",
                                   json_string_value(json_object_get(rollout, "summary")),
                                   reason ? " " : "", reason ? reason : ""));
    return true;
}

static bool verify(Arena *arena, Outcome *outcome, Diagnostics *diagnostics) {
    const Verification *verification =
        verify_bundle(arena, outcome->job, &outcome->bundle, &(VerifyOptions){0}, diagnostics);
    if (!verification)
        return false;
    if (verification->failure) {
        verification_report(verification, diagnostics);
        return false;
    }
    // Once more, since plan.json holds the result.
    outcome->verification = verification_to_json(arena, verification);
    return bundle_assemble(arena, outcome, diagnostics);
}

typedef struct {
    Arena *arena;
    const JobRequest *request;
    Diagnostics *diagnostics;
    const Outcome *outcome; // set once it is complete
} Run;

static void run_stages(void *context) {
    Run *run = context;
    const JobRequest *request = run->request;
    Outcome *outcome = NEW(run->arena, Outcome);
    const Job *job = job_read(run->arena, request->source, request->folder, request->controllers,
                              run->diagnostics);
    if (!job || !runtime_entries_check(run->arena, job, run->diagnostics))
        return;
    if (request->max_seconds > 0 && job->time_limit > request->max_seconds) {
        report_error(run->diagnostics, job_key_place(job, "time_limit"),
                     "\"time_limit\" can be at most %g seconds here", request->max_seconds);
        return;
    }
    outcome->job = job;
    outcome->members = json_owned_by(run->arena, json_object());
    outcome->plan = job_search(run->arena, job, request, run->diagnostics);
    if (!outcome->plan)
        return;
    explain_reserve(run->arena, outcome);
    if (job->slicing && plan_has_placement(outcome->plan) &&
        !generate(run->arena, outcome, run->diagnostics))
        return;
    if (job->previous && plan_has_placement(outcome->plan) &&
        !add_rollout(run->arena, outcome, request->started, run->diagnostics))
        return;
    if (!bundle_assemble(run->arena, outcome, run->diagnostics))
        return;
    if (job->verifies && outcome->generated && !verify(run->arena, outcome, run->diagnostics))
        return;
    run->outcome = outcome;
}

const Outcome *job_run(Arena *arena, const JobRequest *request, Diagnostics *diagnostics) {
    // Made beforehand, since there may be no room for it afterwards.
    Diagnostic *out_of_memory = NEW(diagnostics->arena, Diagnostic);
    out_of_memory->message = "the job needs more memory than there is";
    Run run = {arena, request, diagnostics, NULL};
    if (arena_guard(run_stages, &run))
        return run.outcome;
    diagnostics->error = out_of_memory;
    diagnostics->is_fault = true;
    return NULL;
}
