// A CSV file with a row for each link. The nodes are those that the rows name.
#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"
#include "topologies/formats/table.h"

// The headings of each end's columns, best first.
static const char *const END_HEADINGS[] = {
    "source src from source_node source_device source_switch node1 switch1 device1 node_a "
    "device_a switch_a a",
    "target dst dest destination to target_node target_device target_switch node2 switch2 device2 "
    "node_b device_b switch_b b",
};
static const char *const PORT_HEADINGS[] = {
    "source_port src_port from_port port1 port_a a_port source_interface interface_a",
    "target_port dst_port dest_port destination_port to_port port2 port_b b_port target_interface "
    "interface_b",
};
static const char *const ROLE_HEADINGS[] = {
    "source_role src_role from_role role1 role_a",
    "target_role dst_role dest_role destination_role to_role role2 role_b",
};

typedef struct {
    const char **keys; // the attribute that each column gives its link, or NULL
    int ends[2], roles[2], cost;
} Columns;

static bool is_header(const Strings *cells) {
    return column_named(cells, END_HEADINGS[0]) >= 0 && column_named(cells, END_HEADINGS[1]) >= 0;
}

static void name_column(Columns *columns, int column, const char *key) {
    if (column >= 0)
        columns->keys[column] = key;
}

static Columns columns_of(Arena *arena, const Strings *headings) {
    Columns columns = {.keys = arena_copy(arena, headings->at, headings->count * sizeof(char *))};
    for (int end = 0; end < 2; end++) {
        name_column(&columns, columns.ends[end] = column_named(headings, END_HEADINGS[end]), NULL);
        name_column(&columns, columns.roles[end] = column_named(headings, ROLE_HEADINGS[end]),
                    NULL);
        name_column(&columns, column_named(headings, PORT_HEADINGS[end]), PORT_KEYS[end]);
    }
    name_column(&columns, column_named(headings, "id"), NULL);
    name_column(&columns, columns.cost = column_named(headings, "cost weight metric"), "cost");
    return columns;
}

static bool add_end(Draft *draft, const Columns *columns, const Row *row, int end) {
    const char *origin = draft->source->text + row->place.offset;
    const char *id = row->cells.at[columns->ends[end]];
    if (!*id)
        return DRAFT_FAIL(draft, origin, "this row has no %s", END_KEYS[end]);
    json_t *node = draft_mention(draft, origin, id);
    const char *role = columns->roles[end] < 0 ? "" : row->cells.at[columns->roles[end]];
    const char *earlier = text_at(node, "role");
    if (*role && earlier && !string_equal(role, earlier))
        return DRAFT_FAIL(draft, origin, "'%s' has the role '%s' here, and '%s' in an earlier row",
                          id, role, earlier);
    record_set(node, "role", role);
    return true;
}

// With no list of nodes to check against, "S1" beside "s1" would quietly be another switch.
static void warn_of_lookalike_ids(const Draft *draft) {
    Map by_folded_id = {0};
    EACH (entry, draft->origins) {
        const char *id = text_at(entry->record, "id");
        int index = (int)(entry - draft->origins.at);
        int first =
            id ? map_intern_name(draft->arena, &by_folded_id, string_lower(draft->arena, id), index)
               : index;
        if (first == index)
            continue;
        report_warning(draft->diagnostics, draft_place(draft, entry->origin),
                       "'%s' and '%s' are different switches; spell them alike if they are one",
                       text_at(draft->origins.at[first].record, "id"), id);
        return;
    }
}

bool link_list_is(const char *text) {
    return table_has_header(text, is_header);
}

Topology *link_list_read(Arena *arena, Arena *scratch, const Source *source,
                         Diagnostics *diagnostics) {
    const Table *table =
        table_read(scratch, source, is_header, "the columns source and target", diagnostics);
    Draft *draft = table ? draft_of_text(scratch, source, diagnostics) : NULL;
    if (!draft)
        return NULL;
    draft->is_directed = true;
    Columns columns = columns_of(scratch, &table->header.cells);
    EACH (row, table->rows) {
        if (!add_end(draft, &columns, row, 0) || !add_end(draft, &columns, row, 1) ||
            (columns.cost >= 0 && !table_check_number(table, row, columns.cost, diagnostics)))
            return NULL;
        json_t *link = draft_link(draft, source->text + row->place.offset,
                                  row->cells.at[columns.ends[0]], row->cells.at[columns.ends[1]]);
        for (size_t i = 0; i < row->cells.count; i++)
            if (columns.keys[i])
                record_set(link, columns.keys[i], row->cells.at[i]);
    }
    warn_of_lookalike_ids(draft);
    return draft_finish(arena, draft);
}
