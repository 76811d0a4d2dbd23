#include "job/pipeline.h"

#include "job/bundle.h"
#include "job/search.h"
#include "job/verification.h"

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
        count += link->port_assigned[0] + link->port_assigned[1];
    return count;
}

const char *pairs_phrase(Arena *arena, const Topology *topology, const PairList *pairs) {
    Text phrase = {.arena = arena};
    size_t shown = MIN(pairs->listed.count, PAIRS_IN_A_PHRASE);
    for (size_t i = 0; i < shown; i++) {
        Pair pair = pairs->listed.at[i];
        text_printf(&phrase, "%s%s > %s", i ? ", " : "", topology->nodes.at[pair.from].id,
                    topology->nodes.at[pair.to].id);
    }
    if (pairs->count > shown)
        text_printf(&phrase, " and %zu more", pairs->count - shown);
    return text_string(&phrase);
}

static bool settle_unfinished(Arena *arena, Outcome *outcome, Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    const Slicing *slicing = job->slicing;
    const PairList *exposed = &outcome->plan->exposed;
    outcome->unfinished = job->unfinished;
    if (job->unfinished != UNFINISHED_UNSTATED)
        return true;
    outcome->unfinished = slicing->can_drop ? UNFINISHED_DROP : UNFINISHED_FORWARD;
    if (!exposed->count || !(slicing->can_drop || slicing->can_change_packets))
        return true;
    report_error(diagnostics, job_key_place(job, "traffic"),
                 "the program can %s packets, and those of %zu pair%s outside the planned traffic "
                 "would leave before it has finished: %s",
                 slicing->can_drop ? "drop" : "change", exposed->count,
                 exposed->count == 1 ? "" : "s", pairs_phrase(arena, job->topology, exposed));
    report_note(diagnostics, (Place){0},
                "to run the whole program on them, add those pairs to \"traffic\"%s",
                job->traffic.min_switches > 1 ? " and lower \"min_switches\"" : "");
    report_note(diagnostics, (Place){0},
                "or choose what happens to them: \"unfinished\": \"drop\" discards them, and "
                "\"unfinished\": \"forward\" delivers them with the effects of the segments that "
                "ran");
    return false;
}

static bool generate(Arena *arena, Outcome *outcome, Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    if (!settle_unfinished(arena, outcome, diagnostics))
        return false;
    Deployment deployment = {
        .cpu_port = job->cpu_port,
        .drop_unfinished = outcome->unfinished == UNFINISHED_DROP,
    };
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        SwitchSetup setup = {
            .software = job->software[node],
            .held = outcome->plan->held[node],
            .is_ingress = outcome->plan->is_ingress[node],
            .forwarding = job->forwarding[node],
        };
        EACH (port, job->ports[node])
            PUSH(arena, &setup.fabric_ports, port->port);
        PUSH(arena, &deployment.switches, setup);
    }
    outcome->generated = codegen_generate(arena, &deployment, diagnostics);
    return outcome->generated;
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
    if (!job)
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
    if (job->slicing && plan_has_placement(outcome->plan) &&
        !generate(run->arena, outcome, run->diagnostics))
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
