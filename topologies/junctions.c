#include "topologies/junctions.h"

#include "topologies/ports.h"

typedef struct Port {
    const Link *link; // the first to use it
    int end;
    Ints peers;                   // the ports at the far ends of its links
    const struct Port *marked_by; // the last of its peers to be checked
    bool is_on_junction;
} Port;

typedef struct {
    Arena *arena, *scratch;
    Topology *topology;
    VEC(Port) ports;
    Map port_index;
} Finder;

static int node_of(const Port *port) {
    return port->link->ends[port->end];
}

static int number_of(const Port *port) {
    return port->link->ports[port->end];
}

// A port that has no number is shared with no other link.
static int intern_port(Finder *finder, const Link *link, int end) {
    int index = (int)finder->ports.count;
    if (link->ports[end] != NO_PORT)
        index = ports_take(finder->scratch, &finder->port_index, link->ends[end], link->ports[end],
                           index);
    if (index == (int)finder->ports.count)
        PUSH(finder->scratch, &finder->ports, (Port){.link = link, .end = end});
    return index;
}

// The ports that links join to this one, directly or not.
static Ints gather(Finder *finder, int first) {
    Port *ports = finder->ports.at;
    Ints members = {0};
    PUSH(finder->scratch, &members, first);
    ports[first].is_on_junction = true;
    for (size_t next = 0; next < members.count; next++)
        EACH (peer, ports[members.at[next]].peers)
            if (!ports[*peer].is_on_junction) {
                ports[*peer].is_on_junction = true;
                PUSH(finder->scratch, &members, *peer);
            }
    return members;
}

static const char *port_text(const Finder *finder, const Port *port) {
    const char *id = finder->topology->nodes.at[node_of(port)].id;
    return number_of(port) == NO_PORT
               ? string_format(finder->scratch, "a port of '%s'", id)
               : string_format(finder->scratch, "port %d of '%s'", number_of(port), id);
}

// A junction joins all its ports, so it would add a route that the controller does not have.
static const char *find_gap(const Finder *finder, const Ints *members) {
    Port *ports = finder->ports.at;
    EACH (member, *members) {
        EACH (peer, ports[*member].peers)
            ports[*peer].marked_by = &ports[*member];
        EACH (other, *members)
            if (ports[*other].marked_by != &ports[*member] &&
                node_of(&ports[*other]) != node_of(&ports[*member]))
                return string_format(
                    finder->scratch,
                    "links share %s, as across an unmanaged switch, but none joins %s and %s",
                    port_text(finder, &ports[members->at[0]]), port_text(finder, &ports[*member]),
                    port_text(finder, &ports[*other]));
    }
    return NULL;
}

static void add_junction(Finder *finder, const Ints *members, Links *links) {
    Topology *topology = finder->topology;
    const Port *first = &finder->ports.at[members->at[0]];
    int junction = (int)topology->nodes.count;
    const char *id = string_format(finder->arena, "junction:%s:%d",
                                   topology->nodes.at[node_of(first)].id, number_of(first));
    while (map_intern_name(finder->arena, &topology->node_by_id, id, junction) != junction)
        id = string_format(finder->arena, "%s+", id);
    PUSH(finder->arena, &topology->nodes, (Node){.id = id, .is_passive = true});
    EACH (member, *members) {
        const Port *port = &finder->ports.at[*member];
        PUSH(finder->arena, links,
             (Link){.ends = {node_of(port), junction},
                    .ports = {number_of(port), 1 + (int)(member - members->at)},
                    .cost = first->link->cost / 2,
                    .port_names = {port->link->port_names[port->end]}});
    }
}

const char *junctions_insert(Arena *arena, Arena *scratch, Topology *topology) {
    Finder finder = {arena, scratch, .topology = topology};
    Ints first_ports = {0}; // by link
    EACH (link, topology->links) {
        int ends[] = {intern_port(&finder, link, 0), intern_port(&finder, link, 1)};
        PUSH(scratch, &first_ports, ends[0]);
        for (int end = 0; end < 2; end++) {
            Port *port = &finder.ports.at[ends[end]];
            PUSH(scratch, &port->peers, ends[!end]);
            if (port->link != link &&
                (link->cost != port->link->cost || link->reverse_cost || port->link->reverse_cost))
                return string_format(scratch, "the links that share %s must all have one cost",
                                     port_text(&finder, port));
        }
    }
    Links links = {0};
    EACH (port, finder.ports) {
        if (port->peers.count < 2 || port->is_on_junction)
            continue;
        Ints members = gather(&finder, (int)(port - finder.ports.at));
        const char *gap = find_gap(&finder, &members);
        if (gap)
            return gap;
        add_junction(&finder, &members, &links);
    }
    EACH (port, first_ports)
        if (!finder.ports.at[*port].is_on_junction)
            PUSH(arena, &links, topology->links.at[port - first_ports.at]);
    topology->links = links;
    return NULL;
}
