#include <igraph.h>
#include <math.h>

#include "tests/topologies/networks.h"
#include "topologies/adjacency.h"
#include "topologies/detours.h"

enum { MOST_NODES = 12 };

// Costs are tenths, whose sums round. igraph gets them as whole numbers, whose sums do not.
static Topology *random_network(Random *random, igraph_t *graph, igraph_vector_t *tenths) {
    Topology *topology = NEW(test_arena, Topology);
    int count = 1 + random_below(random, MOST_NODES), cost_range = 1 + random_below(random, 4);
    for (int node = 0; node < count; node++)
        PUSH(test_arena, &topology->nodes, (Node){0});
    igraph_empty(graph, count, IGRAPH_DIRECTED);
    bool is_even = random_below(random, 2);
    igraph_vector_init(tenths, 0);
    for (int left = 1 + random_below(random, 3 * count); left; left--) {
        int from = random_below(random, count), to = random_below(random, count);
        int cost = 1 + random_below(random, cost_range);
        int back = is_even ? cost : 1 + random_below(random, cost_range);
        PUSH(test_arena, &topology->links,
             (Link){.ends = {from, to},
                    .cost = cost / 10.0,
                    .reverse_cost = back == cost ? 0 : back / 10.0});
        igraph_add_edge(graph, from, to);
        igraph_vector_push_back(tenths, cost);
        igraph_add_edge(graph, to, from);
        igraph_vector_push_back(tenths, back);
    }
    return topology;
}

// What igraph's paths say of each node.
typedef struct {
    Bits predecessors[MOST_NODES];
    int fewest_switches[MOST_NODES]; // 0 if it has no route
} Expected;

static Expected ask_igraph(const igraph_t *graph, const igraph_vector_t *weights, int source,
                           igraph_neimode_t mode) {
    Expected expected = {0};
    igraph_vector_int_list_t paths;
    igraph_vector_int_list_init(&paths, 0);
    igraph_get_all_shortest_paths_dijkstra(graph, &paths, NULL, NULL, source, igraph_vss_all(),
                                           weights, mode);
    for (int i = 0; i < igraph_vector_int_list_size(&paths); i++) {
        const igraph_vector_int_t *path = igraph_vector_int_list_get_ptr(&paths, i);
        int length = (int)igraph_vector_int_size(path), last = (int)VECTOR(*path)[length - 1];
        if (length > 1)
            expected.predecessors[last] |= bit((int)VECTOR(*path)[length - 2]);
        if (!expected.fewest_switches[last] || length < expected.fewest_switches[last])
            expected.fewest_switches[last] = length;
    }
    igraph_vector_int_list_destroy(&paths);
    return expected;
}

static void assert_node_matches(const PathGraph *paths, int node, const Expected *expected) {
    int index = paths->position[node];
    assert_int_equal(index < 0 ? 0 : paths->fewest_switches[index],
                     expected->fewest_switches[node]);
    if (index < 0)
        return;
    assert_true(index < paths->count && paths->order[index] == node);
    Bits predecessors = 0;
    for (int j = paths->first_before[index]; j < paths->first_before[index + 1]; j++) {
        assert_true(paths->before[j] < index);
        predecessors |= bit(paths->order[paths->before[j]]);
    }
    assert_true(predecessors == expected->predecessors[node]);
    assert_int_equal(bits_count(predecessors),
                     paths->first_before[index + 1] - paths->first_before[index]);
}

TEST(paths_are_those_of_igraph) {
    Random random = {1};
    for (int trial = 0; trial < 1000; trial++) {
        igraph_t graph;
        igraph_vector_t tenths;
        const Topology *topology = random_network(&random, &graph, &tenths);
        bool is_backward = trial % 4 == 0;
        Router *router =
            (is_backward ? router_create_backward : router_create)(test_arena, topology);
        for (int source = 0; source < (int)topology->nodes.count; source++) {
            Expected expected =
                ask_igraph(&graph, &tenths, source, is_backward ? IGRAPH_IN : IGRAPH_OUT);
            const PathGraph *paths = router_search(router, source);
            for (int node = 0; node < (int)topology->nodes.count; node++)
                assert_node_matches(paths, node, &expected);
        }
        igraph_vector_destroy(&tenths);
        igraph_destroy(&graph);
    }
}

TEST(many_sources_to_a_few_destinations_take_the_same_paths) {
    Random random = {2};
    for (int trial = 0; trial < 1000; trial++) {
        igraph_t graph;
        igraph_vector_t tenths;
        const Topology *topology = random_network(&random, &graph, &tenths);
        int count = (int)topology->nodes.count;
        Flow flow = {0};
        for (int node = 0; node < count; node++)
            PUSH(test_arena, &flow.from, node);
        for (int i = 0; i < 2; i++)
            ints_add(test_arena, &flow.to, random_below(&random, count));
        Traffic traffic = {.flows = {&flow, 1, 1}};
        Routes *routes = routes_create(test_arena, topology, &traffic);
        for (int source = 0; source < count; source++) {
            Expected expected = ask_igraph(&graph, &tenths, source, IGRAPH_OUT);
            const PathGraph *paths = &routes_from(routes, source)->graph;
            Ints on_paths = {0};
            EACH (node, flow.to)
                PUSH(test_arena, &on_paths, *node);
            for (size_t next = 0; next < on_paths.count; next++) {
                assert_node_matches(paths, on_paths.at[next], &expected);
                EACH_BIT (node, expected.predecessors[on_paths.at[next]])
                    ints_add(test_arena, &on_paths, node);
            }
        }
        igraph_vector_destroy(&tenths);
        igraph_destroy(&graph);
    }
}

// In tenths, ascending. Each path must follow links, and differ from the others.
static Ints costs_of(const Adjacency *links, const Paths *paths) {
    Ints costs = {0};
    Map seen = {0};
    EACH (path, *paths) {
        int next = (int)costs.count, cost = 0;
        assert_int_equal(map_intern(test_arena, &seen, path->at, path->count * sizeof(int), next),
                         next);
        Bits visited = bit(path->at[0]);
        for (size_t i = 1; i < path->count; i++) {
            int before = cost;
            EACH_ARC (arc, links, path->at[i - 1])
                cost +=
                    links->neighbour[arc] == path->at[i] ? (int)lround(10 * links->cost[arc]) : 0;
            assert_true(cost > before && !bits_has(visited, path->at[i]));
            visited |= bit(path->at[i]);
        }
        PUSH(test_arena, &costs, cost << 20 | next);
    }
    ints_sort_unique(&costs);
    EACH (cost, costs)
        *cost >>= 20;
    return costs;
}

TEST(the_k_shortest_paths_are_the_cheapest_of_all) {
    Random random = {2};
    for (int trial = 0; trial < 1000; trial++) {
        igraph_t graph;
        igraph_vector_t tenths;
        const Topology *topology = random_network(&random, &graph, &tenths);
        igraph_vector_destroy(&tenths);
        igraph_destroy(&graph);
        Router *router = router_create(test_arena, topology);
        Detours *detours = detours_create(test_arena, router);
        int last = (int)topology->nodes.count - 1, k = 1 + random_below(&random, 30);
        Paths all = {0}, shortest = {0};
        assert_true(detours_within(test_arena, detours, 0, &(Ints){&last, 1, 1}, MOST_NODES, &all));
        assert_true(detours_k_shortest(test_arena, detours, 0, &(Ints){&last, 1, 1}, k, &shortest));
        assert_int_equal(shortest.count, MIN(all.count, (size_t)k));
        assert_memory_equal(costs_of(router_adjacency(router), &shortest).at,
                            costs_of(router_adjacency(router), &all).at,
                            shortest.count * sizeof(int));
    }
}

TEST(large_whole_costs_that_differ_by_one_do_not_tie) {
    Topology *square = generated("leaf-spine:2,2");
    EACH (link, square->links)
        link->cost = 4294967295.0;
    square->links.at[0].cost--;
    const PathGraph *paths = router_search(router_create(test_arena, square), 0);
    int opposite = paths->position[1];
    assert_int_equal(paths->first_before[opposite + 1] - paths->first_before[opposite], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(paths_are_those_of_igraph),
        CASE(many_sources_to_a_few_destinations_take_the_same_paths),
        CASE(the_k_shortest_paths_are_the_cheapest_of_all),
        CASE(large_whole_costs_that_differ_by_one_do_not_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
