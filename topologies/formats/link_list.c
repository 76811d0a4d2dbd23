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
// A port's heading is one of each of these, in either order.
static const char *const PORT_WORDS[] = {"port", "interface", "intf", "iface", "if"};
static const char *const SIDE_WORDS[][9] = {
    {"source", "src", "from", "a", "1", "s", "local"},
    {"target", "dst", "to", "b", "2", "d", "remote", "dest", "destination"}};
static const char *const ROLE_HEADINGS[] = {
    "source_role src_role from_role role1 role_a",
    "target_role dst_role dest_role destination_role to_role role2 role_b",
};

typedef struct {
    const char **keys; // the attribute that each column gives its link, or NULL
    int ends[2], roles[2], cost, reverse_cost;
} Columns;

static bool is_header(const Strings *cells) {
    return column_named(cells, END_HEADINGS[0]) >= 0 && column_named(cells, END_HEADINGS[1]) >= 0;
}

static void name_column(Columns *columns, int column, const char *key) {
    if (column >= 0)
        columns->keys[column] = key;
}

static int port_column(Arena *arena, const Strings *headings, int end) {
    Text names = {.arena = arena};
    for (size_t word = 0; word < COUNT_OF(PORT_WORDS); word++)
        for (size_t side = 0; side < COUNT_OF(SIDE_WORDS[end]) && SIDE_WORDS[end][side]; side++)
            text_printf(&names, "%s%s %s%s ", SIDE_WORDS[end][side], PORT_WORDS[word],
                        PORT_WORDS[word], SIDE_WORDS[end][side]);
    return column_named(headings, text_string(&names));
}

static Columns columns_of(Arena *arena, const Strings *headings) {
    Columns columns = {.keys = arena_copy(arena, headings->at, headings->count * sizeof(char *))};
    for (int end = 0; end < 2; end++) {
        name_column(&columns, columns.ends[end] = column_named(headings, END_HEADINGS[end]), NULL);
        name_column(&columns, columns.roles[end] = column_named(headings, ROLE_HEADINGS[end]),
                    NULL);
        name_column(&columns, port_column(arena, headings, end), PORT_KEYS[end]);
    }
    name_column(&columns, column_named(headings, "id"), NULL);
    name_column(&columns, columns.cost = column_named(headings, "cost weight metric"), "cost");
    name_column(&columns,
                columns.reverse_cost =
                    column_named(headings, "reverse_cost reverse_weight reverse_metric"),
                "reverse_cost");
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
    return draft_check_size(draft, origin, 0);
}

// With no list of nodes to check against, "S1" beside "s1" would quietly be another switch.
static bool check_ids_differ(const Draft *draft) {
    Map by_folded_id = {0};
    EACH (entry, draft->origins) {
        const char *id = text_at(entry->record, "id");
        int index = (int)(entry - draft->origins.at);
        int first =
            id ? map_intern_name(draft->arena, &by_folded_id, string_lower(draft->arena, id), index)
               : index;
        if (first != index)
            return DRAFT_FAIL(
                draft, entry->origin,
                "'%s' and '%s' look like one switch; spell them alike, or further apart",
                text_at(draft->origins.at[first].record, "id"), id);
    }
    return true;
}

// In a list with no header, the first link between "A" and "B" would pass for one, and be lost.
static bool check_header_is_no_link(const Draft *draft, const Row *header, const Columns *columns) {
    for (int end = 0; end < 2; end++) {
        const char **heading = &header->cells.at[columns->ends[end]];
        bool is_plain = column_named(&(Strings){heading, 1, 1},
                                     "source src from target dst dest destination to") == 0;
        if (!is_plain && (draft_find(draft, *heading) ||
                          draft_find(draft, string_lower(draft->arena, *heading))))
            return FAIL(draft->diagnostics, header->place,
                        "'%s' is a switch, so this row may be a link or the header; start the list "
                        "with a header that calls the ends \"source\" and \"target\"",
                        *heading);
    }
    return true;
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
    draft->is_directed = draft->lists_cables = true;
    Columns columns = columns_of(scratch, &table->header.cells);
    EACH (row, table->rows) {
        if (!add_end(draft, &columns, row, 0) || !add_end(draft, &columns, row, 1) ||
            (columns.cost >= 0 && !table_check_number(table, row, columns.cost, diagnostics)) ||
            (columns.reverse_cost >= 0 &&
             !table_check_number(table, row, columns.reverse_cost, diagnostics)))
            return NULL;
        json_t *link = draft_link(draft, source->text + row->place.offset,
                                  row->cells.at[columns.ends[0]], row->cells.at[columns.ends[1]]);
        for (size_t i = 0; i < row->cells.count; i++)
            if (columns.keys[i])
                record_set(link, columns.keys[i], row->cells.at[i]);
    }
    if (!check_header_is_no_link(draft, &table->header, &columns) || !check_ids_differ(draft))
        return NULL;
    return draft_finish(arena, draft);
}
