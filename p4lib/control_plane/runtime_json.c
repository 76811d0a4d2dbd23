// Reads the P4 tutorials' P4Runtime JSON, by turning each entry into the words of a command.
#include "base/json.h"
#include "p4lib/control_plane/command.h"
#include "p4lib/control_plane/fields.h"
#include "p4lib/control_plane/values.h"

typedef struct {
    P4CommandReader *cli;
    P4Commands *commands;
    Arena *arena; // for what the commands do not keep
    P4FieldCache fields;
    // The object being read, and where it starts. Searching only it keeps finding places quick.
    json_t *item;
    Place start;
} JsonReader;

static const size_t FLAGS = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL;

#define REFUSE(reader, place, ...) FAIL((reader)->cli->diagnostics, place, __VA_ARGS__)

// Places and shapes.

static Place key_place(const JsonReader *reader, const json_t *object, const char *key) {
    Place start = reader->start;
    Source rest = {.text = start.source->text + start.offset};
    size_t offset = json_key_place(&(JsonDocument){&rest, reader->item}, object, key).offset;
    return (Place){start.source, start.offset + (offset == WHOLE_FILE ? 0 : offset)};
}

static Place place_of(const JsonReader *reader, const json_t *value) {
    return key_place(reader, value, NULL);
}

// Checks for an object with no keys but these.
static bool check_object(const JsonReader *reader, json_t *object, const char *what,
                         const char *const *keys, size_t count) {
    if (!json_is_object(object))
        return REFUSE(reader, place_of(reader, object), "%s must be a JSON object", what);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        size_t known = 0;
        while (known < count && !string_equal(keys[known], key))
            known++;
        if (known < count)
            continue;
        Text all = {.arena = reader->arena};
        for (size_t i = 0; i < count; i++)
            text_printf(&all, "%s\"%s\"", i ? ", " : "", keys[i]);
        return REFUSE(reader, key_place(reader, object, key), "%s has no \"%s\"; it takes %s", what,
                      key, count ? text_string(&all) : "nothing");
    }
    return true;
}

static json_t *require(const JsonReader *reader, json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    if (!value)
        report_error(reader->cli->diagnostics, place_of(reader, object), "\"%s\" is missing", key);
    return value;
}

static json_t *unless_null(json_t *value) {
    return json_is_null(value) ? NULL : value;
}

// Words.

static void add_word(JsonReader *reader, const char *text, Place place) {
    PUSH(reader->cli->arena, &reader->cli->words, (P4Word){text, place});
}

static bool finish_command(JsonReader *reader) {
    return p4_read_words(reader->cli, reader->start, reader->commands);
}

// A number is taken from the text, since it may be wider than any of jansson's.
static const char *scalar_text(const JsonReader *reader, json_t *value, Place place) {
    if (json_is_string(value) && json_string_length(value))
        return json_string_value(value);
    const char *digits = place.source->text + place.offset;
    if (json_is_number(value)) {
        size_t length = strspn(digits, "+-.0123456789eE"), whole = strspn(digits, "-0123456789");
        bool is_whole = whole + strspn(digits + whole, ".0") == length; // as in 1.0
        return string_copy(reader->arena, digits, is_whole ? whole : length);
    }
    report_error(reader->cli->diagnostics, place, "expected a number, a name or an address");
    return NULL;
}

static bool add_member(JsonReader *reader, json_t *object, const char *key) {
    json_t *value = require(reader, object, key);
    if (!value)
        return false;
    Place place = place_of(reader, value);
    const char *text = scalar_text(reader, value, place);
    add_word(reader, text, place);
    return text;
}

// The low `bits` bits of a negative number.
static const char *twos_complement(Arena *arena, int64_t negative, int bits) {
    Text text = {.arena = arena};
    text_append(&text, "0x");
    for (int low = (bits - 1) / 4 * 4; low >= 0; low -= 4) {
        int digit = (int)(negative >> MIN(low, 63)) & ((1 << MIN(bits - low, 4)) - 1);
        text_append_bytes(&text, &"0123456789abcdef"[digit], 1);
    }
    return text_string(&text);
}

static const char *value_text(const JsonReader *reader, json_t *value, int bits) {
    value = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
    const char *text = scalar_text(reader, value, place_of(reader, value));
    int64_t size;
    if (!text || text[0] != '-' || !bits || !p4_read_decimal(text + 1, &size))
        return text;
    if (bits >= 64 || size <= (int64_t)1 << (bits - 1))
        return twos_complement(reader->arena, -size, bits);
    report_error(reader->cli->diagnostics, place_of(reader, value), "%s does not fit in %d bits",
                 text, bits);
    return NULL;
}

static const char *match_text(const JsonReader *reader, const P4EntryField *key, json_t *match) {
    static const struct {
        const char *separator, *form;
    } pairs[] = {[P4_MATCH_LPM] = {"/", "[value, length]"},
                 [P4_MATCH_TERNARY] = {"&&&", "[value, mask]"},
                 [P4_MATCH_RANGE] = {"->", "[low, high]"}};
    Arena *arena = reader->arena;
    if (key->kind == P4_MATCH_EXACT)
        return value_text(reader, match, key->bits);
    const char *first = "0", *second = "0";
    if (!match && key->kind == P4_MATCH_RANGE) {
        second = twos_complement(arena, -1, key->bits);
    } else if (match && key->is_optional) {
        first = value_text(reader, match, key->bits);
        second = twos_complement(arena, -1, key->bits);
    } else if (json_array_size(match) == 2) {
        first = value_text(reader, json_array_get(match, 0), key->bits);
        second = value_text(reader, json_array_get(match, 1), key->bits);
    } else if (match) {
        report_error(reader->cli->diagnostics, place_of(reader, match), "key \"%s\" is written %s",
                     key->name, pairs[key->kind].form);
        return NULL;
    }
    return first && second
               ? string_format(arena, "%s%s%s", first, pairs[key->kind].separator, second)
               : NULL;
}

// Adds a word for each of a table's keys or an action's parameters.
static bool add_fields(JsonReader *reader, const char *member, const P4Decl *decl) {
    P4EntryFields fields = p4_entry_fields(&reader->fields, decl);
    json_t *given = unless_null(json_object_get(reader->item, member));
    const char **names = NEW_ARRAY(reader->arena, const char *, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        names[i] = fields.at[i].name;
    if (given && !check_object(reader, given,
                               string_format(reader->arena, "\"%s\" of '%s'", member, decl->name),
                               names, fields.count))
        return false;
    EACH (field, fields) {
        json_t *value = json_object_get(given, field->name);
        if (!value && field->kind == P4_MATCH_EXACT)
            return REFUSE(reader, key_place(reader, reader->item, member),
                          "\"%s\" of '%s' needs \"%s\"", member, decl->name, field->name);
        const char *text = match_text(reader, field, value);
        if (!text)
            return false;
        add_word(reader, text, value ? place_of(reader, value) : reader->start);
    }
    return true;
}

// Table entries.

static bool add_priority(JsonReader *reader, const P4Decl *table, bool is_default) {
    bool is_needed = false;
    P4EntryFields keys = p4_entry_fields(&reader->fields, table);
    EACH (key, keys)
        is_needed |= !is_default && p4_kind_needs_priority(key->kind);
    json_t *value = unless_null(json_object_get(reader->item, "priority"));
    double priority = !value ? 0 : json_is_number(value) ? json_number_value(value) : -1;
    Place place = value ? place_of(reader, value) : reader->start;
    if (!is_needed)
        return priority == 0 ||
               REFUSE(reader, place,
                      "only entries with ternary, range or optional keys have a \"priority\"");
    if (priority < 1 || priority > INT32_MAX || priority != (int)priority)
        return REFUSE(reader, place, "an entry of table '%s' needs a \"priority\" from 1 to %d",
                      table->name, INT32_MAX);
    add_word(reader, string_format(reader->arena, "%d", p4_invert_priority((int)priority)), place);
    return true;
}

// The table and the action say which words follow, so they are read ahead.
static bool add_table_and_action(JsonReader *reader, const char *verb) {
    P4CommandReader *cli = reader->cli;
    add_word(reader, verb, reader->start);
    if (!add_member(reader, reader->item, "table") ||
        !add_member(reader, reader->item, "action_name"))
        return false;
    add_word(reader, "", reader->start);
    cli->command = (P4Command){.verb = verb};
    cli->usage = "";
    cli->next = 1;
    bool are_known = p4_read_operand(cli, "TABLE") && p4_read_operand(cli, "ACTION");
    cli->words.count--;
    return are_known;
}

static bool read_table_entry(JsonReader *reader) {
    static const char *const keys[] = {"table",       "match",         "default_action",
                                       "action_name", "action_params", "priority"};
    json_t *entry = reader->item, *flag = unless_null(json_object_get(entry, "default_action"));
    if (!check_object(reader, entry, "a table entry", keys, COUNT_OF(keys)))
        return false;
    if (flag && !json_is_boolean(flag))
        return REFUSE(reader, place_of(reader, flag), "\"default_action\" is true or false");
    bool is_default = json_is_true(flag);
    if (is_default && json_object_size(json_object_get(entry, "match")))
        return REFUSE(reader, key_place(reader, entry, "match"),
                      "a default action has no \"match\"");
    if (!add_table_and_action(reader, is_default ? "table_set_default" : "table_add"))
        return false;
    const P4Decl *table = reader->cli->target->decl, *action = reader->cli->command.action;
    if (!is_default) {
        if (!add_fields(reader, "match", table))
            return false;
        add_word(reader, "=>", reader->start);
    }
    return add_fields(reader, "action_params", action) && add_priority(reader, table, is_default) &&
           finish_command(reader);
}

// Replication.

// Calls `read` with each object of a list as the item.
static bool read_list(JsonReader *reader, const char *key, bool (*read)(JsonReader *)) {
    json_t *parent = reader->item, *list = unless_null(json_object_get(parent, key));
    if (!list)
        return true;
    if (!json_is_array(list))
        return REFUSE(reader, key_place(reader, parent, key), "\"%s\" must be a list", key);
    Place parent_start = reader->start, next = place_of(reader, list);
    const Source *source = next.source;
    next.offset++;
    for (size_t i = 0; i < json_array_size(list); i++) {
        next.offset += strspn(source->text + next.offset, " \t\n,");
        reader->item = json_array_get(list, i);
        reader->start = next;
        if (!read(reader))
            return false;
        // Parsing the item again tells where it ends.
        json_error_t end;
        Arena *scratch = json_scratch_create(reader->arena);
        (void)!json_loadb(source->text + next.offset, source->length - next.offset,
                          FLAGS | JSON_DISABLE_EOF_CHECK, &end);
        arena_destroy(scratch);
        next.offset += end.position;
    }
    reader->item = parent;
    reader->start = parent_start;
    return true;
}

static bool check_replica(const JsonReader *reader, json_t *replica) {
    static const char *const keys[] = {"egress_port", "instance"};
    return check_object(reader, replica, "a replica", keys, COUNT_OF(keys));
}

// Each replica gets a node of its own, in the group that the last command names.
static bool read_replica(JsonReader *reader) {
    long long group = LAST(*reader->commands).numbers.at[0];
    add_word(reader, "mc_node_create", reader->start);
    if (!check_replica(reader, reader->item) || !add_member(reader, reader->item, "instance") ||
        !add_member(reader, reader->item, "egress_port") || !finish_command(reader))
        return false;
    add_word(reader, "mc_node_associate", reader->start);
    add_word(reader, string_format(reader->arena, "%lld", group), reader->start);
    add_word(reader, "0", reader->start);
    if (!finish_command(reader))
        return false;
    LAST(*reader->commands).takes_newest_node = true;
    return true;
}

static bool read_multicast_group(JsonReader *reader) {
    static const char *const keys[] = {"multicast_group_id", "replicas"};
    add_word(reader, "mc_mgrp_create", reader->start);
    return check_object(reader, reader->item, "a multicast group", keys, COUNT_OF(keys)) &&
           add_member(reader, reader->item, "multicast_group_id") && finish_command(reader) &&
           require(reader, reader->item, "replicas") && read_list(reader, "replicas", read_replica);
}

static bool read_clone_session(JsonReader *reader) {
    static const char *const keys[] = {"clone_session_id", "replicas", "packet_length_bytes"};
    json_t *session = reader->item, *replicas = json_object_get(session, "replicas");
    if (!check_object(reader, session, "a clone session", keys, COUNT_OF(keys)))
        return false;
    if (json_array_size(replicas) != 1 ||
        json_number_value(json_object_get(session, "packet_length_bytes")) != 0)
        return REFUSE(reader, reader->start,
                      "p4span takes a clone session only with one replica and whole packets");
    add_word(reader, "mirroring_add", reader->start);
    return add_member(reader, session, "clone_session_id") &&
           check_replica(reader, json_array_get(replicas, 0)) &&
           add_member(reader, json_array_get(replicas, 0), "egress_port") && finish_command(reader);
}

static bool read_file(JsonReader *reader) {
    static const char *const keys[] = {
        "table_entries", "multicast_group_entries", "clone_session_entries", "target", "p4info",
        "bmv2_json"};
    const Source *source = reader->start.source;
    json_error_t error;
    reader->item = json_loadb(source->text, source->length, FLAGS, &error);
    if (!reader->item)
        return REFUSE(reader, ((Place){source, (size_t)MAX(error.position - 1, 0)}),
                      "this is not valid JSON: %s", error.text);
    return check_object(reader, reader->item, "a file of P4Runtime entries", keys,
                        COUNT_OF(keys)) &&
           read_list(reader, "table_entries", read_table_entry) &&
           read_list(reader, "multicast_group_entries", read_multicast_group) &&
           read_list(reader, "clone_session_entries", read_clone_session);
}

bool p4_read_runtime_json(P4CommandReader *cli, const Source *source, P4Commands *commands) {
    Arena *scratch = json_scratch_create(cli->arena);
    JsonReader reader = {
        cli, commands, scratch, {.arena = scratch, .program = cli->program}, .start = {source, 0}};
    bool is_read = read_file(&reader);
    arena_destroy(scratch);
    if (is_read)
        p4_renumber_nodes(cli->arena, &(P4Commands){0}, commands);
    return is_read;
}
