#include "topologies/ports.h"

int ports_take(Arena *arena, Map *taken, int node, int port, int user) {
    int key[] = {node, port};
    return map_intern(arena, taken, key, sizeof key, user);
}

static bool is_taken(const Map *taken, int node, int port) {
    int key[] = {node, port};
    return map_get(taken, key, sizeof key) >= 0;
}

void ports_assign(Arena *arena, Topology *topology, const Map *taken) {
    int *latest_port = NEW_ARRAY(arena, int, topology->nodes.count);
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++) {
            if (link->ports[end] != NO_PORT)
                continue;
            int node = link->ends[end];
            do
                link->ports[end] = ++latest_port[node];
            while (is_taken(taken, node, link->ports[end]));
            link->port_assigned[end] = true;
        }
}
