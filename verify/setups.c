#include "verify/setups.h"

#include "verify/frames.h"

enum { FIRST_HOST_PORT = 1, HIGHEST_HOST_PORT = 500, MOST_HOST_PORTS = 4 };

typedef struct {
    Lab *lab;
    Arena *arena, *scratch;
    VEC(Image) blanks;
    VEC(Image *) images;
    Map texts, blank_index, image_index, setup_index, kinds;
} SetupReader;

// The same number for the same bytes.
static uintptr_t number_of(SetupReader *reader, const void *bytes, size_t length) {
    return map_intern(reader->scratch, &reader->texts, length ? bytes : "", length,
                      (int)reader->texts.count);
}

static const Outline *read_outline(SetupReader *reader, const SwitchUnderTest *input, Side side) {
    Lab *lab = reader->lab;
    const Segments *segments = lab->network->segments;
    if (side == BUNDLE) {
        P4Options options = {.files = NEW(reader->arena, Files)};
        const P4Program *program =
            p4_read(reader->arena, input->program, &options, lab->diagnostics);
        return program ? outline_generated(reader->arena, program, input->program->name, segments)
                       : NULL;
    }
    const Outline *outline =
        outline_original(reader->arena, input->original, segments, lab->diagnostics);
    if (outline)
        lab->empty_segments &= ~outline->held;

    return outline;
}

// The switch's program without entries. It has no `blank` if that cannot be run.
static Image find_blank(SetupReader *reader, const SwitchUnderTest *input, Side side) {
    uintptr_t key = side == BUNDLE ? (uintptr_t)input->program : (uintptr_t)input->original;
    int next = (int)reader->blanks.count;
    int index = map_intern(reader->scratch, &reader->blank_index, &key, sizeof key, next);
    if (index == next) {
        Image image = {.outline = read_outline(reader, input, side)};
        if (image.outline)
            image.blank =
                p4_switch_create(reader->arena, image.outline->program, reader->lab->diagnostics);
        PUSH(reader->scratch, &reader->blanks, image);
    }
    return reader->blanks.at[index];
}

static uintptr_t number_of_entries(SetupReader *reader, const SwitchUnderTest *input, Side side) {
    if (side == BUNDLE)
        return number_of(reader, input->commands->text, input->commands->length);
    // Switches that one selector names share their commands' texts.
    const void **parts = NEW_ARRAY(reader->scratch, const void *, input->forwarding->count + 1);
    size_t count = 0;
    parts[count++] = input->entries;
    EACH (command, *input->forwarding)
        parts[count++] = command->text;
    return number_of(reader, parts, count * sizeof *parts);
}

static bool read_entries(SetupReader *reader, const SwitchUnderTest *input, Side side,
                         Image *image) {
    Lab *lab = reader->lab;
    if (side == BUNDLE)
        return p4_read_commands(reader->arena, image->outline->program, input->commands,
                                &image->commands, lab->diagnostics);
    EACH (command, *input->entries)
        PUSH(reader->arena, &image->commands, *command);
    EACH (command, *input->forwarding)
        PUSH(reader->arena, &image->commands, *command);

    lab->result.has_forwarding |= input->forwarding->count > 0;
    return true;
}

static Image *find_image(SetupReader *reader, const SwitchUnderTest *input, Side side) {
    Image blank = find_blank(reader, input, side);
    if (!blank.blank)
        return NULL;
    uintptr_t key[] = {(uintptr_t)blank.outline, number_of_entries(reader, input, side)};
    int next = (int)reader->images.count;
    int index = map_intern(reader->scratch, &reader->image_index, key, sizeof key, next);
    if (index < next)
        return reader->images.at[index];
    Image *image = arena_copy(reader->arena, &blank, sizeof blank);
    PUSH(reader->scratch, &reader->images, image);
    image->loaded = p4_switch_copy(reader->arena, image->blank);
    if (!read_entries(reader, input, side, image) ||
        !p4_switch_load(image->loaded, &image->commands, reader->lab->diagnostics))
        return NULL;
    if (side == REFERENCE)
        goals_add(reader->arena, &reader->lab->goals, input->original, image->loaded);
    return image;
}

// Stands for the deployed entries that are neither forwarding entries nor for p4span's own tables.
static uint64_t hash_common_entries(SetupReader *reader, const SwitchUnderTest *input,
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

static Ints find_host_ports(Lab *lab, const Image *image, int node) {
    Ints ports = {0};
    EACH (port, lab->network->topology->nodes.at[node].host_ports)
        if (!ports.count && *port <= HIGHEST_HOST_PORT && lab_host_port(lab, node, *port) == *port)
            PUSH(lab->arena, &ports, *port);
    EACH (command, image->commands)
        EACH (key, command->keys) {
            int port = port_in(key->value);
            if (port >= FIRST_HOST_PORT && port <= HIGHEST_HOST_PORT &&
                ports.count < MOST_HOST_PORTS && lab_host_port(lab, node, port) == port)
                ints_add(lab->arena, &ports, port);
        }
    ints_add(lab->arena, &ports, lab_host_port(lab, node, FIRST_HOST_PORT));
    return ports;
}

static bool add_switch(SetupReader *reader, int node, bool is_ingress) {
    Lab *lab = reader->lab;
    const SwitchUnderTest *input = &lab->network->switches[node];
    Image *reference = find_image(reader, input, REFERENCE);
    Image *bundle = reference ? find_image(reader, input, BUNDLE) : NULL;
    if (!bundle)
        return false;
    const Ints *ports = wiring_fabric_ports(lab->wiring, node);
    uintptr_t role = number_of(reader, (Bits[]){input->waived, input->past}, 2 * sizeof(Bits));
    uintptr_t key[] = {(uintptr_t)reference, (uintptr_t)bundle, is_ingress, role,
                       number_of(reader, ports->at, ports->count * sizeof(int))};
    int next = (int)lab->setups.count;
    int index = map_intern(reader->scratch, &reader->setup_index, key, sizeof key, next);
    if (index == next) {
        uint64_t kind[] = {(uintptr_t)reference->outline, (uintptr_t)bundle->outline, is_ingress,
                           role, hash_common_entries(reader, input, bundle)};
        Setup *setup = NEW(reader->arena, Setup);
        *setup = (Setup){.images = {[REFERENCE] = reference, [BUNDLE] = bundle},
                         .index = index,
                         .node = node,
                         .kind = map_intern(reader->scratch, &reader->kinds, kind, sizeof kind,
                                            (int)reader->kinds.count),
                         .is_ingress = is_ingress,
                         .host_ports = find_host_ports(lab, reference, node)};
        PUSH(reader->arena, &lab->setups, setup);
    }
    lab->setup_of[node] = lab->setups.at[index];
    return true;
}

bool setups_read(Lab *lab) {
    SetupReader reader = {.lab = lab, .arena = lab->arena, .scratch = arena_child(lab->arena)};
    size_t count = lab->network->topology->nodes.count;
    bool *is_ingress = NEW_ARRAY(reader.scratch, bool, count);
    const Ints *sources = routes_sources(lab->routes);
    EACH (source, *sources)
        is_ingress[*source] = true;
    lab->setup_of = NEW_ARRAY(lab->arena, Setup *, count);
    lab->empty_segments = lab->all_segments;
    for (int node = 0; node < (int)count; node++)
        if (lab->network->switches[node].original && !add_switch(&reader, node, is_ingress[node]))
            return false;
    arena_destroy(reader.scratch);
    return true;
}
