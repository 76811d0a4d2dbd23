#include "job/read/routers.h"

bool paths_cross_router(Arena *arena, const Topology *topology, const PathGraph *graph,
                        const Ints *targets, int min_switches) {
    bool *is_on_path = NEW_ARRAY(arena, bool, graph->count);
    EACH (target, *targets) {
        int step = graph->position[*target];
        if (step >= 0 && graph->fewest_switches[step] >= min_switches)
            is_on_path[step] = true;
    }
    path_graph_mark_earlier(graph, is_on_path);
    for (int step = 1; step < graph->count; step++)
        if (is_on_path[step] && topology->nodes.at[graph->order[step]].is_legacy)
            return true;
    return false;
}

static bool cheapest_paths_cross_router(Arena *arena, const Job *job) {
    Routes *routes = routes_create(arena, job->topology, &job->traffic);
    Router *router = router_create(arena, job->topology);
    bool crosses = false;
    const Ints *sources = routes_sources(routes);
    for (size_t i = 0; i < sources->count && !crosses; i++) {
        Arena *scratch = arena_child(arena);
        const Ints *targets = routes_destinations(routes, sources->at[i]);
        crosses = paths_cross_router(scratch, job->topology,
                                     router_search_to(router, sources->at[i], targets), targets,
                                     job->traffic.min_switches);
        arena_destroy(scratch);
    }
    return crosses;
}

// One that has a single link can only end a path.
static bool has_inner_router(Arena *arena, const Topology *topology) {
    int *links = NEW_ARRAY(arena, int, topology->nodes.count);
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++)
            if (topology->nodes.at[link->ends[end]].is_legacy && ++links[link->ends[end]] > 1)
                return true;
    return false;
}

Between job_between_switches(Arena *arena, const Job *job) {
    Arena *scratch = arena_child(arena);
    bool crosses = has_inner_router(scratch, job->topology) &&
                   (!routing_is_plain_ecmp(&job->traffic.routing) || job->survives ||
                    cheapest_paths_cross_router(scratch, job));
    arena_destroy(scratch);
    return crosses ? BETWEEN_ROUTERS : BETWEEN_LINKS;
}
