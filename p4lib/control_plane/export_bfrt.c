// Entries for Tofino's BF Runtime, under the names that the compiler's bfrt.json gives.
#include "p4lib/control_plane/export_format.h"

enum {
    BFRT_FORMAT = 1,
    PRIORITIES = 1 << 24,
    DEFAULT_GROUP_SIZE = 120, // of a selector that is made without a profile
};

// Names.

static void start_entry(const P4Exporter *exporter, const char *name, Text *out) {
    const P4Program *program = exporter->reader.program;
    const P4Expr *pipe = program->main->value->arguments.at[0];
    const char *pipe_name =
        pipe->kind == P4_EXPR_NAME
            ? p4_local_name(out->arena, program, &pipe->decl->annotations, pipe->decl->name)
            : "pipe0";
    text_append(out, "{\"table\": ");
    p4_append_string(out, string_format(out->arena, "%s.%s", pipe_name, name));
}

// P4Info's "stack[0].$valid$" is "stack$0.$valid" here.
static const char *key_name(Arena *arena, const char *name) {
    const char *end = strchr(name, '\0') - (strstr(name, ".$valid") != NULL);
    Text text = {.arena = arena};
    for (const char *at = name; at < end; at++) {
        int digits = *at == '[' ? (int)strspn(at + 1, "0123456789") : 0;
        if (digits && at[digits + 1] == ']') {
            text_printf(&text, "$%.*s", digits, at + 1);
            at += digits + 1;
        } else {
            text_append_bytes(&text, at, 1);
        }
    }
    return text_string(&text);
}

static const P4Object *profile_of(const P4Row *row) {
    return row->object->kind == P4_OBJECT_TABLE ? row->object->profile : row->object;
}

// Members, groups and nodes are numbered from 1 here, and from 0 in commands.
static long long id_of(int64_t handle) {
    return (long long)MIN(handle, INT32_MAX) + 1;
}

// What a command gives by itself.

static void append_match(Text *out, const P4Match *match) {
    text_append(out, match->kind == P4_MATCH_RANGE ? "{\"low\": " : "{\"value\": ");
    p4_append_decimal(out, p4_masked_value(out->arena, match));
    if (match->kind == P4_MATCH_LPM)
        text_printf(out, ", \"prefix_len\": %d", match->prefix_length);
    if (p4_kind_needs_priority(match->kind)) {
        p4_append_key(out, match->kind == P4_MATCH_RANGE ? "high" : "mask");
        p4_append_decimal(out, match->other);
    }
    text_append(out, "}");
}

// The lowest wins here too, but there are fewer. Those read from P4Runtime lie at the very top of
// the CLI's range, so both ends of it are kept, in order.
static bool append_priority(const P4Exporter *exporter, const P4Command *command, Text *out) {
    int priority = command->priority, from_top = p4_invert_priority(priority);
    if (MIN(priority, from_top) >= PRIORITIES / 2)
        return p4_export_refuse(exporter, command, "a priority above 8388607");
    text_printf(out, ", \"$MATCH_PRIORITY\": {\"value\": %d}",
                priority < from_top ? priority : PRIORITIES - 1 - from_top);
    return true;
}

static bool append_keys(P4Exporter *exporter, const P4Row *row, Text *out) {
    P4EntryFields keys = p4_entry_fields(&exporter->fields, row->object->decl);
    bool has_priority = false;
    text_append(out, ", \"key\": {");
    for (size_t i = 0; i < keys.count; i++) {
        has_priority |= p4_kind_needs_priority(keys.at[i].kind);
        p4_append_key(out, key_name(out->arena, keys.at[i].name));
        append_match(out, &row->command->keys.at[i]);
    }
    bool fits = !has_priority || append_priority(exporter, row->command, out);
    text_append(out, "}");
    return fits;
}

static void append_action(P4Exporter *exporter, const P4Row *row, Text *out) {
    p4_append_key(out, "action");
    p4_append_string(out, row->action->name);
    p4_append_key(out, "data");
    p4_append_parameters(exporter, row, p4_append_decimal, out);
}

// One with no "key" is the table's default.
static bool append_table_entry(P4Exporter *exporter, const P4Row *row, Text *out) {
    const P4Command *command = row->command;
    if (command->keys.count && !append_keys(exporter, row, out))
        return false;
    if (row->action)
        append_action(exporter, row, out);
    else
        text_printf(out, ", \"data\": {\"%s\": %lld}",
                    strstr(command->verb, "_with_group") ? "$SELECTOR_GROUP_ID"
                                                         : "$ACTION_MEMBER_ID",
                    id_of(command->numbers.at[0]));
    return true;
}

static bool append_cell(P4Exporter *exporter, const P4Row *row, Text *out) {
    const P4Command *command = row->command;
    if (row->object->decl->type->arguments.at[0]->fields.count)
        return p4_export_refuse(exporter, command, "a register that has fields");
    text_printf(out, ", \"key\": {\"$REGISTER_INDEX\": {\"value\": %lld}}, \"data\": {",
                (long long)command->numbers.at[0]);
    p4_append_key(out, string_format(out->arena, "%s.f1", row->object->name));
    text_printf(out, "%lld}", (long long)command->numbers.at[1]);
    return true;
}

static bool append_set_member(P4Exporter *exporter, const P4Row *row, Text *out) {
    const P4Type *type = row->object->decl->type->element;
    if (type->fields.count || type->kind == P4_TYPE_TUPLE)
        return p4_export_refuse(exporter, row->command, "a value set that has fields");
    P4Value value = row->command->parameters.at[0];
    text_append(out, ", \"key\": {\"f1\": ");
    append_match(out, &(P4Match){P4_MATCH_TERNARY, value, p4_all_ones(out->arena, value.bits), 0});
    text_append(out, "}");
    return true;
}

static bool changes_profile(const P4Row *row) {
    const char *verb = row->command->verb;
    return row->object && (strstr(verb, "_create_") || strstr(verb, "_to_group"));
}

static bool write_row(P4Exporter *exporter, const P4Row *row, Text *out) {
    static bool (*const appenders[])(P4Exporter *, const P4Row *,
                                     Text *) = {[P4_OBJECT_TABLE] = append_table_entry,
                                                [P4_OBJECT_REGISTER] = append_cell,
                                                [P4_OBJECT_VALUE_SET] = append_set_member};
    if (changes_profile(row))
        return true;
    start_entry(exporter, row->object->name, out);
    bool is_written = appenders[row->object->kind](exporter, row, out);
    text_append(out, "}");
    return is_written;
}

// Action profiles and selectors.

typedef struct {
    const P4Object *object;
    size_t members;
    VEC(Ints) groups;
} Profile;

typedef VEC(Profile) Profiles;

static const P4Object *member_table(const P4Object *profile) {
    return profile->members ? profile->members : profile;
}

// Returns NULL if another selector has the same members, whose numbers would then clash.
static Profile *find_profile(Arena *arena, Profiles *profiles, const P4Object *object) {
    EACH (profile, *profiles)
        if (member_table(profile->object) == member_table(object))
            return profile->object == object ? profile : NULL;
    PUSH(arena, profiles, (Profile){.object = object});
    return &LAST(*profiles);
}

static void append_member(P4Exporter *exporter, const P4Row *row, Profile *profile, Text *out) {
    p4_append_separator(out, "\n    ");
    start_entry(exporter, member_table(profile->object)->name, out);
    text_printf(out, ", \"key\": {\"$ACTION_MEMBER_ID\": {\"value\": %lld}}",
                id_of((int64_t)profile->members++));
    append_action(exporter, row, out);
    text_append(out, "}");
}

static bool change_profile(P4Exporter *exporter, const P4Row *row, Profiles *profiles, Text *out) {
    const P4Command *command = row->command;
    const P4Object *object = profile_of(row);
    if (object->decl->kind != P4_DECL_INSTANCE)
        return p4_export_refuse(exporter, command, "a profile that is made in a table's property");
    Profile *profile = find_profile(out->arena, profiles, object);
    if (!profile)
        return p4_export_refuse(exporter, command, "entries for selectors that share a profile");
    if (row->action) {
        append_member(exporter, row, profile, out);
    } else if (!string_equal(object->decl->type->decl->name, "ActionSelector")) {
        return p4_export_refuse(exporter, command, "groups of a profile that has no selector");
    } else if (!command->numbers.count) {
        PUSH(out->arena, &profile->groups, (Ints){0});
    } else {
        size_t member = command->numbers.at[0], group = command->numbers.at[1];
        if (member >= profile->members || group >= profile->groups.count)
            return FAIL(exporter->reader.diagnostics, command->place,
                        "there is no such member or group yet; they are numbered from 0 as they "
                        "are created");
        PUSH(out->arena, &profile->groups.at[group], (int)member);
    }
    return true;
}

// Appends a list of the items plus `offset`, or else of `constant` for each item.
static void append_list(Text *out, const char *key, const Ints *items, int offset,
                        const char *constant) {
    p4_append_key(out, key);
    text_append(out, "[");
    EACH (item, *items) {
        p4_append_separator(out, " ");
        if (constant)
            text_append(out, constant);
        else
            text_printf(out, "%d", *item + offset);
    }
    text_append(out, "]");
}

static void append_groups(const P4Exporter *exporter, const Profile *profile, Text *out) {
    const P4Object *selector = profile->object;
    int64_t size;
    if (!selector->members || !p4_constant(selector->decl->value->arguments.at[3], &size))
        size = DEFAULT_GROUP_SIZE;
    const char *name =
        selector->members ? selector->name : string_format(out->arena, "%s_sel", selector->name);
    EACH (group, profile->groups) {
        ints_sort_unique(group);
        p4_append_separator(out, "\n    ");
        start_entry(exporter, name, out);
        text_printf(out,
                    ", \"key\": {\"$SELECTOR_GROUP_ID\": {\"value\": %lld}}, "
                    "\"data\": {\"$MAX_GROUP_SIZE\": %lld",
                    id_of(group - profile->groups.at), (long long)size);
        append_list(out, "$ACTION_MEMBER_ID", group, 1, NULL);
        append_list(out, "$ACTION_MEMBER_STATUS", group, 0, "true");
        text_append(out, "}}");
    }
}

// The whole switch.

static void append_multicast(const P4Multicast *multicast, Text *out) {
    EACH (node, multicast->nodes) {
        if (!node->created)
            continue;
        p4_append_separator(out, "\n    ");
        text_printf(out,
                    "{\"table\": \"$pre.node\", \"key\": {\"$MULTICAST_NODE_ID\": {\"value\": "
                    "%lld}}, \"data\": {\"$MULTICAST_RID\": %lld, \"$MULTICAST_LAG_ID\": []",
                    id_of(node - multicast->nodes.at), (long long)p4_replication_id(node));
        append_list(out, "$DEV_PORT", &node->ports, 0, NULL);
        text_append(out, "}}");
    }
    EACH (group, multicast->groups) {
        if (!group->exists)
            continue;
        p4_append_separator(out, "\n    ");
        text_printf(out,
                    "{\"table\": \"$pre.mgid\", \"key\": {\"$MGID\": {\"value\": %lld}}, "
                    "\"data\": {",
                    (long long)group->id);
        append_list(out, "$MULTICAST_NODE_ID", &group->nodes, 1, NULL);
        append_list(out, "$MULTICAST_NODE_L1_XID_VALID", &group->nodes, 0, "false");
        append_list(out, "$MULTICAST_NODE_L1_XID", &group->nodes, 0, "0");
        text_append(out, "}}");
    }
}

// What entries refer to comes before them, which leaves the last command last.
static bool write_switch(P4Exporter *exporter, const P4SwitchState *state, Text *out) {
    text_printf(out, "{\n  \"format\": %d,\n  \"program\": \"%s\",\n  \"entries\": [", BFRT_FORMAT,
                exporter->program_name);
    append_multicast(&state->multicast, out);
    Profiles profiles = {0};
    EACH (row, state->rows)
        if (changes_profile(row) && !change_profile(exporter, row, &profiles, out))
            return false;
    EACH (profile, profiles)
        if (profile->groups.count)
            append_groups(exporter, profile, out);
    EACH (row, state->rows) {
        if (!row->json)
            continue;
        p4_append_separator(out, "\n    ");
        text_append(out, row->json);
    }
    text_append(out, "]\n}\n");
    return true;
}

static const char *const verbs[] = {"table_", "act_prof_", "register_write", "pvs_add", NULL};

const P4ExportFormat P4_EXPORT_BFRT = {"entries for BF Runtime", verbs, write_row, write_switch};
