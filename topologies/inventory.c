#include "topologies/inventory.h"

#include <ctype.h>
#include <strings.h>

#include "topologies/formats/draft.h"
#include "topologies/formats/table.h"
#include "topologies/nodes.h"
#include "topologies/values.h"

static const char KEY_HEADINGS[] = "id switch switch_id node device name hostname label";

// In place of a node, for a label that several have.
enum { REPEATED = INT32_MAX };

typedef struct {
    Arena *arena, *scratch;
    Diagnostics *diagnostics;
    Topology *topology;
    Map node_by_label;
    const Row **row_of_node;
    int key_column;
    const char **attributes; // by column
} Inventory;

static bool is_header(const Strings *cells) {
    return cells->count > 1 && column_named(cells, KEY_HEADINGS) >= 0;
}

// The first of the names that is this one in any letter case, or NULL.
static const char *spelling_among(Strings names, const char *name) {
    EACH (known, names)
        if (!strcasecmp(*known, name))
            return *known;
    return NULL;
}

// "Capacity Stage", "capacity_stage" and "STAGE" all give the resource "stage".
static const char *attribute_of(Arena *arena, const char *heading, Strings resources) {
    const char *resource = capacity_resource(heading);
    const char *known = spelling_among(resources, resource ? resource : heading);
    if (known || resource)
        return string_format(arena, "capacity_%s", known ? known : resource);
    return column_named(&(Strings){&heading, 1, 1}, "has_hosts") == 0 ? "has_hosts" : heading;
}

// A column "stages" would leave every switch with the job's own "stage". "State" holds no numbers.
static bool check_heading(const Inventory *inventory, const Table *table, size_t column,
                          Strings resources) {
    const char *heading = inventory->attributes[column];
    Strings attributes = {inventory->attributes, table->header.cells.count, 0};
    bool has_numbers = false;
    EACH (row, table->rows)
        has_numbers |= isdigit((unsigned char)*row->cells.at[column]) != 0;
    const char *meant = is_slip_for(heading, "programmable") ? "programmable" : NULL;
    EACH (resource, resources)
        if (has_numbers && is_slip_for(heading, *resource))
            meant = *resource;
    return !meant ||
           spelling_among(attributes, attribute_of(inventory->scratch, meant, resources)) ||
           FAIL(inventory->diagnostics, table->header.place,
                "the column '%s' would only serve selectors; did you mean '%s'?", heading, meant);
}

static bool find_node(const Inventory *inventory, const Row *row, int *node) {
    const char *name = row->cells.at[inventory->key_column];
    if (!*name)
        return FAIL(inventory->diagnostics, row->place, "this row names no switch");
    *node = map_get_name(&inventory->topology->node_by_id, name);
    if (*node < 0)
        *node = map_get_name(&inventory->node_by_label, name);
    if (*node >= 0 && *node != REPEATED)
        return true;
    const char *why_none =
        topology_select(inventory->scratch, inventory->topology, name, &(Ints){0});
    return FAIL(inventory->diagnostics, row->place, "%s",
                why_none ? why_none
                         : "a row names one switch; the job's \"switches\" takes selectors");
}

static bool apply_row(Inventory *inventory, const Table *table, const Row *row) {
    json_t *record = json_owned_by(inventory->scratch, json_object());
    for (size_t i = 0; i < row->cells.count; i++) {
        if (capacity_resource(inventory->attributes[i]) &&
            !table_check_number(table, row, i, inventory->diagnostics))
            return false;
        if ((int)i != inventory->key_column)
            record_set(record, inventory->attributes[i], row->cells.at[i]);
    }
    int node;
    if (!find_node(inventory, row, &node))
        return false;
    Node *described = &inventory->topology->nodes.at[node];
    if (inventory->row_of_node[node]) {
        report_error(inventory->diagnostics, row->place, "two rows describe '%s'", described->id);
        report_note(inventory->diagnostics, inventory->row_of_node[node]->place,
                    "the first is here");
        return false;
    }
    inventory->row_of_node[node] = row;
    Fault fault = node_describe(inventory->arena, described, record, true);
    return !fault.message || FAIL(inventory->diagnostics, row->place, "%s", fault.message);
}

// The topology's own roles come first, so that the error points at a row.
static bool check_roles(const Inventory *inventory) {
    Roles roles = {.arena = inventory->scratch};
    for (int from_row = 0; from_row < 2; from_row++)
        EACH (node, inventory->topology->nodes) {
            const Row *row = inventory->row_of_node[node - inventory->topology->nodes.at];
            const char *doubt = (row != NULL) == from_row ? roles_add(&roles, node->role) : NULL;
            if (doubt && row)
                return FAIL(inventory->diagnostics, row->place, "%s", doubt);
        }
    return true;
}

static bool apply_table(Inventory *inventory, const Table *table, Strings resources) {
    Arena *scratch = inventory->scratch;
    const Topology *topology = inventory->topology;
    for (int node = 0; node < (int)topology->nodes.count; node++) {
        const char *label = topology->nodes.at[node].label;
        if (label && map_intern_name(scratch, &inventory->node_by_label, label, node) != node)
            map_set(scratch, &inventory->node_by_label, label, strlen(label), REPEATED);
    }
    const Strings *headings = &table->header.cells;
    inventory->row_of_node = NEW_ARRAY(scratch, const Row *, topology->nodes.count);
    inventory->key_column = column_named(headings, KEY_HEADINGS);
    inventory->attributes = NEW_ARRAY(scratch, const char *, headings->count);
    for (size_t i = 0; i < headings->count; i++)
        inventory->attributes[i] = attribute_of(scratch, headings->at[i], resources);
    for (size_t i = 0; i < headings->count; i++)
        if (!check_heading(inventory, table, i, resources))
            return false;
    EACH (row, table->rows)
        if (!apply_row(inventory, table, row))
            return false;
    return check_roles(inventory);
}

bool inventory_apply(Arena *arena, Topology *topology, const Source *source, Strings resources,
                     Diagnostics *diagnostics) {
    Inventory inventory = {arena, arena_child(arena), diagnostics, .topology = topology};
    const Table *table = table_read(inventory.scratch, source, is_header,
                                    "a column 'id' or 'switch', and one more", diagnostics);
    bool succeeded = table && apply_table(&inventory, table, resources);
    arena_destroy(inventory.scratch);
    return succeeded;
}

static bool is_settled(Arena *arena, const Topology *topology) {
    EACH (node, topology->nodes)
        if (device_kind(node->role) != DEVICE_SWITCH ||
            device_kind(node_attribute(arena, node, "type")) == DEVICE_HOST)
            return false;
    EACH (link, topology->links)
        if (topology->nodes.at[link->ends[0]].is_down || topology->nodes.at[link->ends[1]].is_down)
            return false;
    return true;
}

// Reading the topology back from its JSON sorts its devices and links by the usual rules.
Topology *topology_settle(Arena *arena, Topology *topology, Diagnostics *diagnostics) {
    if (is_settled(arena, topology))
        return topology;
    Arena *scratch = arena_child(arena);
    JsonDocument document = {NULL, topology_to_json(scratch, topology)};
    Diagnostics *inner = diagnostics_create(scratch);
    Topology *settled = topology_from_json(arena, &document, document.root, inner);
    if (!settled)
        report_error(diagnostics, (Place){0}, "%s", inner->error->message);
    arena_destroy(scratch);
    return settled;
}
