#include "verify/stock.h"

#include "verify/frames.h"

enum { MOST_SEARCHES = 16, PACKETS_BESIDE_ENTRIES = 2000 };

typedef struct {
    Lab *lab;
    Arena *scratch;
    Stock *stock;
    Map packets, aims, routes; // those that have been seen
    Map entries;               // that have been reached
    int searches;
} Gatherer;

P4Packet stock_from_host(const Lab *lab, int node, P4Packet packet) {
    packet.port = lab_host_port(lab, node, packet.port);
    return packet;
}

static void add_packet(Gatherer *gatherer, P4Packet packet) {
    Text key = {.arena = gatherer->scratch};
    text_printf(&key, "%d:", packet.port);
    text_append_bytes(&key, (const char *)packet.bytes, packet.length);
    if (map_add(gatherer->scratch, &gatherer->packets, key.bytes, key.length))
        PUSH(gatherer->lab->arena, &gatherer->stock->packets, packet);
}

typedef struct {
    Gatherer *gatherer;
    const P4Commands *forwarding;
    bool has_new_route;
} RouteWatch;

static void watch_routes(void *context, const P4Event *event) {
    RouteWatch *watch = context;
    uintptr_t offset = (uintptr_t)event->command - (uintptr_t)watch->forwarding->at;
    if (event->command && offset < watch->forwarding->count * sizeof(P4Command))
        watch->has_new_route |= map_add(watch->gatherer->scratch, &watch->gatherer->routes,
                                        &event->command->text, sizeof event->command->text);
}

static bool note_addressed(Gatherer *gatherer, const Image *image, P4Run run, P4Packet packet) {
    Arena *arena = arena_child(gatherer->scratch);
    RouteWatch watch = {gatherer, &image->commands, false};
    run.observe = watch_routes;
    run.context = &watch;
    bool has_run = p4_switch_process(arena, p4_switch_copy(arena, image->loaded), packet, &run,
                                     &(P4Packets){0}, gatherer->lab->diagnostics);
    arena_destroy(arena);
    if (watch.has_new_route)
        PUSH(gatherer->lab->arena, &gatherer->stock->addressed, packet);
    return has_run;
}

static void add_probes(Gatherer *gatherer, P4Probes *probes) {
    Lab *lab = gatherer->lab;
    const P4Packet *last = NULL;
    EACH (probe, *probes) {
        if (lab->network->is_inside_ip)
            probe->packet = frame_made_valid_ip(lab->arena, probe->packet);
        if (probe->presets.count) {
            PUSH(lab->arena, &gatherer->stock->primed, *probe);
        } else {
            add_packet(gatherer, probe->packet);
            last = &probe->packet;
        }
    }
    if (last)
        add_packet(gatherer, frame_at_full_size(lab->arena, *last));
}

// Whether the switch has a program, or an entry's key, that no search has aimed at.
static bool has_new_aims(Gatherer *gatherer, const Setup *setup) {
    uintptr_t program = (uintptr_t)setup->images[REFERENCE]->outline;
    bool has_new = map_add(gatherer->scratch, &gatherer->aims, &program, sizeof program);
    if (!has_new && gatherer->searches >= MOST_SEARCHES)
        return false;
    EACH (command, *gatherer->lab->network->switches[setup->node].forwarding) {
        Text key = {.arena = gatherer->scratch};
        text_append(&key, command->target ? command->target_name : "");
        EACH (match, command->keys)
            text_append_bytes(&key, (const char *)match->value.bytes, (match->value.bits + 7) / 8);
        has_new |= command->keys.count &&
                   map_add(gatherer->scratch, &gatherer->aims, key.bytes, key.length);
    }
    return has_new;
}

static bool search(Gatherer *gatherer, const Setup *setup) {
    Lab *lab = gatherer->lab;
    const Image *image = setup->images[REFERENCE];
    gatherer->searches++;
    Ints ports = setup->host_ports;
    const Ints *fabric_ports = wiring_fabric_ports(lab->wiring, setup->node);
    P4Run run = {.marked = image->outline->marked,
                 .is_steered = true,
                 .steered_port = fabric_ports->count ? fabric_ports->at[0] : ports.at[0]};
    size_t most = image->common->commands.count + image->commands.count + PACKETS_BESIDE_ENTRIES;
    EACH (port, ports) {
        P4Probes found = {0};
        if (!p4_switch_explore(lab->arena, image->loaded, &run,
                               (P4Search){*port, most, &gatherer->entries}, &found,
                               lab->diagnostics))
            return false;
        add_probes(gatherer, &found);
        EACH (probe, found)
            if (image->commands.count && !probe->presets.count &&
                !note_addressed(gatherer, image, run, probe->packet))
                return false;
    }
    return true;
}

static bool search_switches(Gatherer *gatherer, bool of_ingress) {
    EACH (setup, gatherer->lab->setups)
        if ((*setup)->is_ingress == of_ingress && has_new_aims(gatherer, *setup) &&
            !search(gatherer, *setup))
            return false;
    return true;
}

static void take_given(Gatherer *gatherer, const P4Packets *given) {
    Lab *lab = gatherer->lab;
    const Ints *sources = routes_sources(lab->routes);
    int port = sources->count ? lab_usual_port(lab, sources->at[0]) : 0;
    EACH (packet, *given)
        PUSH(lab->arena, &gatherer->stock->packets,
             (P4Packet){port, packet->bytes, packet->length});
}

bool stock_gather(Lab *lab, const P4Packets *given, Stock *stock) {
    Gatherer gatherer = {.lab = lab, .scratch = arena_child(lab->arena), .stock = stock};
    if (given)
        take_given(&gatherer, given);
    bool is_done = given || (search_switches(&gatherer, true) && search_switches(&gatherer, false));
    arena_destroy(gatherer.scratch);
    return is_done;
}
