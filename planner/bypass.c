#include "planner/bypass.h"

#include "topologies/symmetry.h"

struct Bypasses {
    Arena *arena;
    const Survey *survey;
    Bits per_pair;
    bool is_symmetric; // a pair's paths back are its paths there, and a node has one step
    Bits *unsuited;
    // For symmetric routing, by step.
    bool *is_on_a_path;
    int *dominator;
    // For the rest: each pair's first path, with which the others are compared.
    Map index_by_pair;
    VEC(Ints) first_paths;
};

Bypasses *bypasses_create(Arena *arena, const Survey *survey, Bits *unsuited) {
    const Problem *problem = survey->problem;
    size_t node_count = problem->topology->nodes.count;
    Bypasses *bypasses = NEW(arena, Bypasses);
    *bypasses = (Bypasses){.arena = arena,
                           .survey = survey,
                           .per_pair = problem_scoped_segments(problem, SCOPE_PER_PAIR),
                           .is_symmetric =
                               routing_is_symmetric(&problem->traffic.routing, problem->topology),
                           .is_on_a_path = NEW_ARRAY(arena, bool, node_count),
                           .dominator = NEW_ARRAY(arena, int, node_count)};
    bypasses->unsuited = unsuited;
    return bypasses;
}

// Where paths join, the nodes passed on the way back to their common dominator have a way around.
static void add_by_dominators(Bypasses *bypasses, const InOutPaths *paths, Bits segments) {
    const PathGraph *graph = &paths->graph;
    memcpy(bypasses->is_on_a_path, paths->ends, graph->count * sizeof(bool));
    path_graph_mark_earlier(graph, bypasses->is_on_a_path);
    for (int step = 1; step < graph->count; step++) {
        if (!bypasses->is_on_a_path[step])
            continue;
        int common = graph->before[graph->first_before[step]];
        for (int i = graph->first_before[step] + 1; i < graph->first_before[step + 1]; i++)
            for (int other = graph->before[i]; other != common;) {
                int *later = other > common ? &other : &common;
                bypasses->unsuited[graph->order[*later]] |= segments;
                *later = bypasses->dominator[*later];
            }
        bypasses->dominator[step] = common;
    }
}

static void add_path(Bypasses *bypasses, const Ints *path, int segment, int failure) {
    int key[] = {MIN(path->at[0], LAST(*path)), MAX(path->at[0], LAST(*path)), segment, failure};
    int fresh = (int)bypasses->first_paths.count;
    int index = map_intern(bypasses->arena, &bypasses->index_by_pair, key, sizeof key, fresh);
    if (index == fresh)
        PUSH(bypasses->arena, &bypasses->first_paths,
             (Ints){arena_copy(bypasses->arena, path->at, path->count * sizeof(int)), path->count,
                    path->count});
    const Ints *first = &bypasses->first_paths.at[index];
    EACH (node, *path)
        bypasses->unsuited[*node] |= ints_contain(first, *node) ? 0 : bit(segment);
    EACH (node, *first)
        bypasses->unsuited[*node] |= ints_contain(path, *node) ? 0 : bit(segment);
}

void bypasses_add(Bypasses *bypasses, Batch batch) {
    const InOutPaths *paths = batch.paths;
    Bits segments = bypasses->per_pair & bypasses->survey->duties.at[batch.duty].segments;
    if (!segments)
        return;
    if (bypasses->is_symmetric) {
        add_by_dominators(bypasses, paths, segments);
        return;
    }
    Arena *scratch = arena_child(bypasses->arena);
    for (int step = 0; step < paths->graph.count; step++) {
        Paths listed =
            path_graph_list(scratch, &paths->graph, step, paths->ends[step] ? SIZE_MAX : 0);
        EACH (path, listed)
            EACH_BIT (segment, segments)
                add_path(bypasses, path, segment, batch.failure);
    }
    arena_destroy(scratch);
}
