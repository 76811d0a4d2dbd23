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
    ChosenPaths *chosen;
    VEC(Prefix) prefixes; // the first is empty
    Map prefix_index;
    size_t stamp;
    Map port_uses;    // by setup and port
    int (*unused)[2]; // by setup: how many ports have yet to send, and to receive
    // Of the current source.
    const InOutPaths *paths;
    VEC(Way) ways;
    Ints first_way; // by step, and one more
    Ints onward;    // by step: a next one on an in-out path, itself at an end, or -1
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
    if (chooser->paths->ends[step] && !prefix->has_path) {
        prefix->has_path = true;
        PUSH(chooser->lab->arena, &chooser->chosen->sequences,
             nodes_of_way(chooser, (int)chooser->ways.count - 1));
    }
}

static void find_onward_steps(Chooser *chooser) {
    const PathGraph *graph = &chooser->paths->graph;
    chooser->onward.count = 0;
    for (int step = 0; step < graph->count; step++)
        PUSH(chooser->arena, &chooser->onward, -1);
    int *onward = chooser->onward.at;
    for (int step = graph->count; step-- > 0;) {
        if (chooser->paths->ends[step])
            onward[step] = step;
        if (onward[step] < 0)
            continue;
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++)
            onward[graph->before[i]] = step;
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
        if (chooser->onward.at[step] >= 0)
            add_ways(chooser, step);
        PUSH(chooser->arena, &chooser->first_way, (int)chooser->ways.count);
        if (chooser->prefixes.count > MAX_SEQUENCE_PREFIXES)
            return FAIL(chooser->lab->diagnostics, (Place){0},
                        "the paths begin with over %d distinct sequences of programs, which is "
                        "more than can be verified; verify a part of the traffic at a time",
                        MAX_SEQUENCE_PREFIXES);
    }
    return true;
}

// Returns whether the use is new.
static bool use_port(Chooser *chooser, int node, int port, bool receives) {
    int setup = chooser->lab->setup_of[node]->index;
    int key[] = {setup, port, receives}, next = (int)chooser->port_uses.count;
    bool is_new = map_intern(chooser->arena, &chooser->port_uses, key, sizeof key, next) == next;
    chooser->unused[setup][receives] -= is_new;
    return is_new;
}

static bool use_link(Chooser *chooser, int from, int to) {
    const Crossing *crossing = wiring_between(chooser->lab->wiring, from, to);
    bool sends_anew = use_port(chooser, from, crossing->port, false);
    return use_port(chooser, to, crossing->peer_port, true) || sends_anew;
}

static void add_path_over(Chooser *chooser, int before, int step) {
    Arena *arena = chooser->lab->arena;
    const int *order = chooser->paths->graph.order, *onward = chooser->onward.at;
    Ints nodes = nodes_of_way(chooser, chooser->first_way.at[before]);
    PUSH(arena, &nodes, order[step]);
    for (; onward[step] != step; step = onward[step])
        PUSH(arena, &nodes, order[onward[step]]);
    for (size_t i = 1; i < nodes.count; i++)
        use_link(chooser, nodes.at[i - 1], nodes.at[i]);
    PUSH(arena, &chooser->chosen->links, nodes);
}

static void choose_links(Chooser *chooser) {
    const PathGraph *graph = &chooser->paths->graph;
    Setup *const *setup_of = chooser->lab->setup_of;
    for (int step = graph->count; step-- > 1;) {
        if (chooser->onward.at[step] < 0)
            continue;
        int to = graph->order[step];
        const int *unused_here = chooser->unused[setup_of[to]->index];
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++) {
            int from = graph->order[graph->before[i]];
            if ((unused_here[true] || chooser->unused[setup_of[from]->index][false]) &&
                use_link(chooser, from, to))
                add_path_over(chooser, graph->before[i], step);
        }
    }
}

static bool choose_from(Chooser *chooser, Scopes *scopes, int source) {
    Lab *lab = chooser->lab;
    chooser->paths = routes_from(lab->routes, source);
    if (!chooser->paths)
        return FAIL(lab->diagnostics, (Place){0}, "there are too many paths from '%s' to list",
                    lab_name(lab, source));
    find_onward_steps(chooser);
    if (!choose_sequences(chooser))
        return false;
    choose_links(chooser);
    return scopes_check_source(scopes, chooser->paths);
}

bool paths_choose(Lab *lab, ChosenPaths *chosen) {
    Chooser chooser = {.lab = lab, .arena = arena_child(lab->arena), .chosen = chosen};
    chooser.unused = arena_allocate(chooser.arena, lab->setups.count, sizeof *chooser.unused);
    EACH (setup, lab->setups) {
        int *unused = chooser.unused[(*setup)->index];
        unused[false] = unused[true] = (int)wiring_fabric_ports(lab->wiring, (*setup)->node)->count;
    }
    PUSH(chooser.arena, &chooser.prefixes, (Prefix){0});
    Scopes scopes = {.lab = lab, .arena = chooser.arena};
    const Ints *sources = routes_sources(lab->routes);
    bool goes_on = scopes_check_global(lab);
    for (size_t i = 0; goes_on && i < sources->count; i++)
        goes_on = choose_from(&chooser, &scopes, sources->at[i]);
    arena_destroy(chooser.arena);
    return goes_on;
}
