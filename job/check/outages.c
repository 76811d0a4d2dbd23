#include "job/check/outages.h"

#include <limits.h>
#include <stdlib.h>

enum { ANY_PORT = -1 };

typedef struct {
    int ends[2];
    int port; // at the first end
} LinkName;

static int only_switch(Arena *arena, const Topology *topology, const char *name) {
    Ints nodes = {0};
    return !topology_select(arena, topology, name, &nodes) && nodes.count == 1 ? nodes.at[0] : -1;
}

static bool is_named(const Link *link, LinkName name) {
    for (int end = 0; end < 2; end++)
        if (link->ends[end] == name.ends[0] && link->ends[!end] == name.ends[1] &&
            (name.port == ANY_PORT || link->ports[end] == name.port))
            return true;
    return false;
}

static bool add_links(Arena *arena, const Topology *topology, LinkName name, FailureList *failed) {
    size_t earlier = failed->count;
    EACH (link, topology->links)
        if (is_named(link, name))
            PUSH(arena, failed, (Failure){FAILURE_LINK, (int)(link - topology->links.at)});
    EACH (link, topology->down_links)
        if (is_named(link, name))
            return true;
    return failed->count > earlier;
}

// Ids may have colons of their own, as ONOS's "of:0001" does, so each colon is tried.
static bool add_links_between(Arena *arena, const Topology *topology, const char *text, int port,
                              FailureList *failed) {
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        LinkName name = {{only_switch(arena, topology, string_copy(arena, text, colon - text)),
                          only_switch(arena, topology, colon + 1)},
                         port};
        if (add_links(arena, topology, name, failed))
            return true;
    }
    return false;
}

static bool add_link_on_port(Arena *arena, const Topology *topology, const char *text,
                             FailureList *failed) {
    const char *mark = strrchr(text, '#');
    char *end = NULL;
    long port = mark ? strtol(mark + 1, &end, 10) : ANY_PORT;
    return mark && end > mark + 1 && !*end && port >= 0 && port <= INT_MAX &&
           add_links_between(arena, topology, string_copy(arena, text, mark - text), (int)port,
                             failed);
}

static bool add_outage(Arena *arena, const Topology *topology, const char *name,
                       FailureList *failed) {
    if (map_get_name(&topology->node_by_id, name) < 0 &&
        (add_links_between(arena, topology, name, ANY_PORT, failed) ||
         add_link_on_port(arena, topology, name, failed)))
        return true;
    Ints nodes = {0};
    if (topology_select(arena, topology, name, &nodes))
        return false;
    EACH (node, nodes)
        PUSH(arena, failed, (Failure){FAILURE_SWITCH, *node});
    return true;
}

bool outages_find(Arena *arena, const Topology *topology, const Strings *names, FailureList *failed,
                  Diagnostics *diagnostics) {
    EACH (name, *names)
        if (!add_outage(arena, topology, *name, failed))
            return FAIL(diagnostics, (Place){0},
                        "'%s' cannot be down: the network has no such switch, and no such link "
                        "(A:B) between two",
                        *name);
    return true;
}
