// A switch's effect on the finished set distributes over intersection, so one set for each step
// speaks for all its paths. Forwards, that is what they have all finished. Backwards, from a
// destination, it is what they need to have been finished.
#include "planner/audit.h"

#include "planner/survey.h"
#include "topologies/reroute.h"
#include "topologies/symmetry.h"

enum { NO_COPY = -1, SEVERAL_COPIES = -2 };

typedef struct {
    // On leaving: unfinished on some path or, backwards, wanted by one but not run here.
    Bits lacking;
    Bits lacking_at_depth; // on the paths that have come a given number of switches
    int copy_met;
    bool is_late, is_split;
} Step;

struct Audit {
    AuditSubject subject;
    Bits awaited; // the program's segments, and those of others that they may wait for
    Bits roaming, per_pair;
    Bits with_earlier[MAX_SEGMENTS];
    Arena *arena;
    Traffic traffic; // from the end that is searched from
    Map excused;
    bool is_symmetric; // the way back takes the same switches
    bool backwards;
    // The current network and source.
    bool excuses_findings;
    int step_room;
    Step *steps;
    Arena *scratch; // for `copies`
    Map copies;     // where each direction of a pair meets per-pair state, unless it is symmetric
    Findings *findings, *findings_by_failure;
    const InOutPaths *paths;
};

// Hops and other programs depend on the source, so they are followed from it. Demands weigh nothing
// here, and would keep the survey from turning round.
static void choose_direction(Audit *audit) {
    const Traffic *stated = audit->subject.traffic;
    Traffic *traffic = &audit->traffic;
    *traffic = (Traffic){.min_switches = stated->min_switches, .routing = stated->routing};
    EACH (flow, stated->flows)
        PUSH(audit->arena, &traffic->flows, (Flow){.from = flow->from, .to = flow->to});
    Arena *scratch = arena_child(audit->arena);
    Problem problem = {.topology = audit->subject.topology, .traffic = *traffic};
    audit->backwards = !audit->subject.max_hops && audit->awaited == audit->subject.wanted &&
                       survey_create(scratch, &problem).backwards;
    arena_destroy(scratch);
    if (audit->backwards)
        *traffic = traffic_reversed(audit->arena, stated);
}

Audit *audit_create(Arena *arena, AuditSubject subject) {
    Audit *audit = NEW(arena, Audit);
    audit->arena = arena;
    audit->subject = subject;
    EACH_BIT (index, subject.wanted)
        audit->awaited |= bit(index) | segments_before(subject.segments, index);
    EACH_BIT (index, audit->awaited) {
        const Segment *segment = &subject.segments->at[index];
        audit->roaming |= segment->first_switch_only ? 0 : bit(index);
        audit->per_pair |= segment->scope == SCOPE_PER_PAIR ? bit(index) : 0;
        audit->with_earlier[index] = bit(index) | segments_before(subject.segments, index);
    }
    audit->per_pair &= subject.wanted;
    audit->is_symmetric = routing_is_symmetric(&subject.traffic->routing, subject.topology);
    choose_direction(audit);
    return audit;
}

void audit_excuse(Audit *audit, PairFault fault, Pair pair) {
    int key[] = {fault, pair.from, pair.to};
    map_intern(audit->arena, &audit->excused, key, sizeof key, 0);
}

static Bits runnable(const Audit *audit, int node, bool is_first) {
    return audit->subject.held[node] & (is_first ? audit->awaited : audit->roaming);
}

static Bits with_earlier(const Audit *audit, Bits segments) {
    Bits all = 0;
    EACH_BIT (index, segments)
        all |= audit->with_earlier[index];
    return all;
}

static Bits still_lacking(const Audit *audit, int step, Bits lacking) {
    Bits held = runnable(audit, audit->paths->graph.order[step], !step) & lacking;
    return held ? lacking & ~segments_run(audit->subject.segments, held, ~lacking) : lacking;
}

static void follow_forwards(Audit *audit) {
    const PathGraph *graph = &audit->paths->graph;
    for (int step = 0; step < graph->count; step++) {
        Bits lacking = step ? 0 : audit->awaited & audit->subject.admitted[graph->order[0]];
        EACH (other, path_graph_before(graph, step))
            lacking |= audit->steps[*other].lacking;
        audit->steps[step] = (Step){.lacking = still_lacking(audit, step, lacking)};
    }
}

// What must be finished on leaving the step, for all paths from it to finish.
static Bits wanted_after(const Audit *audit, int step) {
    Bits wanted = step ? 0 : audit->subject.wanted;
    EACH (other, path_graph_before(&audit->paths->graph, step))
        wanted |= audit->steps[*other].lacking;
    return wanted;
}

static void follow_backwards(Audit *audit) {
    const PathGraph *graph = &audit->paths->graph;
    for (int step = 0; step < graph->count; step++) {
        Bits wanted = wanted_after(audit, step);
        Bits held = runnable(audit, graph->order[step], false) & wanted;
        audit->steps[step] = (Step){.lacking = held ? with_earlier(audit, wanted & ~held) : wanted};
    }
}

// What paths that start or end at the step leave unfinished.
static Bits unfinished_at(const Audit *audit, int step) {
    if (!audit->backwards)
        return audit->steps[step].lacking & audit->subject.wanted;
    return wanted_after(audit, step) & ~runnable(audit, audit->paths->graph.order[step], true);
}

// Each round moves the paths on by one switch.
static void mark_late(Audit *audit) {
    const PathGraph *graph = &audit->paths->graph;
    Step *steps = audit->steps;
    Bits any = steps[0].lacking_at_depth = steps[0].lacking;
    for (int depth = 1; any && depth < audit->subject.max_hops; depth++) {
        any = 0;
        for (int step = graph->count - 1; step >= 0; step--) {
            Bits lacking = 0;
            EACH (other, path_graph_before(graph, step))
                lacking |= steps[*other].lacking_at_depth;
            any |= steps[step].lacking_at_depth = still_lacking(audit, step, lacking);
        }
    }
    for (int step = 0; step < graph->count; step++) {
        steps[step].is_late = steps[step].lacking_at_depth & audit->subject.wanted;
        EACH (other, path_graph_before(graph, step))
            steps[step].is_late |= steps[*other].is_late;
    }
}

static bool differs_from_way_back(Audit *audit, int segment, int step) {
    const int *order = audit->paths->graph.order;
    int key[] = {segment, order[0], order[step]}, back[] = {segment, order[step], order[0]};
    int copy = audit->steps[step].copy_met;
    if (audit->is_symmetric || copy < 0)
        return false;
    map_set(audit->scratch, &audit->copies, key, sizeof key, copy);
    int other = map_get(&audit->copies, back, sizeof back);
    return other >= 0 && other != copy;
}

static void mark_split(Audit *audit, int segment) {
    const PathGraph *graph = &audit->paths->graph;
    for (int step = 0; step < graph->count; step++) {
        int node = graph->order[step];
        int met = bits_has(audit->subject.held[node], segment) ? node : NO_COPY;
        EACH (other, path_graph_before(graph, step)) {
            int copy = audit->steps[*other].copy_met;
            if (copy != NO_COPY && copy != met)
                met = met == NO_COPY ? copy : SEVERAL_COPIES;
        }
        audit->steps[step].copy_met = met;
        audit->steps[step].is_split |=
            audit->paths->ends[step] &&
            (met == SEVERAL_COPIES || differs_from_way_back(audit, segment, step));
    }
}

// A segment that the step does not run, and whose lack there accounts for that of `segment`.
static int cause_of_lack(const Audit *audit, int step, int segment) {
    Bits absent = ~runnable(audit, audit->paths->graph.order[step], false);
    if (!audit->backwards)
        return bits_next(audit->steps[step].lacking & absent & audit->with_earlier[segment], 0);
    EACH_BIT (later, wanted_after(audit, step) & absent)
        if (bits_has(audit->with_earlier[later], segment))
            return later;
    return segment;
}

// Any path will do for a switch that does not admit packets to the program.
static Ints unfinished_path(const Audit *audit, int step) {
    const PathGraph *graph = &audit->paths->graph;
    Ints path = {0};
    int segment = bits_next(unfinished_at(audit, step), 0);
    while (step) {
        if (segment >= 0 && (path.count || !audit->backwards))
            segment = cause_of_lack(audit, step, segment);
        PUSH(audit->findings->arena, &path, graph->order[step]);
        int next = graph->before[graph->first_before[step]];
        EACH (other, path_graph_before(graph, step))
            next = segment >= 0 && bits_has(audit->steps[*other].lacking, segment) ? *other : next;
        step = next;
    }
    PUSH(audit->findings->arena, &path, graph->order[0]);
    for (size_t i = 0; !audit->backwards && i < path.count / 2; i++) {
        int node = path.at[i];
        path.at[i] = path.at[path.count - 1 - i];
        path.at[path.count - 1 - i] = node;
    }
    return path;
}

static Pair pair_of(const Audit *audit, int origin, int node) {
    return audit->backwards ? (Pair){node, origin} : (Pair){origin, node};
}

static void add_finding(Audit *audit, PairFault fault, Pair pair, int step) {
    Findings *findings = audit->findings;
    int key[] = {fault, pair.from, pair.to};
    if (map_get(&audit->excused, key, sizeof key) >= 0)
        return;
    if (audit->excuses_findings)
        audit_excuse(audit, fault, pair);
    if (findings->counts[fault]++ < findings->most_listed)
        PUSH(findings->arena, &findings->listed[fault],
             (FaultyPair){pair, audit->subject.program,
                          fault == PAIR_UNFINISHED ? unfinished_path(audit, step) : (Ints){0}});
}

static void judge_pairs(Audit *audit) {
    const PathGraph *graph = &audit->paths->graph;
    for (int step = 0; step < graph->count; step++) {
        if (!audit->paths->ends[step])
            continue;
        Pair pair = pair_of(audit, graph->order[0], graph->order[step]);
        if (!bits_include(audit->subject.admitted[pair.from], audit->subject.wanted) ||
            unfinished_at(audit, step))
            add_finding(audit, PAIR_UNFINISHED, pair, step);
        else if (audit->steps[step].is_late)
            add_finding(audit, PAIR_LATE, pair, step);
        else if (audit->steps[step].is_split)
            add_finding(audit, PAIR_SPLIT_STATE, pair, step);
    }
}

static void audit_origin(Audit *audit, const InOutPaths *paths, const Ints *far_ends) {
    audit->paths = paths;
    const PathGraph *graph = &audit->paths->graph;
    if (graph->count > audit->step_room) {
        audit->step_room = 2 * graph->count;
        audit->steps = NEW_ARRAY(audit->arena, Step, audit->step_room);
    }
    (audit->backwards ? follow_backwards : follow_forwards)(audit);
    if (audit->subject.max_hops)
        mark_late(audit);
    EACH_BIT (segment, audit->per_pair)
        mark_split(audit, segment);
    judge_pairs(audit);
    EACH (node, *far_ends)
        if (graph->position[*node] < 0)
            add_finding(audit, PAIR_UNROUTED, pair_of(audit, graph->order[0], *node), 0);
}

static void begin_network(Audit *audit, Findings *findings) {
    audit->findings = findings;
    if (audit->scratch && !audit->copies.count)
        return;
    arena_destroy(audit->scratch);
    audit->scratch = arena_child(audit->arena);
    audit->copies = (Map){0};
}

bool audit_network(Audit *audit, Findings *findings) {
    Routes *routes = routes_create(audit->arena, audit->subject.topology, &audit->traffic);
    audit->excuses_findings = audit->subject.tries_failures;
    begin_network(audit, findings);
    const Ints *origins = routes_sources(routes);
    EACH (origin, *origins) {
        const InOutPaths *paths = routes_from(routes, *origin);
        if (!paths)
            return false;
        audit_origin(audit, paths, routes_destinations(routes, *origin));
    }
    return true;
}

static bool audit_rerouted(void *context, const Rerouted *rerouted) {
    Audit *audit = context;
    if (audit->findings != &audit->findings_by_failure[rerouted->failure])
        begin_network(audit, &audit->findings_by_failure[rerouted->failure]);
    audit_origin(audit, rerouted->paths, rerouted->destinations);
    return true;
}

bool audit_failures(Audit *audit, FailureList failures, Findings *findings) {
    audit->excuses_findings = false;
    audit->findings_by_failure = findings;
    Rerouting rerouting = {.topology = audit->subject.topology,
                           .traffic = &audit->traffic,
                           .failures = failures,
                           .needs_all_pairs = audit->per_pair && !audit->is_symmetric,
                           .visit = audit_rerouted,
                           .context = audit};
    return reroute(audit->arena, &rerouting);
}
