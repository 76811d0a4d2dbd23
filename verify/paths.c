#include "verify/paths.h"

#include "verify/scopes.h"

// A sequence of kinds of switch, as a node of a trie.
typedef struct {
    int kind;
    int last_child; // the one that was asked for last, or 0
    size_t stamp;   // of the last step that took it over
    bool has_path;
} Prefix;

// One way to a step of the current source's graph.
typedef struct {
    int prefix, step;
    int before; // the way to the step before, or -1
} Way;

typedef struct {
    Lab *lab;
    Arena *arena;
    Routes *routes;
    Paths *chosen;
    VEC(Prefix) prefixes; // the first is empty
    Map prefix_index;
    size_t stamp, hops; // the second of the chosen paths
    // Of the current source.
    const InOutPaths *paths;
    VEC(Way) ways;
    Ints first_way; // by step, and one more
} Chooser;

static int extend_prefix(Chooser *chooser, int parent, int kind) {
    int child = chooser->prefixes.at[parent].last_child;
    if (child && chooser->prefixes.at[child].kind == kind)
        return child;
    int key[] = {parent, kind}, next = (int)chooser->prefixes.count;
    child = map_intern(chooser->arena, &chooser->prefix_index, key, sizeof key, next);
    if (child == next)
        PUSH(chooser->arena, &chooser->prefixes, (Prefix){.kind = kind});
    return chooser->prefixes.at[parent].last_child = child;
}

static Ints nodes_of_way(const Chooser *chooser, int way) {
    Ints nodes = {0};
    for (int at = way; at >= 0; at = chooser->ways.at[at].before)
        PUSH(chooser->lab->arena, &nodes, 0);
    size_t left = nodes.count;
    for (int at = way; left; at = chooser->ways.at[at].before)
        nodes.at[--left] = chooser->paths->graph.order[chooser->ways.at[at].step];
    return nodes;
}

static void add_way(Chooser *chooser, int step, int before) {
    int kind = chooser->lab->setup_of[chooser->paths->graph.order[step]]->kind;
    int index = extend_prefix(chooser, before < 0 ? 0 : chooser->ways.at[before].prefix, kind);
    PUSH(chooser->arena, &chooser->ways, (Way){index, step, before});
    Prefix *prefix = &chooser->prefixes.at[index];
    if (chooser->paths->ends[step] && !prefix->has_path && chooser->hops <= MAX_SEQUENCE_HOPS) {
        prefix->has_path = true;
        PUSH(chooser->lab->arena, chooser->chosen,
             nodes_of_way(chooser, (int)chooser->ways.count - 1));
        chooser->hops += LAST(*chooser->chosen).count;
    }
}

// Gives the step one way for each distinct prefix that leads to it.
static void add_ways(Chooser *chooser, int step) {
    const PathGraph *graph = &chooser->paths->graph;
    const int *first_way = chooser->first_way.at;
    size_t stamp = ++chooser->stamp;
    if (!step)
        add_way(chooser, step, -1);
    for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++) {
        for (int way = first_way[graph->before[i]]; way < first_way[graph->before[i] + 1]; way++) {
            Prefix *prefix = &chooser->prefixes.at[chooser->ways.at[way].prefix];
            if (prefix->stamp == stamp)
                continue;
            prefix->stamp = stamp;
            add_way(chooser, step, way);
        }
    }
}

static bool choose_sequences(Chooser *chooser) {
    chooser->ways.count = chooser->first_way.count = 0;
    PUSH(chooser->arena, &chooser->first_way, 0);
    for (int step = 0; step < chooser->paths->graph.count; step++) {
        add_ways(chooser, step);
        PUSH(chooser->arena, &chooser->first_way, (int)chooser->ways.count);
        // Each prefix will end at a hop of its own, so they tell early.
        if (MAX(chooser->hops, chooser->prefixes.count - 1) > MAX_SEQUENCE_HOPS)
            return FAIL(chooser->lab->diagnostics, (Place){0},
                        "the paths' distinct sequences of programs have over %d hops in all, which "
                        "is more than can be verified; verify a part of the traffic at a time",
                        MAX_SEQUENCE_HOPS);
    }
    return true;
}

static bool choose_from(Chooser *chooser, Scopes *scopes, int source) {
    Lab *lab = chooser->lab;
    chooser->paths = routes_from(chooser->routes, source);
    if (!chooser->paths)
        return FAIL(lab->diagnostics, (Place){0}, "there are too many paths from '%s' to list",
                    lab_name(lab, source));
    return choose_sequences(chooser) && scopes_check_source(scopes, chooser->paths);
}

bool paths_for_sequences(Lab *lab, Routes *routes, Paths *chosen) {
    Chooser chooser = {
        .lab = lab, .arena = arena_child(lab->arena), .routes = routes, .chosen = chosen};
    PUSH(chooser.arena, &chooser.prefixes, (Prefix){0});
    Scopes scopes = {.lab = lab, .arena = chooser.arena};
    const Ints *sources = routes_sources(routes);
    bool goes_on = scopes_check_global(lab);
    for (size_t i = 0; goes_on && i < sources->count; i++)
        goes_on = choose_from(&chooser, &scopes, sources->at[i]);
    arena_destroy(chooser.arena);
    return goes_on;
}

// Returns whether the use is new.
static bool use_port(Lab *lab, Map *uses, int node, int port, bool receives) {
    int key[] = {lab->setup_of[node]->index, port, receives};
    return map_add(lab->arena, uses, key, sizeof key);
}

static Ints extended(Arena *arena, const Ints *walk, int node) {
    Ints longer = {NEW_ARRAY(arena, int, walk->count + 1), walk->count + 1, walk->count + 1};
    for (size_t i = 0; i < walk->count; i++)
        longer.at[i] = walk->at[i];
    LAST(longer) = node;
    return longer;
}

Walks paths_for_ports(Lab *lab) {
    Arena *arena = lab->arena;
    Ints *walk_to = NEW_ARRAY(arena, Ints, lab->network->topology->nodes.count), queue = {0};
    const Ints *sources = routes_sources(lab->routes);
    EACH (source, *sources) {
        walk_to[*source] = extended(arena, &(Ints){0}, *source);
        PUSH(arena, &queue, *source);
    }
    Walks chosen = {0};
    Map uses = {0};
    for (size_t i = 0; i < queue.count; i++) {
        int node = queue.at[i];
        const Crossings *crossings = wiring_crossings(lab->wiring, node);
        EACH (crossing, *crossings) {
            if (!walk_to[crossing->peer].count) {
                walk_to[crossing->peer] = extended(arena, &walk_to[node], crossing->peer);
                PUSH(arena, &queue, crossing->peer);
            }
            bool sends_anew = use_port(lab, &uses, node, crossing->port, false);
            if (use_port(lab, &uses, crossing->peer, crossing->peer_port, true) || sends_anew)
                PUSH(arena, &chosen,
                     (Walk){extended(arena, &walk_to[node], crossing->peer), crossing});
        }
    }
    return chosen;
}
