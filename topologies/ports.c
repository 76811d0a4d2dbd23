#include "topologies/ports.h"

#include <stdlib.h>

int ports_take(Arena *arena, Map *taken, int node, int port, int user) {
    int key[] = {node, port};
    return map_intern(arena, taken, key, sizeof key, user);
}

int ports_user(const Map *taken, int node, int port) {
    int key[] = {node, port};
    return map_get(taken, key, sizeof key);
}

// name = [ switch '-' ] letters [ ( '0' | '1' ) ( '-' | '/' ) ] number. Other slots, breakouts and
// sub-interfaces do not say which port of the pipeline they are.
int ports_number_in_name(const char *name) {
    static const char digits[] = "0123456789";
    const char *mininet = strstr(name, "-eth"), *start = mininet ? mininet : name;
    const char *at = start + strcspn(start, digits);
    if (at > start && (*at == '0' || *at == '1') && (at[1] == '-' || at[1] == '/'))
        at += 2;
    size_t length = strspn(at, digits);
    return length && length <= 9 && !at[length] ? (int)strtol(at, NULL, 10) : NO_PORT;
}

typedef struct {
    int low, high, index;
} Rank;

static int compare_ranks(const void *left, const void *right) {
    const Rank *a = left, *b = right;
    if (a->low != b->low)
        return a->low - b->low;
    return a->high != b->high ? a->high - b->high : a->index - b->index;
}

void ports_sort_links(Arena *scratch, Links *links) {
    bool lacks_port = false;
    EACH (link, *links)
        lacks_port |= link->ports[0] == NO_PORT || link->ports[1] == NO_PORT;
    if (!lacks_port)
        return;
    const Link *unsorted = arena_copy(scratch, links->at, links->count * sizeof(Link));
    Rank *ranks = NEW_ARRAY(scratch, Rank, links->count);
    for (int index = 0; index < (int)links->count; index++) {
        const int *ends = unsorted[index].ends;
        ranks[index] = (Rank){MIN(ends[0], ends[1]), MAX(ends[0], ends[1]), index};
    }
    qsort(ranks, links->count, sizeof(Rank), compare_ranks);
    for (size_t index = 0; index < links->count; index++)
        links->at[index] = unsorted[ranks[index].index];
}

static void assign_among(Links *links, const Map *taken, int *latest_port) {
    EACH (link, *links)
        for (int end = 0; end < 2; end++) {
            if (link->ports[end] != NO_PORT)
                continue;
            int node = link->ends[end];
            do
                link->ports[end] = ++latest_port[node];
            while (ports_user(taken, node, link->ports[end]) >= 0);
            link->port_assigned[end] = true;
        }
}

void ports_assign(Arena *arena, Topology *topology, const Map *taken) {
    int *latest_port = NEW_ARRAY(arena, int, topology->nodes.count);
    assign_among(&topology->links, taken, latest_port);
    assign_among(&topology->down_links, taken, latest_port);
}

static bool check_named(const Topology *topology, const Links *links, Diagnostics *diagnostics) {
    EACH (link, *links)
        for (int end = 0; end < 2; end++) {
            const Node *node = &topology->nodes.at[link->ends[end]];
            if (link->port_assigned[end] && link->port_names[end] && !node->is_passive)
                return FAIL(diagnostics, (Place){0},
                            "the name of port '%s' of '%s' does not say which number the pipeline "
                            "sees; give that as the link's \"%s\"",
                            link->port_names[end], node->id, end ? "target_port" : "source_port");
        }
    return true;
}

bool topology_check_named_ports(const Topology *topology, Diagnostics *diagnostics) {
    return check_named(topology, &topology->links, diagnostics) &&
           check_named(topology, &topology->down_links, diagnostics);
}
