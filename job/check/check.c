#include "job/check/check.h"

#include <math.h>

#include "job/check/check_routers.h"
#include "job/check/check_switches.h"
#include "job/check/outages.h"
#include "job/covered.h"
#include "job/search.h"
#include "planner/exposure.h"

enum { PAIRS_PER_FAILURE = 10 };

typedef struct {
    Arena *arena;
    const StoredPlan *plan;
    const CheckOptions *options;
    Check *check;
    FailureList down;
    const Remains *remains;
    PlanMatch match;
    Bits *running;        // by node: what it holds, unless it runs no P4
    Bits *admitted;       // as in AuditSubject
    bool may_meet_router; // only a failure could send the header to a router
    VEC(Audit *) audits;  // by program
} Checker;

bool check_choose_failures(CheckOptions *options, const char *word) {
    options->tries_links = string_equal(word, "link") || string_equal(word, "all");
    options->tries_switches = string_equal(word, "switch") || string_equal(word, "all");
    return options->tries_links || options->tries_switches;
}

static int node_named(const Checker *checker, const json_t *id) {
    const char *text = json_string_value(id);
    return text ? map_get_name(&checker->check->topology->node_by_id, text) : -1;
}

static const json_t *plan_member(const Checker *checker, const char *key) {
    return json_object_get(checker->plan->document->root, key);
}

// Code admits packets where it was told to. Without code, the job's traffic says where.
static void admit(const Checker *checker, const JobProgram *program, Bits *admitted) {
    if (!checker->plan->has_code) {
        EACH (flow, program->traffic.flows)
            EACH (node, flow->from)
                admitted[*node] |= program->segments;
        return;
    }
    for (size_t node = 0; node < checker->check->topology->nodes.count; node++) {
        const StoredSwitch *stored = checker->match.switches[node];
        if (stored && bits_has(stored->admits, program->id - 1))
            admitted[node] |= program->segments;
    }
}

static void excuse_listed(const Checker *checker, Audit *audit, const json_t *pairs,
                          PairFault fault) {
    const json_t *listed;
    size_t index;
    json_array_foreach (pairs, index, listed)
        audit_excuse(audit, fault,
                     (Pair){node_named(checker, json_object_get(listed, "from")),
                            node_named(checker, json_object_get(listed, "to"))});
}

static Audit *create_audit(const Checker *checker, const Job *job, const JobProgram *program) {
    const Remains *remains =
        remains_after(checker->arena, job->topology, &program->traffic, checker->down);
    AuditSubject subject = {
        .topology = checker->check->topology,
        .traffic = &remains->traffic,
        .segments = &job->segments,
        .program = (int)(program - job->programs.at),
        .wanted = program->segments,
        .held = checker->running,
        .admitted = checker->admitted,
        .max_hops = job->max_hops,
        .tries_failures = checker->options->tries_links || checker->options->tries_switches,
    };
    Audit *audit = audit_create(checker->arena, subject);
    excuse_listed(checker, audit, plan_member(checker, "unrouted"), PAIR_UNROUTED);
    return audit;
}

static bool follow_traffic(Checker *checker) {
    Check *check = checker->check;
    Bits *running = NEW_ARRAY(checker->arena, Bits, check->topology->nodes.count);
    for (size_t node = 0; node < check->topology->nodes.count; node++)
        running[node] = check->topology->nodes.at[node].is_passive ? 0 : checker->match.held[node];
    checker->running = running;
    checker->admitted = NEW_ARRAY(checker->arena, Bits, check->topology->nodes.count);
    EACH (program, check->job->programs)
        admit(checker, program, checker->admitted);
    const Job *covered = job_covered_by(checker->arena, check->job, checker->plan->document->root);
    EACH (program, covered->programs) {
        PUSH(checker->arena, &checker->audits, create_audit(checker, covered, program));
        if (!audit_network(LAST(checker->audits), &check->findings))
            return false;
    }
    return true;
}

// A job need not say what becomes of unfinished packets only as long as there are none.
static bool relies_on_no_exposure(const Checker *checker) {
    const Job *job = checker->check->job;
    Bits unstated = 0;
    EACH (program, job->programs)
        unstated |= program->unfinished == UNFINISHED_UNSTATED ? program->segments : 0;
    return job->slicing && ((job->slicing->dropping | job->slicing->changing) & unstated) &&
           !checker->check->findings.counts[PAIR_UNFINISHED];
}

static bool check_other_pairs(Checker *checker, Diagnostics *diagnostics) {
    Arena *arena = checker->arena;
    Check *check = checker->check;
    Problem problem;
    if (!relies_on_no_exposure(checker))
        return true;
    if (!job_problem(arena, check->job, &problem, diagnostics))
        return false;
    problem.topology = check->topology;
    problem.traffic.routing = checker->remains->traffic.routing;
    problem.deadline = INFINITY;
    Plan plan = {.held = checker->running};
    if (!exposure_find(arena, &problem, &plan))
        return false;
    if (plan.exposed.count)
        PUSH(arena, &check->flaws,
             (Flaw){"unfinished", NULL,
                    string_format(
                        arena,
                        "the job does not choose \"unfinished\", and pairs outside its traffic "
                        "can now leave unfinished: %s",
                        pairs_phrase(arena, check->topology, &plan.exposed))});
    return true;
}

static void check_routers(Checker *checker) {
    const Remains *today = checker->remains;
    if (!routers_are_a_risk(&today->topology, checker->plan))
        return;
    if (routers_are_crossed(checker->arena, today))
        PUSH(checker->arena, &checker->check->flaws,
             (Flaw){"router", NULL,
                    "traffic now crosses a router that is not programmable, and the plan's header "
                    "does not travel inside IP"});
    else
        checker->may_meet_router = true;
}

// "survive" speaks of the first failure, so it asks nothing once the user has named one.
static bool must_survive(const Job *job, const CheckOptions *options, FailureKind kind) {
    return job->survives && *job->survives == kind && !options->down.count;
}

static void check_survival(Checker *checker) {
    Check *check = checker->check;
    EACH (effect, check->effects)
        if (effect_is_harmful(effect) &&
            must_survive(check->job, checker->options, effect->failure.kind)) {
            PUSH(checker->arena, &check->flaws,
                 (Flaw){"survive", NULL,
                        string_format(
                            checker->arena,
                            "the job has \"survive\", but the plan does not survive %s",
                            failure_name(checker->arena, check->topology, effect->failure))});
            return;
        }
}

static bool try_failures(Checker *checker) {
    Arena *arena = checker->arena;
    Check *check = checker->check;
    FailureList failures = {0}, switches = {0};
    if (checker->options->tries_links)
        failures = failures_list(arena, check->topology, FAILURE_LINK);
    if (checker->options->tries_switches)
        switches = failures_list(arena, check->topology, FAILURE_SWITCH);
    check->links_tried = failures.count;
    check->switches_tried = switches.count;
    EACH (failure, switches)
        PUSH(arena, &failures, *failure);
    if (!failures.count)
        return true;
    Findings *findings = NEW_ARRAY(arena, Findings, failures.count);
    for (size_t i = 0; i < failures.count; i++)
        findings[i] = (Findings){.arena = arena, .most_listed = PAIRS_PER_FAILURE};
    EACH (audit, checker->audits)
        if (!audit_failures(*audit, failures, findings))
            return false;
    const bool *meets_router =
        checker->may_meet_router ? routers_crossed_after(arena, checker->remains, failures) : NULL;
    for (size_t i = 0; i < failures.count; i++) {
        FailureEffect effect = {failures.at[i], findings[i], meets_router && meets_router[i]};
        check->exposing_failures += effect_is_harmful(&effect);
        if (effect_is_harmful(&effect) || findings[i].counts[PAIR_UNROUTED])
            PUSH(arena, &check->effects, effect);
    }
    check_survival(checker);
    return true;
}

const Check *check_run(Arena *arena, const Job *job, const StoredPlan *plan,
                       const CheckOptions *asked, Diagnostics *diagnostics) {
    CheckOptions *options = arena_copy(arena, asked, sizeof *asked);
    options->tries_links |= must_survive(job, asked, FAILURE_LINK);
    options->tries_switches |= must_survive(job, asked, FAILURE_SWITCH);
    Check *check = NEW(arena, Check);
    Checker checker = {.arena = arena,
                       .plan = plan,
                       .options = options,
                       .check = check,
                       .match = stored_plan_match(arena, plan, job->topology, &job->segments)};
    if (!outages_find(arena, job->topology, &options->down, &checker.down, diagnostics))
        return NULL;
    checker.remains = remains_after(arena, job->topology, &job->traffic, checker.down);
    *check = (Check){
        .job = job,
        .down = checker.down,
        .topology = &checker.remains->topology,
        .findings = {.arena = arena, .most_listed = MAX_LISTED_PAIRS},
    };
    check->flaws = check_switches(arena, job, check->topology, plan, &checker.match);
    check_routers(&checker);
    if (follow_traffic(&checker) && check_other_pairs(&checker, diagnostics) &&
        try_failures(&checker))
        return check;
    report_error(diagnostics, job_key_place(job, "routing"),
                 "\"routing\" gives one switch too many paths to list; lower its limit");
    return NULL;
}
