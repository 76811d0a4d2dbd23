// Reads any bytes as a topology and as an inventory. What reads must read back from each writer.
#include <stdio.h>
#include <stdlib.h>

#include "topologies/inventory.h"
#include "topologies/writers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static Topology *load(Arena *arena, const char *bytes, size_t size, Diagnostics *diagnostics) {
    Files files = {0};
    files_supply(arena, &files, (File){"net", bytes, size});
    Topology *topology = topology_load(arena, &files, "net", (Place){0}, diagnostics);
    if (!topology == !diagnostics->error)
        abort();
    if (diagnostics->error)
        diagnostic_render(arena, diagnostics->error);
    EACH (warning, diagnostics->warnings)
        diagnostic_render(arena, *warning);
    return topology;
}

static void check_same_size(const Topology *a, const Topology *b, const Diagnostics *diagnostics) {
    if (b && a->nodes.count == b->nodes.count && a->links.count == b->links.count &&
        a->down_links.count == b->down_links.count)
        return;
    if (!b)
        fputs(diagnostic_render(diagnostics->arena, diagnostics->error), stderr);
    abort();
}

static void write_and_read_back(Arena *arena, const Topology *topology) {
    Diagnostics *diagnostics = diagnostics_create(arena);
    JsonDocument document = {NULL, topology_to_json(arena, topology)};
    const Topology *again = topology_from_json(arena, &document, document.root, diagnostics);
    check_same_size(topology, again, diagnostics);
    Text dot = {.arena = arena}, graphml = {.arena = arena};
    if (!topology_write_dot(&dot, topology, diagnostics))
        abort();
    check_same_size(topology, load(arena, dot.bytes, dot.length, diagnostics), diagnostics);
    topology_write_graphml(&graphml, topology, diagnostics);
}

static void read_as_inventory(Arena *arena, const char *text, size_t size) {
    Diagnostics *diagnostics = diagnostics_create(arena);
    Topology *tree = topology_load(arena, &(Files){0}, "tree:2,2", (Place){0}, diagnostics);
    const Source *source = source_create(arena, "inventory", text, strnlen(text, size));
    if (!inventory_apply(arena, tree, source, (Strings){0}, diagnostics) ||
        !topology_settle(arena, tree, diagnostics))
        diagnostic_render(arena, diagnostics->error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_create();
    const Topology *topology = load(arena, (const char *)bytes, size, diagnostics_create(arena));
    if (topology)
        write_and_read_back(arena, topology);
    read_as_inventory(arena, (const char *)bytes, size);
    arena_destroy(arena);
    return 0;
}
