#include "tests/topologies/networks.h"
#include "topologies/reroute.h"

enum { MOST_NODES = 12, MOST_FAILURES = 4 * MOST_NODES + 1, MOST_PATHS = 1000 };

// The paths from one switch to another, in any order.
typedef struct {
    uint64_t hashes[MOST_PATHS];
    size_t count;
} PathSet;

static PathSet paths_to(const InOutPaths *paths, int destination) {
    PathSet set = {.count = 0};
    int step = paths->graph.position[destination];
    if (step < 0 || !paths->ends[step])
        return set;
    Arena *scratch = arena_child(test_arena);
    Paths listed = path_graph_list(scratch, &paths->graph, step, MOST_PATHS);
    EACH (path, listed) {
        EACH (node, *path)
            set.hashes[set.count] = random_mix(set.hashes[set.count] + *node + 1);
        set.count++;
    }
    arena_destroy(scratch);
    return set;
}

static void assert_among(const PathSet *some, const PathSet *all) {
    for (size_t i = 0; i < some->count; i++) {
        bool is_there = false;
        for (size_t j = 0; j < all->count; j++)
            is_there |= some->hashes[i] == all->hashes[j];
        assert_true(is_there);
    }
}

// With junctions, parallel links, and costs that may differ by direction or tie only by rounding.
static Topology random_network(Random *random, Traffic *traffic) {
    Topology topology = {0};
    Flow flow = {0};
    int count = 2 + random_below(random, MOST_NODES - 1), range = 1 + random_below(random, 4);
    bool has_junctions = !random_below(random, 3), is_even = random_below(random, 2);
    for (int node = 0; node < count; node++) {
        bool is_passive = has_junctions && !random_below(random, 4);
        PUSH(test_arena, &topology.nodes, (Node){.is_passive = is_passive, .is_legacy = node % 2});
        if (!is_passive && random_below(random, 2))
            PUSH(test_arena, &flow.from, node);
        if (!is_passive && random_below(random, 2))
            PUSH(test_arena, &flow.to, node);
    }
    for (int left = 1 + random_below(random, 3 * count); left; left--)
        PUSH(test_arena, &topology.links,
             (Link){.ends = {random_below(random, count), random_below(random, count)},
                    .cost = (1 + random_below(random, range)) / 10.0,
                    .reverse_cost = is_even ? 0 : random_below(random, range) / 10.0});
    *traffic = (Traffic){.min_switches = 1 + random_below(random, 4)};
    PUSH(test_arena, &traffic->flows, flow);
    return topology;
}

typedef struct {
    Routes *afresh[MOST_FAILURES];
    Bits visited[MOST_FAILURES][MOST_NODES]; // destinations, by failure and source
    size_t pairs;
} Comparison;

static bool compare_with_afresh(void *context, const Rerouted *rerouted) {
    Comparison *comparison = context;
    int source = rerouted->paths->graph.order[0];
    const InOutPaths *truth = routes_from(comparison->afresh[rerouted->failure], source);
    assert_false(comparison->visited[rerouted->failure][source]);
    EACH (node, *rerouted->destinations) {
        PathSet found = paths_to(rerouted->paths, *node), wanted = paths_to(truth, *node);
        assert_int_equal(rerouted->paths->graph.position[*node] < 0,
                         truth->graph.position[*node] < 0);
        assert_int_equal(found.count, wanted.count);
        assert_among(&found, &wanted);
        comparison->visited[rerouted->failure][source] |= bit(*node);
        comparison->pairs++;
    }
    return true;
}

static void assert_others_only_lose_paths(Routes *whole, Routes *afresh, const Bits *visited) {
    const Ints *sources = routes_sources(afresh);
    EACH (source, *sources) {
        const InOutPaths *before = routes_from(whole, *source),
                         *after = routes_from(afresh, *source);
        const Ints *destinations = routes_destinations(afresh, *source);
        EACH (node, *destinations) {
            if (bits_has(visited[*source], *node))
                continue;
            PathSet had = paths_to(before, *node), has = paths_to(after, *node);
            assert_int_equal(before->graph.position[*node] < 0, after->graph.position[*node] < 0);
            assert_among(&has, &had);
        }
    }
}

static size_t compare_failures(const Topology *topology, const Traffic *traffic, FailureKind kind) {
    Arena *scratch = arena_child(test_arena);
    Comparison comparison = {0};
    Rerouting rerouting = {topology, traffic, failures_list(scratch, topology, kind),
                           .visit = compare_with_afresh, .context = &comparison};
    for (size_t i = 0; i < rerouting.failures.count; i++) {
        const Remains *remains = remains_after(scratch, topology, traffic,
                                               (FailureList){&rerouting.failures.at[i], 1, 1});
        comparison.afresh[i] = routes_create(scratch, &remains->topology, &remains->traffic);
    }
    assert_true(reroute(scratch, &rerouting));
    Routes *whole = routes_create(scratch, topology, traffic);
    for (size_t i = 0; i < rerouting.failures.count; i++)
        assert_others_only_lose_paths(whole, comparison.afresh[i], comparison.visited[i]);
    arena_destroy(scratch);
    return comparison.pairs;
}

TEST(rerouting_gives_the_paths_of_routing_afresh) {
    Random random = {1};
    size_t pairs[2] = {0};
    for (int trial = 0; trial < 1500; trial++) {
        Traffic traffic;
        Topology topology = random_network(&random, &traffic);
        for (FailureKind kind = FAILURE_LINK; kind <= FAILURE_SWITCH; kind++)
            pairs[kind] += compare_failures(&topology, &traffic, kind);
    }
    assert_true(pairs[FAILURE_LINK] > 5000 && pairs[FAILURE_SWITCH] > 2000);
}

static bool count_visit(void *visits, const Rerouted *rerouted) {
    ((int *)visits)[rerouted->failure]++;
    return true;
}

TEST(a_failure_reroutes_only_the_sources_that_depend_on_it) {
    const Topology *square_with_tail = network("source,target\na,b\nb,c\nc,d\nd,a\nc,e\n");
    Traffic traffic = {0};
    int from[] = {0, 1}, to[] = {4};
    PUSH(test_arena, &traffic.flows, (Flow){.from = {from, 2, 2}, .to = {to, 1, 1}});
    int visits[5] = {0};
    Rerouting rerouting = {square_with_tail, &traffic,
                           failures_list(test_arena, square_with_tail, FAILURE_LINK),
                           .visit = count_visit, .context = visits};
    assert_true(reroute(test_arena, &rerouting));
    assert_memory_equal(visits, ((int[]){0, 1, 0, 0, 2}), sizeof visits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(rerouting_gives_the_paths_of_routing_afresh),
        CASE(a_failure_reroutes_only_the_sources_that_depend_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
