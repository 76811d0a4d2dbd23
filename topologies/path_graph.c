#include "topologies/path_graph.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    const Topology *topology;
    Ints order, first_before, before, fewest_switches;
    int *position;
} Composer;

// Its predecessors are those that have been added since the last step.
static int add_step(Composer *composer, int node) {
    int step = (int)composer->order.count, fewest = step;
    for (size_t i = LAST(composer->first_before); i < composer->before.count; i++)
        fewest = MIN(fewest, composer->fewest_switches.at[composer->before.at[i]]);
    PUSH(composer->arena, &composer->order, node);
    PUSH(composer->arena, &composer->first_before, (int)composer->before.count);
    PUSH(composer->arena, &composer->fewest_switches, fewest + 1);
    return step;
}

static void add_cheapest(Composer *composer, const PathGraph *graph) {
    // By step of the graph: the new steps that stand for it.
    Ints *stand_ins = NEW_ARRAY(composer->arena, Ints, graph->count);
    PUSH(composer->arena, &stand_ins[0], 0);
    for (int step = 1; step < graph->count; step++) {
        Ints *own = &stand_ins[step];
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++)
            EACH (earlier, stand_ins[graph->before[i]])
                PUSH(composer->arena, own, *earlier);
        ints_sort_unique(own);
        int node = graph->order[step];
        if (composer->topology->nodes.at[node].is_passive)
            continue;
        EACH (earlier, *own)
            PUSH(composer->arena, &composer->before, *earlier);
        own->count = 0;
        PUSH(composer->arena, own, composer->position[node] = add_step(composer, node));
    }
}

static size_t shared_length(const Ints *a, const Ints *b) {
    size_t length = 0;
    while (length < MIN(a->count, b->count) && a->at[length] == b->at[length])
        length++;
    return length;
}

static int compare_paths(const void *left, const void *right) {
    const Ints *a = left, *b = right;
    size_t shared = shared_length(a, b);
    return shared < MIN(a->count, b->count) ? a->at[shared] - b->at[shared]
                                            : (int)a->count - (int)b->count;
}

static Paths sorted_without_passive(const Composer *composer, const Paths *listed) {
    Paths paths = {0};
    EACH (path, *listed) {
        Ints switches = {.at = NEW_ARRAY(composer->arena, int, path->count)};
        EACH (node, *path)
            if (!composer->topology->nodes.at[*node].is_passive)
                switches.at[switches.count++] = *node;
        if (switches.count > 1)
            PUSH(composer->arena, &paths, switches);
    }
    if (paths.count)
        qsort(paths.at, paths.count, sizeof(Ints), compare_paths);
    return paths;
}

typedef struct {
    int node, from_step;
} Arrival;

static int compare_arrivals(const void *left, const void *right) {
    const Arrival *a = left, *b = right;
    return a->node != b->node ? a->node - b->node : a->from_step - b->from_step;
}

// Paths share steps as far as they begin alike, and all paths to one node share their last step.
static void add_listed(Composer *composer, const Paths *listed) {
    Paths paths = sorted_without_passive(composer, listed);
    VEC(Arrival) arrivals = {0};
    Ints steps = {0}; // of the previous path, without its last
    PUSH(composer->arena, &steps, 0);
    EACH (path, paths) {
        size_t shared = path > paths.at ? shared_length(path - 1, path) : 1;
        if (shared == path->count)
            continue;
        for (steps.count = MIN(steps.count, shared); steps.count + 1 < path->count;) {
            PUSH(composer->arena, &composer->before, LAST(steps));
            PUSH(composer->arena, &steps, add_step(composer, path->at[steps.count]));
        }
        PUSH(composer->arena, &arrivals, (Arrival){LAST(*path), LAST(steps)});
    }
    if (arrivals.count)
        qsort(arrivals.at, arrivals.count, sizeof(Arrival), compare_arrivals);
    EACH (arrival, arrivals) {
        PUSH(composer->arena, &composer->before, arrival->from_step);
        if (arrival == &LAST(arrivals) || arrival[1].node != arrival->node)
            composer->position[arrival->node] = add_step(composer, arrival->node);
    }
}

PathGraph path_graph_compose(Arena *arena, const Topology *topology, int source,
                             const PathGraph *cheapest, const Paths *listed, int *position) {
    Composer composer = {.arena = arena, .topology = topology, .position = position};
    PUSH(arena, &composer.first_before, 0);
    position[source] = add_step(&composer, source);
    if (cheapest)
        add_cheapest(&composer, cheapest);
    add_listed(&composer, listed);
    return (PathGraph){(int)composer.order.count, composer.order.at, composer.first_before.at,
                       composer.before.at,        position,          composer.fewest_switches.at};
}

void path_graph_mark_earlier(const PathGraph *graph, bool *is_marked) {
    for (int step = graph->count - 1; step > 0; step--)
        for (int i = graph->first_before[step];
             is_marked[step] && i < graph->first_before[step + 1]; i++)
            is_marked[graph->before[i]] = true;
}

Paths path_graph_list(Arena *arena, const PathGraph *graph, int step, size_t most) {
    Paths paths = {0};
    Ints arcs = {0}; // into `before`, on the way back from the step
    while (paths.count < most) {
        for (int here; (here = arcs.count ? graph->before[LAST(arcs)] : step);)
            PUSH(arena, &arcs, graph->first_before[here]);
        Ints path = {0};
        for (size_t i = arcs.count; i-- > 0;)
            PUSH(arena, &path, graph->order[graph->before[arcs.at[i]]]);
        PUSH(arena, &path, graph->order[step]);
        PUSH(arena, &paths, path);
        for (; arcs.count; arcs.count--) {
            int owner = arcs.count > 1 ? graph->before[arcs.at[arcs.count - 2]] : step;
            if (++LAST(arcs) < graph->first_before[owner + 1])
                break;
        }
        if (!arcs.count)
            break;
    }
    return paths;
}
