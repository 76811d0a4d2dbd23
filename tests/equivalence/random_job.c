#include "tests/equivalence/random_job.h"

#include "base/json.h"
#include "tests/equivalence/random_program.h"

// Ports 1 and 2 lead back, 3 and 4 onward.
enum { FIRST_ONWARD_PORT = 3, HOST_PORT = 9 };

// How much room the program needs, so that most jobs have a plan.
typedef struct {
    int segments, tied, largest_group;
    bool has_state;
    int reserved; // the stages that each switch keeps for the header
} Shape;

static Shape measure(Arena *arena, const char *text) {
    Diagnostics *ignored = diagnostics_create(arena);
    P4Options options = {.files = NEW(arena, Files)};
    const P4Program *program =
        p4_read(arena, source_create(arena, "", text, strlen(text)), &options, ignored);
    const Slicing *slicing = program ? slicer_slice(arena, program, ignored) : NULL;
    Shape shape = {.largest_group = 1};
    if (!slicing)
        return shape;
    if (slicing->architecture == ARCHITECTURE_TNA)
        shape.reserved = HEADER_HANDLING.stages;
    EACH (segment, slicing->segments) {
        shape.segments++;
        shape.tied += segment->first_switch_only;
        shape.largest_group = MAX(shape.largest_group, 1 + bits_count(segment->together));
        shape.has_state |= segment->scope != SCOPE_LOCAL;
    }
    return shape;
}

// Layers of one or two switches, each linked to all of the next layer's.
typedef struct {
    Arena *arena;
    json_t *nodes, *links, *forwarding, *files;
} Network;

static const char *switch_name(const Network *network, int layer, int index) {
    return string_format(network->arena, "s%d%c", layer, 'a' + index);
}

static void add_switch(Network *network, int layer, int index, int next_width, int stages) {
    const char *name = switch_name(network, layer, index);
    const char *role = !layer ? "first" : next_width ? "middle" : "last";
    json_array_append_new(network->nodes, json_pack("{ss ss s{si}}", "id", name, "role", role,
                                                    "capacity", "stage", stages));
    Text routes = {.arena = network->arena};
    text_printf(&routes, "table_set_default route forward %d\n",
                next_width ? FIRST_ONWARD_PORT : HOST_PORT);
    for (int next = 0; next < next_width; next++) {
        json_array_append_new(
            network->links,
            json_pack("{ss si ss si}", "source", name, "source_port", FIRST_ONWARD_PORT + next,
                      "target", switch_name(network, layer + 1, next), "target_port", 1 + index));
        if (next)
            text_printf(&routes, "table_add route forward %d&&&%d => %d 1\n", 1 << layer,
                        1 << layer, FIRST_ONWARD_PORT + next);
    }
    json_object_set_new(network->forwarding, name, json_string(name));
    json_object_set_new(network->files, name, json_string(text_string(&routes)));
}

static void add_layers(Network *network, Random *random, Shape shape) {
    int unplaced = shape.segments, width = 1;
    for (int layer = 0; width; layer++) {
        int least = layer ? shape.largest_group : shape.tied;
        int stages = shape.reserved + least + (random_below(random, 3) == 0);
        unplaced -= layer ? 1 : shape.tied;
        bool is_last = layer && unplaced <= 0 && random_below(random, 3);
        int next_width = is_last ? 0 : 1 + (!shape.has_state && random_below(random, 4) == 0);
        for (int index = 0; index < width; index++)
            add_switch(network, layer, index, next_width, stages + index * random_below(random, 3));
        width = next_width;
    }
}

const char *random_job(Arena *arena, uint64_t seed, ArchitectureKind architecture,
                       bool has_routes) {
    Random random = {seed};
    RandomProgram program = random_program(arena, &random, architecture);
    Network network = {
        arena, json_array(), json_array(), json_object(),
        json_pack("{ss ss}", "random.p4", program.text, "entries.txt", program.entries)};
    add_layers(&network, &random, measure(arena, program.text));
    json_t *job = json_owned_by(
        arena, json_pack("{ss ss s{so so} s[{ss ss}] ss s{si} so so}", "program", "random.p4",
                         "entries", "entries.txt", "topology", "nodes", network.nodes, "links",
                         network.links, "traffic", "from", "role:first", "to", "role:last",
                         "unfinished", "forward", "weights", "hops", random_below(&random, 2),
                         "forwarding", network.forwarding, "files", network.files));
    if (!has_routes)
        json_object_del(job, "forwarding");
    size_t length = json_dumpb(job, NULL, 0, JSON_INDENT(1));
    char *text = arena_allocate(arena, length + 1, 1);
    json_dumpb(job, text, length, JSON_INDENT(1));
    return text;
}
