#include "planner/bypass.h"

struct Bypasses {
    Arena *arena;
    int node_count;
    bool is_symmetric; // a pair's paths back are its paths there, and a node has one step
    bool *bypassed;
    // For symmetric routing, by step.
    bool *is_on_a_path;
    int *dominator;
    // For the rest: each pair's first path, with which the others are compared.
    Map index_by_pair;
    VEC(Ints) first_paths;
};

Bypasses *bypasses_create(Arena *arena, int node_count, const Routing *routing) {
    Bypasses *bypasses = NEW(arena, Bypasses);
    *bypasses = (Bypasses){.arena = arena,
                           .node_count = node_count,
                           .is_symmetric = routing_is_plain_ecmp(routing),
                           .bypassed = NEW_ARRAY(arena, bool, node_count),
                           .is_on_a_path = NEW_ARRAY(arena, bool, node_count),
                           .dominator = NEW_ARRAY(arena, int, node_count)};
    return bypasses;
}

// Where paths join, the nodes passed on the way back to their common dominator have a way around.
static void add_by_dominators(Bypasses *bypasses, const InOutPaths *paths) {
    const PathGraph *graph = &paths->graph;
    memcpy(bypasses->is_on_a_path, paths->ends, graph->count * sizeof(bool));
    for (int step = graph->count - 1; step > 0; step--)
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++)
            bypasses->is_on_a_path[graph->before[i]] |= bypasses->is_on_a_path[step];
    for (int step = 1; step < graph->count; step++) {
        if (!bypasses->is_on_a_path[step])
            continue;
        int common = graph->before[graph->first_before[step]];
        for (int i = graph->first_before[step] + 1; i < graph->first_before[step + 1]; i++)
            for (int other = graph->before[i]; other != common;) {
                int *later = other > common ? &other : &common;
                bypasses->bypassed[graph->order[*later]] = true;
                *later = bypasses->dominator[*later];
            }
        bypasses->dominator[step] = common;
    }
}

static void add_path(Bypasses *bypasses, const Ints *path) {
    Pair pair = {MIN(path->at[0], LAST(*path)), MAX(path->at[0], LAST(*path))};
    int fresh = (int)bypasses->first_paths.count;
    int index = map_intern(bypasses->arena, &bypasses->index_by_pair, &pair, sizeof pair, fresh);
    if (index == fresh)
        PUSH(bypasses->arena, &bypasses->first_paths,
             (Ints){arena_copy(bypasses->arena, path->at, path->count * sizeof(int)), path->count,
                    path->count});
    const Ints *first = &bypasses->first_paths.at[index];
    EACH (node, *path)
        bypasses->bypassed[*node] |= !ints_contain(first, *node);
    EACH (node, *first)
        bypasses->bypassed[*node] |= !ints_contain(path, *node);
}

void bypasses_add(Bypasses *bypasses, const InOutPaths *paths) {
    if (bypasses->is_symmetric) {
        add_by_dominators(bypasses, paths);
        return;
    }
    Arena *scratch = arena_child(bypasses->arena);
    for (int step = 0; step < paths->graph.count; step++) {
        Paths listed =
            path_graph_list(scratch, &paths->graph, step, paths->ends[step] ? SIZE_MAX : 0);
        EACH (path, listed)
            add_path(bypasses, path);
    }
    arena_destroy(scratch);
}

void bypasses_mark(const Bypasses *bypasses, bool *bypassed) {
    memcpy(bypassed, bypasses->bypassed, bypasses->node_count * sizeof(bool));
}
