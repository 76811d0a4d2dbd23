#include "verify/setups.h"

#include "verify/images.h"

enum { FIRST_HOST_PORT = 1, HIGHEST_HOST_PORT = 500, MOST_HOST_PORTS = 4 };

typedef struct {
    Lab *lab;
    Arena *arena, *scratch;
    Map texts, setup_index, kinds;
} SetupReader;

// The same number for the same bytes.
static uintptr_t number_of(SetupReader *reader, const void *bytes, size_t length) {
    return map_intern(reader->scratch, &reader->texts, length ? bytes : "", length,
                      (int)reader->texts.count);
}

// Stands for the switch's own entries that are neither forwarding entries nor for p4span's tables.
static uint64_t hash_other_entries(SetupReader *reader, const SwitchUnderTest *input,
                                   const Image *image) {
    Arena *scratch = arena_child(reader->scratch);
    Map forwarding = {0};
    EACH (command, *input->forwarding)
        map_intern_name(scratch, &forwarding, command->text, 0);
    uint64_t hash = 0;
    EACH (command, image->commands) {
        bool is_added =
            command->target && image->outline->owner[command->target->name_token] == OWNER_ADDED;
        if (!is_added && map_get_name(&forwarding, command->text) < 0)
            hash = random_mix(hash + 1 + number_of(reader, command->text, strlen(command->text)));
    }
    arena_destroy(scratch);
    return hash;
}

static bool has_exact_routes(SetupReader *reader, const P4Commands *routes, const Image *image) {
    Map tables = {0};
    EACH (route, *routes)
        map_intern_name(reader->scratch, &tables, route->target ? route->target_name : "", 0);
    const P4Commands *parts[] = {&image->common->commands, &image->commands};
    const P4Decl *other = NULL; // the last table that has no routes, which spares most look-ups
    size_t next = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        EACH (command, *parts[i]) {
            if (other && command->target == other)
                continue;
            if (map_get_name(&tables, command->target ? command->target_name : "") < 0)
                other = command->target;
            else if (next == routes->count || !string_equal(routes->at[next++].text, command->text))
                return false;
        }
    return next == routes->count;
}

static Ints find_host_ports(Lab *lab, const Image *image, int node) {
    Ints ports = {0};
    EACH (port, lab->network->topology->nodes.at[node].host_ports)
        if (!ports.count && *port <= HIGHEST_HOST_PORT && lab_host_port(lab, node, *port) == *port)
            PUSH(lab->arena, &ports, *port);
    EACH (port, image->ports)
        if (*port >= FIRST_HOST_PORT && *port <= HIGHEST_HOST_PORT &&
            ports.count < MOST_HOST_PORTS && lab_host_port(lab, node, *port) == *port)
            ints_add(lab->arena, &ports, *port);
    ints_add(lab->arena, &ports, lab_host_port(lab, node, FIRST_HOST_PORT));
    return ports;
}

static void add_switch(SetupReader *reader, int node, const ImagePair images, bool is_ingress) {
    Lab *lab = reader->lab;
    const SwitchUnderTest *input = &lab->network->switches[node];
    const Image *reference = images[REFERENCE], *bundle = images[BUNDLE];
    const Ints *ports = wiring_fabric_ports(lab->wiring, node);
    uintptr_t role = number_of(reader, (Bits[]){input->waived, input->past}, 2 * sizeof(Bits));
    uintptr_t key[] = {(uintptr_t)reference, (uintptr_t)bundle, is_ingress, role,
                       number_of(reader, ports->at, ports->count * sizeof(int))};
    int next = (int)lab->setups.count;
    int index = map_intern(reader->scratch, &reader->setup_index, key, sizeof key, next);
    if (index == next) {
        uint64_t kind[] = {(uintptr_t)reference->outline, (uintptr_t)bundle->outline, is_ingress,
                           role, hash_other_entries(reader, input, bundle)};
        Setup *setup = NEW(reader->arena, Setup);
        *setup =
            (Setup){.images = {[REFERENCE] = reference, [BUNDLE] = bundle},
                    .index = index,
                    .node = node,
                    .kind = map_intern(reader->scratch, &reader->kinds, kind, sizeof kind,
                                       (int)reader->kinds.count),
                    .is_ingress = is_ingress,
                    .has_exact_lab_routes = lab->network->has_lab_routes &&
                                            has_exact_routes(reader, input->forwarding, bundle),
                    .host_ports = find_host_ports(lab, reference, node)};
        PUSH(reader->arena, &lab->setups, setup);
    }
    lab->setup_of[node] = lab->setups.at[index];
}

bool setups_read(Lab *lab) {
    SetupReader reader = {.lab = lab, .arena = lab->arena, .scratch = arena_child(lab->arena)};
    size_t count = lab->network->topology->nodes.count;
    bool *is_ingress = NEW_ARRAY(reader.scratch, bool, count);
    const Ints *sources = routes_sources(lab->routes);
    EACH (source, *sources)
        is_ingress[*source] = true;
    lab->setup_of = NEW_ARRAY(lab->arena, Setup *, count);
    ImagePair *images = images_read(reader.scratch, lab);
    if (!images)
        return false;
    for (int node = 0; node < (int)count; node++)
        if (lab->network->switches[node].original)
            add_switch(&reader, node, images[node], is_ingress[node]);
    arena_destroy(reader.scratch);
    return true;
}
