// Audits of random placements, and of every single failure, against lists of all paths.
#include <math.h>

#include "planner/audit.h"
#include "tests/planner/oracle.h"
#include "tests/planner/random_jobs.h"
#include "tests/planner/two_tenants.h"

enum { JOBS = 1500 };

typedef struct {
    bool has[TINY_SWITCHES][TINY_SWITCHES];
} PairSet;

static PairSet pairs_with(const Findings *findings, PairFault fault) {
    PairSet set = {0};
    assert_int_equal(findings->counts[fault], findings->listed[fault].count);
    EACH (faulty, findings->listed[fault]) {
        assert_false(set.has[faulty->pair.from][faulty->pair.to]);
        set.has[faulty->pair.from][faulty->pair.to] = true;
    }
    return set;
}

// Leaves to the problem only what an audit judges: the paths.
static TestJob *roomy_job(int seed) {
    TestJob *job = random_job(seed);
    job->problem.barred = NULL;
    job->problem.header.values.count = 0;
    EACH (flow, job->problem.traffic.flows)
        flow->has_demand = false;
    EACH (segment, job->problem.segments) {
        segment->needs.count = 0;
        segment->together = 0;
        segment->scope = segment->scope == SCOPE_LOCAL ? SCOPE_LOCAL : SCOPE_PER_PAIR;
    }
    return job;
}

static const Bits *random_placement(const Problem *problem, int seed) {
    Random random = {seed};
    Bits *held = NEW_ARRAY(test_arena, Bits, TINY_SWITCHES);
    for (size_t node = 0; node < problem->topology->nodes.count; node++) {
        for (int draws = 1 + seed % 3; draws && !problem->topology->nodes.at[node].is_passive;
             draws--)
            held[node] |= random_next(&random);
        held[node] &= bits_below((int)problem->segments.count);
    }
    return held;
}

static Audit *audit_of(const Problem *problem, const Bits *held) {
    Bits *all = NEW_ARRAY(test_arena, Bits, TINY_SWITCHES);
    memset(all, ~0, TINY_SWITCHES * sizeof(Bits));
    return audit_create(test_arena,
                        (AuditSubject){.topology = problem->topology,
                                       .traffic = &problem->traffic,
                                       .segments = &problem->segments,
                                       .wanted = bits_below((int)problem->segments.count),
                                       .held = held,
                                       .admitted = all,
                                       .max_hops = problem->max_hops,
                                       .tries_failures = true});
}

static Findings no_findings(void) {
    return (Findings){.arena = test_arena, .most_listed = MAX_LISTED_PAIRS};
}

static bool is_named(const Traffic *traffic, Pair pair) {
    EACH (flow, traffic->flows)
        if (ints_contain(&flow->from, pair.from) && ints_contain(&flow->to, pair.to))
            return true;
    return false;
}

static size_t path_count(Problem problem, Pair pair, int min_switches) {
    Flow flow = {.from = {&pair.from, 1, 1}, .to = {&pair.to, 1, 1}};
    problem.traffic.flows.at = &flow;
    problem.traffic.flows.count = 1;
    problem.traffic.min_switches = min_switches;
    Arena *scratch = arena_child(test_arena);
    size_t count = exhaustive_paths(exhaustive_create(scratch, &problem));
    arena_destroy(scratch);
    return count;
}

typedef struct {
    PairSet unfinished, unrouted;
    bool is_valid;
} Truth;

static Truth truth_of(const Problem *problem, const Bits *held) {
    Arena *scratch = arena_child(test_arena);
    const Exhaustive *exhaustive = exhaustive_create(scratch, problem);
    Truth truth = {.is_valid = !isinf(exhaustive_cost(exhaustive, held))};
    int count = (int)problem->topology->nodes.count;
    for (int index = 0; index < count * count; index++) {
        Pair pair = {index / count, index % count};
        if (!is_named(&problem->traffic, pair))
            continue;
        truth.unrouted.has[pair.from][pair.to] = !path_count(*problem, pair, 1);
        truth.unfinished.has[pair.from][pair.to] =
            exhaustive_is_exposed(exhaustive, held, pair) &&
            path_count(*problem, pair, problem->traffic.min_switches);
    }
    arena_destroy(scratch);
    return truth;
}

static void assert_paths_end_unfinished(const Problem *problem, const Bits *held,
                                        const Findings *findings) {
    EACH (faulty, findings->listed[PAIR_UNFINISHED]) {
        Bits finished = 0;
        EACH (node, faulty->path)
            finished = segments_run(
                &problem->segments,
                held[*node] & ~(node == faulty->path.at ? 0 : problem_tied_segments(problem)),
                finished);
        assert_true(finished != bits_below((int)problem->segments.count));
        assert_int_equal(faulty->path.at[0], faulty->pair.from);
        assert_int_equal(LAST(faulty->path), faulty->pair.to);
    }
}

static void assert_new_pairs(PairSet found, const PairSet *now, const PairSet *before) {
    for (int from = 0; from < TINY_SWITCHES; from++)
        for (int to = 0; to < TINY_SWITCHES; to++)
            assert_int_equal(found.has[from][to], now->has[from][to] && !before->has[from][to]);
}

static void assert_agrees(const Problem *problem, const Bits *held, const Findings *findings,
                          const Truth *now, const Truth *before) {
    assert_new_pairs(pairs_with(findings, PAIR_UNFINISHED), &now->unfinished, &before->unfinished);
    assert_new_pairs(pairs_with(findings, PAIR_UNROUTED), &now->unrouted, &before->unrouted);
    assert_paths_end_unfinished(problem, held, findings);
    if (before->is_valid)
        assert_int_equal(findings_expose(findings), !now->is_valid);
}

TEST(an_audit_finds_what_listing_every_path_finds) {
    size_t counts[PAIR_FAULT_COUNT] = {0};
    for (int seed = 0; seed < JOBS; seed++) {
        const Problem *problem = &roomy_job(seed)->problem;
        const Bits *held = random_placement(problem, seed);
        Findings findings = no_findings();
        assert_true(audit_network(audit_of(problem, held), &findings));
        Truth truth = truth_of(problem, held);
        assert_agrees(problem, held, &findings, &truth, &(Truth){.is_valid = true});
        for (int fault = 0; fault < PAIR_FAULT_COUNT; fault++)
            counts[fault] += findings.counts[fault] > 0;
    }
    for (int fault = 0; fault < PAIR_FAULT_COUNT; fault++)
        assert_true(counts[fault] > 10);
}

// Returns how many of them expose a pair.
static int compare_failures(const Problem *problem, const Bits *held, FailureKind kind) {
    Audit *audit = audit_of(problem, held);
    Findings today = no_findings();
    assert_true(audit_network(audit, &today));
    Truth before = truth_of(problem, held);
    FailureList failures = failures_list(test_arena, problem->topology, kind);
    Findings *all = NEW_ARRAY(test_arena, Findings, failures.count);
    for (size_t i = 0; i < failures.count; i++)
        all[i] = no_findings();
    assert_true(audit_failures(audit, failures, all));
    int exposing = 0;
    EACH (failure, failures) {
        const Remains *remains = remains_after(test_arena, problem->topology, &problem->traffic,
                                               (FailureList){failure, 1, 1});
        Problem rerouted = *problem;
        rerouted.topology = &remains->topology;
        rerouted.traffic = remains->traffic;
        Findings findings = all[failure - failures.at];
        Truth now = truth_of(&rerouted, held);
        assert_agrees(problem, held, &findings, &now, &before);
        exposing += findings_expose(&findings);
    }
    return exposing;
}

TEST(each_failure_has_the_effect_of_routing_afresh) {
    int exposing[2] = {0};
    for (int seed = 0; seed < JOBS / 2; seed++) {
        const Problem *problem = &roomy_job(seed)->problem;
        for (FailureKind kind = FAILURE_LINK; kind <= FAILURE_SWITCH; kind++)
            exposing[kind] += compare_failures(problem, random_placement(problem, seed), kind);
    }
    assert_true(exposing[FAILURE_LINK] > 50 && exposing[FAILURE_SWITCH] > 10);
}

// Returns how many pairs the tenant's audit finds unfinished.
static size_t compare_tenant(const Problem *problem, const Oracle *oracle, const Bits *held,
                             int index) {
    Bits admitted[TINY_SWITCHES] = {0};
    EACH (tenant, problem->tenants)
        EACH (flow, tenant->traffic.flows)
            EACH (node, flow->from)
                admitted[*node] |= tenant->segments;
    const Tenant *tenant = &problem->tenants.at[index];
    AuditSubject subject = {problem->topology,          &tenant->traffic, &problem->segments,
                            .wanted = tenant->segments, .held = held,     .admitted = admitted};
    Findings findings = no_findings();
    assert_true(audit_network(audit_create(test_arena, subject), &findings));
    PairSet found = pairs_with(&findings, PAIR_UNFINISHED);
    int count = (int)problem->topology->nodes.count;
    for (int cell = 0; cell < count * count; cell++) {
        Pair pair = {cell / count, cell % count};
        assert_int_equal(found.has[pair.from][pair.to],
                         is_named(&tenant->traffic, pair) &&
                             path_count(*problem, pair, tenant->traffic.min_switches) &&
                             oracle_is_exposed(oracle, held, index, pair));
    }
    return findings.counts[PAIR_UNFINISHED];
}

TEST(a_program_waits_only_for_those_that_its_packets_are_admitted_to) {
    size_t unfinished = 0;
    for (int seed = 0; seed < JOBS; seed++) {
        Problem *problem = &roomy_job(seed)->problem;
        if (problem->segments.count < 2)
            continue;
        split_between_two_tenants(problem);
        const Oracle *oracle = oracle_create(test_arena, problem);
        for (int tenant = 0; oracle && tenant < 2; tenant++)
            unfinished += compare_tenant(problem, oracle, random_placement(problem, seed), tenant);
    }
    assert_true(unfinished > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_audit_finds_what_listing_every_path_finds),
        CASE(each_failure_has_the_effect_of_routing_afresh),
        CASE(a_program_waits_only_for_those_that_its_packets_are_admitted_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
