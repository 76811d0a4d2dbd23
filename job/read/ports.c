// The switches' fabric ports, and the host ports that lead to gateways.
#include <stdlib.h>

#include "job/read/software.h"
#include "topologies/gateways.h"

static bool add_port(const Reader *reader, const Link *link, int end, FabricPorts *by_node) {
    Job *job = reader->job;
    FabricPort port = {link->ports[end], link->ends[!end], link->ports[!end],
                       link->port_assigned[end]};
    const char *id = job->topology->nodes.at[link->ends[end]].id;
    const char *peer = job->topology->nodes.at[port.peer].id;
    bool runs_p4 = !job->topology->nodes.at[link->ends[end]].is_passive;
    if (runs_p4 && port.port > MAX_PORT)
        return FIELD_FAIL(reader, field_top(reader, "topology"),
                          "'%s' reaches '%s' on port %d, but v1model's ports end at %d", id, peer,
                          port.port, MAX_PORT);
    if (runs_p4 && port.port == job->cpu_port)
        return FIELD_FAIL(
            reader, field_top(reader, "cpu_port"),
            "\"cpu_port\" cannot be %d: that is the port %son which '%s' reaches '%s'", port.port,
            port.is_assigned ? "(assigned by p4span) " : "", id, peer);
    PUSH(reader->arena, &by_node[link->ends[end]], port);
    return true;
}

static bool add_ports(const Reader *reader, const bool *gateways, const Links *links) {
    EACH (link, *links) {
        FabricPorts *by_node =
            is_gateway_link(gateways, link) ? reader->job->gateways : reader->job->ports;
        if (!add_port(reader, link, 0, by_node) || !add_port(reader, link, 1, by_node))
            return false;
    }
    return true;
}

static int by_port(const void *a, const void *b) {
    return ((const FabricPort *)a)->port - ((const FabricPort *)b)->port;
}

bool ports_have(const FabricPorts *ports, int number) {
    return ports->count && bsearch(&(FabricPort){.port = number}, ports->at, ports->count,
                                   sizeof(FabricPort), by_port);
}

static void sort_ports(FabricPorts *ports) {
    if (ports->count)
        qsort(ports->at, ports->count, sizeof(FabricPort), by_port);
}

bool gather_ports(const Reader *reader) {
    Job *job = reader->job;
    job->ports = NEW_ARRAY(reader->arena, FabricPorts, job->topology->nodes.count);
    job->gateways = NEW_ARRAY(reader->arena, FabricPorts, job->topology->nodes.count);
    if (!topology_check_named_ports(job->topology, reader->diagnostics))
        return field_blame(reader, field_top(reader, "topology"));
    const bool *gateways = gateways_find(reader->arena, job->topology);
    if (!add_ports(reader, gateways, &job->topology->links) ||
        !add_ports(reader, gateways, &job->topology->down_links))
        return false;
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        sort_ports(&job->ports[node]);
        sort_ports(&job->gateways[node]);
    }
    return true;
}
