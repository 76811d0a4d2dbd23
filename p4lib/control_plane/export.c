#include "p4lib/control_plane/export_format.h"

// Values.

void p4_append_separator(Text *out, const char *space) {
    bool is_first = strchr("[{", out->bytes[out->length - 1]);
    if (!is_first)
        text_append(out, ",");
    if (!is_first || space[0] == '\n')
        text_append(out, space);
}

void p4_append_string(Text *out, const char *string) {
    text_append(out, "\"");
    while (*string) {
        size_t plain = 0;
        while ((unsigned char)string[plain] >= ' ' && string[plain] != '"' && string[plain] != '\\')
            plain++;
        text_append_bytes(out, string, plain);
        string += plain;
        if (*string)
            text_printf(out, "\\u%04x", *string++);
    }
    text_append(out, "\"");
}

void p4_append_key(Text *out, const char *name) {
    p4_append_separator(out, " ");
    p4_append_string(out, name);
    text_append(out, ": ");
}

void p4_append_decimal(Text *out, P4Value value) {
    size_t size = p4_value_size(value), count = 0;
    char *digits = NEW_ARRAY(out->arena, char, 3 * size + 1); // the lowest first
    for (size_t i = 0; i < size; i++)
        for (size_t place = 0, carry = value.bytes[i]; place < count || carry; carry /= 10) {
            carry += 256 * (size_t)digits[place];
            digits[place++] = (char)(carry % 10);
            count = MAX(count, place);
        }
    for (count = MAX(count, 1); count-- > 0;)
        text_append_bytes(out, &"0123456789"[(int)digits[count]], 1);
}

void p4_append_parameters(P4Exporter *exporter, const P4Row *row,
                          void (*append_value)(Text *, P4Value), Text *out) {
    P4EntryFields fields = p4_entry_fields(&exporter->fields, row->action->decl);
    text_append(out, "{");
    for (size_t i = 0; i < fields.count; i++) {
        p4_append_key(out, fields.at[i].name);
        append_value(out, row->command->parameters.at[i]);
    }
    text_append(out, "}");
}

P4Value p4_masked_value(Arena *arena, const P4Match *match) {
    size_t size = p4_value_size(match->value);
    uint8_t *bytes = arena_copy(arena, match->value.bytes, size);
    for (size_t i = 0; match->kind == P4_MATCH_TERNARY && i < size; i++)
        bytes[i] &= match->other.bytes[i];
    for (int i = 0; match->kind == P4_MATCH_LPM && i < match->value.bits - match->prefix_length;
         i++)
        bytes[size - 1 - i / 8] &= ~(1 << i % 8);
    return (P4Value){match->value.bits, bytes};
}

P4Value p4_all_ones(Arena *arena, int bits) {
    size_t size = p4_value_size((P4Value){.bits = bits});
    uint8_t *bytes = memset(NEW_ARRAY(arena, uint8_t, size + 1), UINT8_MAX, size);
    bytes[0] >>= 8 * size - bits;
    return (P4Value){bits, bytes};
}

// From commands to rows.

bool p4_export_refuse(const P4Exporter *exporter, const P4Command *command, const char *what) {
    return FAIL(exporter->reader.diagnostics, command->place, "p4span cannot write %s as %s", what,
                exporter->format->name);
}

static bool verb_ends_with(const P4Command *command, const char *end) {
    size_t length = strlen(command->verb), end_length = strlen(end);
    return length >= end_length && string_equal(command->verb + length - end_length, end);
}

static bool clears(const P4Command *command) {
    return verb_ends_with(command, "_clear") || verb_ends_with(command, "_reset");
}

static bool only_removes(const P4Command *command) {
    return clears(command) || verb_ends_with(command, "_reset_default") ||
           string_equal(command->verb, "pvs_remove") ||
           string_equal(command->verb, "mirroring_delete");
}

static bool check_verb(const P4Exporter *exporter, const P4Command *command) {
    if (p4_is_multicast(command))
        return !p4_names_aggregation_groups(command) ||
               p4_export_refuse(exporter, command, "link aggregation groups");
    const P4Table *table = command->target ? command->target->table : NULL;
    if (clears(command) && table && table->entries.count && !table->entries_are_const)
        return p4_export_refuse(exporter, command, "the removal of the program's own entries");
    for (const char *const *verb = exporter->format->verbs; *verb; verb++)
        if (string_starts_with(command->verb, *verb))
            return true;
    return only_removes(command) ||
           p4_export_refuse(exporter, command,
                            string_format(exporter->arena, "'%s'", command->verb));
}

// The action's name is the command's third word.
static const P4Object *find_action(Arena *arena, const P4Object *object, const P4Command *command) {
    const char *word = strchr(strchr(command->text, ' ') + 1, ' ') + 1;
    const char *name = string_copy(arena, word, strcspn(word, " "));
    EACH (action, object->actions)
        if (p4_name_ends_with((*action)->name, name))
            return *action;
    return NULL;
}

static bool add_row(Arena *arena, P4Exporter *exporter, const P4Command *command, Text *json,
                    P4Rows *rows) {
    P4Row row = {.command = command, .object_index = -1};
    if (command->target) {
        row.object_index = map_get_name(&exporter->object_by_name, command->target_name);
        if (row.object_index < 0)
            return true;
        row.object = exporter->reader.objects.at[row.object_index];
        if (command->action && !(row.action = find_action(arena, row.object, command))) {
            report_fault(exporter->reader.diagnostics, "program %s lacks the action of '%s'",
                         exporter->program_name, command->text);
            return false;
        }
    }
    json->length = 0;
    if (!check_verb(exporter, command) || (!only_removes(command) && !p4_is_multicast(command) &&
                                           !exporter->format->write_row(exporter, &row, json)))
        return false;
    row.json = json->length ? string_copy(arena, json->bytes, json->length) : NULL;
    PUSH(arena, rows, row);
    return true;
}

static bool add_rows(Arena *arena, P4Exporter *exporter, const P4Commands *commands, P4Rows *rows) {
    Text json = {.arena = arena};
    EACH (command, *commands)
        if (!add_row(arena, exporter, command, &json, rows))
            return false;
    return true;
}

P4Exporter *p4_exporter_create(Arena *arena, const P4ExportFormat *format, const P4Program *program,
                               const char *program_name, const P4Commands *shared,
                               Diagnostics *diagnostics) {
    P4Exporter *exporter = NEW(arena, P4Exporter);
    *exporter =
        (P4Exporter){arena, format, program_name, .fields = {.arena = arena, .program = program}};
    if (!p4_start_reader(&exporter->reader, arena, program, diagnostics))
        return NULL;
    P4Objects objects = exporter->reader.objects;
    for (size_t i = 0; i < objects.count; i++)
        if (objects.at[i]->kind != P4_OBJECT_ACTION)
            map_intern_name(arena, &exporter->object_by_name, objects.at[i]->name, (int)i);
    return add_rows(arena, exporter, shared, &exporter->shared) ? exporter : NULL;
}

// From rows to what is left in the end.

// Names the one thing that the command sets, if a later command may set it again.
static const char *slot_of(Arena *arena, const P4Row *row) {
    const P4Command *command = row->command;
    Text slot = {.arena = arena};
    if (strstr(command->verb, "set_default"))
        text_append(&slot, "default");
    else if (string_equal(command->verb, "register_write") ||
             string_starts_with(command->verb, "mirroring_"))
        text_printf(&slot, "%lld", (long long)command->numbers.at[0]);
    else if (string_starts_with(command->verb, "pvs_") && command->parameters.count)
        p4_append_decimal(&slot, command->parameters.at[0]);
    else
        return NULL;
    text_printf(&slot, " of %d", row->object_index);
    return text_string(&slot);
}

static P4Rows lasting_rows(Arena *arena, const P4Exporter *exporter, P4Rows rows) {
    bool *is_cleared = NEW_ARRAY(arena, bool, exporter->reader.objects.count);
    Map set_later = {0};
    size_t first = rows.count;
    for (size_t i = rows.count; i-- > 0;) {
        P4Row row = rows.at[i];
        const char *verb = row.command->verb, *slot = slot_of(arena, &row);
        if (slot && map_intern_name(arena, &set_later, slot, (int)i) != (int)i)
            continue;
        // Clearing a table leaves its default action and its profile.
        bool is_clearable = row.object && !strstr(verb, "default") && !strstr(verb, "_create_") &&
                            !strstr(verb, "_to_group");
        if (row.object && clears(row.command))
            is_cleared[row.object_index] = true;
        if (!only_removes(row.command) && !(is_clearable && is_cleared[row.object_index]))
            rows.at[--first] = row;
    }
    return (P4Rows){rows.at + first, rows.count - first, 0};
}

static bool settle(P4Exporter *exporter, P4SwitchState *state) {
    state->rows = lasting_rows(state->arena, exporter, state->rows);
    EACH (row, state->rows) {
        const char *problem = p4_is_multicast(row->command)
                                  ? p4_multicast_apply(&state->multicast, row->command)
                                  : NULL;
        if (problem)
            return FAIL(exporter->reader.diagnostics, row->command->place, "%s", problem);
    }
    p4_multicast_finish(&state->multicast);
    return true;
}

const char *p4_export(Arena *arena, P4Exporter *exporter, const P4Commands *own, const char *last) {
    Arena *scratch = arena_child(arena);
    P4SwitchState state = {scratch, .multicast.arena = scratch};
    EACH (row, exporter->shared)
        PUSH(scratch, &state.rows, *row);
    P4Commands closing = {0};
    const Source *source = source_create(exporter->arena, "<ports>", last, strlen(last));
    Text out = {.arena = scratch};
    bool is_written = p4_read_lines(&exporter->reader, source, &closing) &&
                      add_rows(scratch, exporter, own, &state.rows) &&
                      add_rows(scratch, exporter, &closing, &state.rows) &&
                      settle(exporter, &state) &&
                      exporter->format->write_switch(exporter, &state, &out);
    const char *text = is_written ? string_copy(arena, out.bytes, out.length) : NULL;
    arena_destroy(scratch);
    return text;
}

// A row that has its JSON has passed, and no other depends on it.
bool p4_export_check(P4Exporter *exporter, const P4Commands *own) {
    Arena *scratch = arena_child(exporter->arena);
    P4SwitchState state = {scratch, .multicast.arena = scratch};
    EACH (row, exporter->shared)
        if (!row->json)
            PUSH(scratch, &state.rows, *row);
    bool can_say = add_rows(scratch, exporter, own, &state.rows) && settle(exporter, &state) &&
                   exporter->format->write_switch(exporter, &state, &(Text){.arena = scratch});
    arena_destroy(scratch);
    return can_say;
}
