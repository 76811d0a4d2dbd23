#include "job/rollout/wave_check.h"

#include <limits.h>

// To one step. Each independent segment that moves can double them. A check that is partial anyway
// goes on only to find witnesses.
enum { MOST_WAYS = 4096, MOST_WAYS_ONCE_PARTIAL = 64 };

// A packet under the old plan, under the new, and as it can be during some of the waves.
typedef struct {
    Probe under[AGES], now;
    int64_t first_wave, last_wave;
} Trip;

// One way in which a trip gets to a step of the current source's graph.
typedef struct {
    int trip;
    Hop hop;
    int before; // the way to the step before, or -1
} Way;

// The trips that one becomes at a hop, by the switch's age; -1 where it cannot have that age.
typedef struct {
    int trips[AGES];
} Fork;

// Checks one program's traffic.
typedef struct {
    Arena *arena, *scratch;
    const Transition *transition;
    const int *waves;
    WaveCheck *result;
    bool *has_witness; // by node
    int program, program_id;
    VEC(Trip) trips;
    VEC(Fork) forks;
    Map trip_index, fork_index;
    // By trip: the last step at which it was taken over a known link, and at which it arose.
    VEC(size_t) taken_at, made_at;
    size_t stamp;
    // Of the current source.
    const InOutPaths *paths;
    VEC(Way) ways;
    Ints first_way;       // by step, and one more
    VEC(bool) leads_out;  // by step: it is on an in-out path
    VEC(bool) lacks_ways; // by step: some to it, or to one before it, were left out
} Checker;

static int intern_trip(Checker *checker, const Trip *trip) {
    int next = (int)checker->trips.count;
    int index = map_intern(checker->scratch, &checker->trip_index, trip, sizeof *trip, next);
    if (index == next) {
        PUSH(checker->scratch, &checker->trips, *trip);
        PUSH(checker->scratch, &checker->taken_at, 0);
        PUSH(checker->scratch, &checker->made_at, 0);
    }
    return index;
}

static int advance(Checker *checker, Trip trip, Hop hop, Age age) {
    const Transition *transition = checker->transition;
    int wave = checker->waves[hop.node];
    if (!transition->matters[hop.node] && age == AGE_OLD)
        return -1;
    if (transition->matters[hop.node] && age == AGE_OLD)
        trip.last_wave = MIN(trip.last_wave, wave);
    else if (transition->matters[hop.node])
        trip.first_wave = MAX(trip.first_wave, wave);
    if (trip.first_wave > trip.last_wave)
        return -1;
    for (Age plan = AGE_OLD; plan < AGES; plan++)
        trip.under[plan] = probe_hop(transition, checker->program_id, trip.under[plan], hop, plan);
    trip.now = probe_hop(transition, checker->program_id, trip.now, hop, age);
    return intern_trip(checker, &trip);
}

// For the step in hand. The trip under the old plan always stays, since it tells what is unserved.
static bool leave_out(Checker *checker, const Trip *trip) {
    size_t most = checker->result->is_partial ? MOST_WAYS_ONCE_PARTIAL : MOST_WAYS;
    if (checker->ways.count - LAST(checker->first_way) < most ||
        memcmp(&trip->now, &trip->under[AGE_OLD], sizeof(Probe)) == 0)
        return false;
    checker->result->is_partial = LAST(checker->lacks_ways) = true;
    return true;
}

static void add_ways_from(Checker *checker, int trip, Hop hop, int before) {
    int key[] = {trip, hop.node, hop.link}, next = (int)checker->forks.count;
    int fork = map_intern(checker->scratch, &checker->fork_index, key, sizeof key, next);
    if (fork == next)
        PUSH(checker->scratch, &checker->forks,
             (Fork){{advance(checker, checker->trips.at[trip], hop, AGE_OLD),
                     advance(checker, checker->trips.at[trip], hop, AGE_NEW)}});
    for (Age age = AGE_OLD; age < AGES; age++) {
        int made = checker->forks.at[fork].trips[age];
        if (made < 0 || checker->made_at.at[made] == checker->stamp ||
            leave_out(checker, &checker->trips.at[made]))
            continue;
        checker->made_at.at[made] = checker->stamp;
        PUSH(checker->scratch, &checker->ways, (Way){made, hop, before});
    }
}

static void take_over(Checker *checker, int step, Hop hop) {
    for (int way = checker->first_way.at[step]; way < checker->first_way.at[step + 1]; way++) {
        int trip = checker->ways.at[way].trip;
        if (hop.link == LINK_KNOWN) {
            if (checker->taken_at.at[trip] == checker->stamp)
                continue;
            checker->taken_at.at[trip] = checker->stamp;
        }
        add_ways_from(checker, trip, hop, way);
    }
}

static void add_ways(Checker *checker, int step) {
    const PathGraph *graph = &checker->paths->graph;
    int node = graph->order[step];
    checker->stamp++;
    if (!step)
        add_ways_from(checker, intern_trip(checker, &(Trip){.last_wave = INT_MAX}),
                      (Hop){node, LINK_KNOWN}, -1);
    for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++) {
        Bits links = transition_links(checker->transition, graph->order[graph->before[i]], node);
        LAST(checker->lacks_ways) |= checker->lacks_ways.at[graph->before[i]];
        EACH_BIT (link, links)
            take_over(checker, graph->before[i], (Hop){node, link});
    }
}

static void add_witness(Checker *checker, int way, bool is_owed, Fate fate) {
    const Way *ways = checker->ways.at;
    bool is_wanted = checker->result->witnesses.count < MOST_PLAIN_WITNESSES;
    size_t count = 0;
    for (int at = way; at >= 0; at = ways[at].before, count++) {
        int node = ways[at].hop.node;
        is_wanted |= checker->transition->matters[node] && !checker->has_witness[node];
        checker->has_witness[node] = true;
    }
    if (!is_wanted)
        return;
    Witness witness = {
        {NEW_ARRAY(checker->arena, Hop, count), count, count}, checker->program_id, is_owed, fate};
    for (int at = way; at >= 0; at = ways[at].before)
        witness.hops.at[--count] = ways[at].hop;
    PUSH(checker->arena, &checker->result->witnesses, witness);
}

static void judge_pair(Checker *checker, int step) {
    const Transition *transition = checker->transition;
    int id = checker->program_id;
    bool is_unserved = false;
    Fate worst = checker->lacks_ways.at[step] ? FATE_MISREAD : FATE_SERVED;
    for (int way = checker->first_way.at[step]; way < checker->first_way.at[step + 1]; way++) {
        const Trip *trip = &checker->trips.at[checker->ways.at[way].trip];
        bool was_served = probe_leave(transition, id, trip->under[AGE_OLD]) == FATE_SERVED;
        bool is_owed =
            was_served && probe_leave(transition, id, trip->under[AGE_NEW]) == FATE_SERVED;
        Fate fate = probe_leave(transition, id, trip->now);
        is_unserved |= !was_served;
        if (fate_is_safe(fate, is_owed))
            continue;
        if (trip->first_wave == DISRUPTIVE_WAVE && trip->last_wave == DISRUPTIVE_WAVE)
            worst = MAX(worst, fate);
        else
            add_witness(checker, way, is_owed, fate);
    }
    WaveCheck *result = checker->result;
    const int *order = checker->paths->graph.order;
    result->unserved += is_unserved;
    if (worst != FATE_SERVED && result->disrupted++ < MOST_DISRUPTED_LISTED)
        PUSH(checker->arena, &result->listed,
             (Disruption){{order[0], order[step]}, checker->program, worst});
}

static void find_steps_on_paths(Checker *checker) {
    const PathGraph *graph = &checker->paths->graph;
    checker->leads_out.count = 0;
    for (int step = 0; step < graph->count; step++)
        PUSH(checker->scratch, &checker->leads_out, checker->paths->ends[step]);
    path_graph_mark_earlier(graph, checker->leads_out.at);
    for (int step = 0; step < graph->count; step++)
        checker->result->is_on_path[graph->order[step]] |= checker->leads_out.at[step];
}

static void check_source(Checker *checker) {
    find_steps_on_paths(checker);
    checker->ways.count = checker->first_way.count = checker->lacks_ways.count = 0;
    PUSH(checker->scratch, &checker->first_way, 0);
    for (int step = 0; step < checker->paths->graph.count; step++) {
        PUSH(checker->scratch, &checker->lacks_ways, false);
        if (checker->leads_out.at[step])
            add_ways(checker, step);
        PUSH(checker->scratch, &checker->first_way, (int)checker->ways.count);
        if (checker->paths->ends[step])
            judge_pair(checker, step);
    }
}

static bool check_traffic(Checker *checker, const Traffic *traffic) {
    Routes *routes = routes_create(checker->scratch, checker->transition->job->topology, traffic);
    const Ints *sources = routes_sources(routes);
    EACH (source, *sources) {
        checker->paths = routes_from(routes, *source);
        if (!checker->paths)
            return false;
        check_source(checker);
    }
    return true;
}

bool wave_check(Arena *arena, const Transition *transition, const int *waves, WaveCheck *result) {
    const Job *job = transition->job;
    size_t node_count = job->topology->nodes.count;
    *result = (WaveCheck){.is_on_path = NEW_ARRAY(arena, bool, node_count)};
    EACH (program, job->programs) {
        Arena *scratch = arena_child(arena);
        Checker checker = {.arena = arena,
                           .scratch = scratch,
                           .transition = transition,
                           .waves = waves,
                           .result = result,
                           .has_witness = NEW_ARRAY(scratch, bool, node_count),
                           .program = (int)(program - job->programs.at),
                           .program_id = program->id};
        bool is_done = check_traffic(&checker, &program->traffic);
        arena_destroy(scratch);
        if (!is_done)
            return false;
    }
    return true;
}
