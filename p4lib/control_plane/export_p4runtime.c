// The P4 tutorials' runtime JSON, as their simple_controller loads it.
#include <arpa/inet.h>

#include "p4lib/control_plane/export_format.h"

// simple_controller reads no hexadecimal numbers.
static void append_value(Text *out, P4Value value) {
    const uint8_t *b = value.bytes;
    char address[INET6_ADDRSTRLEN];
    if (value.bits == 48)
        text_printf(out, "\"%02x:%02x:%02x:%02x:%02x:%02x\"", b[0], b[1], b[2], b[3], b[4], b[5]);
    else if (value.bits == 128)
        p4_append_string(out, inet_ntop(AF_INET6, b, address, sizeof address));
    else
        p4_append_decimal(out, value);
}

static bool is_zero(P4Value value) {
    size_t zeros = 0;
    while (zeros < p4_value_size(value) && !value.bytes[zeros])
        zeros++;
    return zeros == p4_value_size(value);
}

// P4Runtime wants such a key left out.
static bool is_wildcard(Arena *arena, const P4Match *match) {
    if (match->kind == P4_MATCH_RANGE)
        return is_zero(match->value) &&
               memcmp(match->other.bytes, p4_all_ones(arena, match->other.bits).bytes,
                      p4_value_size(match->other)) == 0;
    if (match->kind == P4_MATCH_TERNARY)
        return is_zero(match->other);
    return match->kind == P4_MATCH_LPM && !match->prefix_length;
}

static void append_match(Text *out, const P4Match *match) {
    P4Value value = p4_masked_value(out->arena, match);
    if (match->kind == P4_MATCH_EXACT) {
        append_value(out, value);
        return;
    }
    text_append(out, "[");
    if (match->kind == P4_MATCH_LPM && value.bits == 32)
        text_printf(out, "\"%d.%d.%d.%d\"", value.bytes[0], value.bytes[1], value.bytes[2],
                    value.bytes[3]);
    else
        append_value(out, value);
    text_append(out, ", ");
    if (match->kind == P4_MATCH_LPM)
        text_printf(out, "%d", match->prefix_length);
    else
        append_value(out, match->other);
    text_append(out, "]");
}

static bool append_keys(P4Exporter *exporter, const P4Row *row, Text *out) {
    const P4Command *command = row->command;
    P4EntryFields keys = p4_entry_fields(&exporter->fields, row->object->decl);
    bool has_priority = false;
    text_append(out, ", \"match\": {");
    for (size_t i = 0; i < keys.count; i++) {
        has_priority |= p4_kind_needs_priority(keys.at[i].kind);
        if (is_wildcard(out->arena, &command->keys.at[i]))
            continue;
        if (keys.at[i].is_optional)
            return p4_export_refuse(exporter, command, "a match on an optional key");
        p4_append_key(out, keys.at[i].name);
        append_match(out, &command->keys.at[i]);
    }
    text_append(out, "}");
    if (has_priority)
        text_printf(out, ", \"priority\": %d", p4_invert_priority(command->priority));
    return p4_invert_priority(command->priority) ||
           p4_export_refuse(exporter, command, "a priority above 2147483646");
}

static bool write_row(P4Exporter *exporter, const P4Row *row, Text *out) {
    const P4Command *command = row->command;
    if (string_equal(command->verb, "mirroring_add_mc"))
        return p4_export_refuse(exporter, command, "mirroring to a multicast group");
    if (!row->object) {
        text_printf(out,
                    "{\"clone_session_id\": %lld, "
                    "\"replicas\": [{\"egress_port\": %lld, \"instance\": 1}]}",
                    (long long)command->numbers.at[0], (long long)command->numbers.at[1]);
        return true;
    }
    text_append(out, "{\"table\": ");
    p4_append_string(out, row->object->name);
    if (!command->keys.count)
        text_append(out, ", \"default_action\": true");
    else if (!append_keys(exporter, row, out))
        return false;
    p4_append_key(out, "action_name");
    p4_append_string(out, row->action->name);
    p4_append_key(out, "action_params");
    p4_append_parameters(exporter, row, append_value, out);
    text_append(out, "}");
    return true;
}

static void append_rows(Text *out, const char *key, const P4Rows *rows, bool of_tables) {
    text_printf(out, ",\n  \"%s\": [", key);
    EACH (row, *rows) {
        if (!row->json || (row->object != NULL) != of_tables)
            continue;
        p4_append_separator(out, "\n    ");
        text_append(out, row->json);
    }
    text_append(out, "]");
}

static void append_group(Text *out, const P4Multicast *multicast, const P4MulticastGroup *group) {
    p4_append_separator(out, "\n    ");
    text_printf(out, "{\"multicast_group_id\": %lld, \"replicas\": [", (long long)group->id);
    EACH (handle, group->nodes) {
        const P4MulticastNode *node = &multicast->nodes.at[*handle];
        EACH (port, node->ports) {
            p4_append_separator(out, " ");
            text_printf(out, "{\"egress_port\": %d, \"instance\": %lld}", *port,
                        (long long)p4_replication_id(node));
        }
    }
    text_append(out, "]}");
}

static bool write_switch(P4Exporter *exporter, const P4SwitchState *state, Text *out) {
    // The paths are those that the tutorials' Makefile builds.
    text_printf(out,
                "{\n  \"target\": \"bmv2\",\n  \"p4info\": \"build/%s.p4.p4info.txtpb\",\n"
                "  \"bmv2_json\": \"build/%s.json\"",
                exporter->program_name, exporter->program_name);
    append_rows(out, "table_entries", &state->rows, true);
    text_append(out, ",\n  \"multicast_group_entries\": [");
    EACH (group, state->multicast.groups)
        if (group->exists)
            append_group(out, &state->multicast, group);
    text_append(out, "]");
    append_rows(out, "clone_session_entries", &state->rows, false);
    text_append(out, "\n}\n");
    return true;
}

static const char *const verbs[] = {"table_add", "table_set_default", "mirroring_add", NULL};

const P4ExportFormat P4_EXPORT_P4RUNTIME = {"the P4 tutorials' P4Runtime JSON", verbs, write_row,
                                            write_switch};
