#include "verify/bmv2/hosts.h"

enum { PORT_BITS = 9, DROP_PORT = 511, IP_BITS = 32, MAC_BITS = 48 };

static const uint64_t FIRST_MAC = 0x020000000001;
static const uint32_t FIRST_IP = 0x0A000001;

typedef struct {
    Arena *arena;
    const NetworkUnderTest *network;
    const Wiring *wiring;
    Hosts hosts;
    Map ports, addresses; // those that are taken
} Guesser;

static uint64_t number_in(P4Value value) {
    uint64_t number = 0;
    for (int i = 0; i < (value.bits + 7) / 8; i++)
        number = number << 8 | value.bytes[i];
    return number;
}

static bool take(Arena *arena, Map *taken, uint64_t key) {
    return map_add(arena, taken, &key, sizeof key);
}

static bool is_host_port(const Guesser *guesser, int node, int port) {
    return port >= 0 && port < DROP_PORT && port != guesser->network->cpu_port &&
           !ints_contain(wiring_fabric_ports(guesser->wiring, node), port);
}

static Host host_in(const P4Command *command, int node) {
    Host host = {.node = node, .port = -1};
    EACH (key, command->keys) {
        bool is_prefix = key->kind == P4_MATCH_LPM && key->prefix_length < IP_BITS;
        if (key->value.bits == MAC_BITS)
            host.mac = number_in(key->value);
        if (key->value.bits == IP_BITS && number_in(key->value))
            host.ip = (uint32_t)number_in(key->value) | is_prefix;
    }
    EACH (parameter, command->parameters) {
        if (parameter->bits == PORT_BITS)
            host.port = (int)number_in(*parameter);
        if (parameter->bits == MAC_BITS && !host.mac)
            host.mac = number_in(*parameter);
    }
    return host;
}

static void add_host(Guesser *guesser, Host host) {
    if (!is_host_port(guesser, host.node, host.port) ||
        !take(guesser->arena, &guesser->ports, (uint64_t)host.node << PORT_BITS | host.port))
        return;
    if (!take(guesser->arena, &guesser->addresses, host.ip))
        host.ip = 0;
    PUSH(guesser->arena, &guesser->hosts, host);
}

static void make_up_addresses(Guesser *guesser) {
    uint32_t next_ip = FIRST_IP;
    EACH (host, guesser->hosts) {
        if (!host->mac)
            host->mac = FIRST_MAC + (uint64_t)(host - guesser->hosts.at);
        for (; !host->ip; next_ip++)
            host->ip = take(guesser->arena, &guesser->addresses, next_ip) ? next_ip : 0;
    }
}

Hosts hosts_infer(Arena *arena, const NetworkUnderTest *network, const Wiring *wiring) {
    Guesser guesser = {.arena = arena, .network = network, .wiring = wiring};
    bool *has_traffic = NEW_ARRAY(arena, bool, network->topology->nodes.count);
    EACH (flow, network->traffic->flows) {
        EACH (node, flow->from)
            has_traffic[*node] = true;
        EACH (node, flow->to)
            has_traffic[*node] = true;
    }
    for (int node = 0; node < (int)network->topology->nodes.count; node++) {
        if (!network->switches[node].original)
            continue;
        size_t before = guesser.hosts.count;
        EACH (command, *network->switches[node].forwarding)
            add_host(&guesser, host_in(command, node));
        EACH (port, network->topology->nodes.at[node].host_ports)
            add_host(&guesser, (Host){.node = node, .port = *port});
        for (int port = 1; has_traffic[node] && guesser.hosts.count == before && port < DROP_PORT;
             port++)
            add_host(&guesser, (Host){.node = node, .port = port});
    }
    make_up_addresses(&guesser);
    return guesser.hosts;
}
