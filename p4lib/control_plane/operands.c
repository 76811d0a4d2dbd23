// The operands that commands are made of.
#include <stdlib.h>

#include "p4lib/control_plane/command.h"
#include "p4lib/control_plane/fields.h"
#include "p4lib/control_plane/values.h"

#define REFUSE(reader, word, ...) FAIL((reader)->diagnostics, (word).place, __VA_ARGS__)

static const char *const kind_names[] = {[P4_OBJECT_TABLE] = "table",
                                         [P4_OBJECT_ACTION] = "action",
                                         [P4_OBJECT_PROFILE] = "action profile",
                                         [P4_OBJECT_REGISTER] = "register",
                                         [P4_OBJECT_COUNTER] = "counter",
                                         [P4_OBJECT_METER] = "meter",
                                         [P4_OBJECT_VALUE_SET] = "value set"};

static P4Word peek(const P4CommandReader *reader) {
    return reader->words.at[reader->next];
}

static size_t words_left(const P4CommandReader *reader) {
    return reader->words.count - 1 - reader->next;
}

bool p4_fail_usage(P4CommandReader *reader) {
    return REFUSE(reader, peek(reader), "%s; the form is: %s",
                  words_left(reader)
                      ? string_format(reader->arena, "unexpected '%s'", peek(reader).text)
                      : "the line ends too soon",
                  reader->usage);
}

static bool take(P4CommandReader *reader, P4Word *word) {
    *word = peek(reader);
    if (!words_left(reader))
        return p4_fail_usage(reader);
    reader->next++;
    return true;
}

// Objects.

static void report_unknown(P4CommandReader *reader, P4ObjectKind kind, P4Word word) {
    Strings names = {0};
    EACH (object, reader->objects) {
        const char *name = (*object)->name, *dot = strrchr(name, '.');
        if ((*object)->kind == kind)
            PUSH(reader->arena, &names, dot && !strchr(word.text, '.') ? dot + 1 : name);
    }
    const char *nearest = string_nearest(word.text, names.at, names.count);
    report_error(reader->diagnostics, word.place, "the program uses no %s '%s'%s", kind_names[kind],
                 word.text,
                 nearest ? string_format(reader->arena, "; did you mean '%s'?", nearest) : "");
}

// The index of the one object whose name ends with the word, or -1.
static int search(P4CommandReader *reader, P4ObjectKind kind, P4Word word) {
    int found = -1;
    for (size_t i = 0; i < reader->objects.count; i++) {
        const P4Object *object = reader->objects.at[i];
        if (object->kind != kind || !p4_name_ends_with(object->name, word.text))
            continue;
        if (found >= 0 && !string_equal(reader->objects.at[found]->name, object->name)) {
            report_error(reader->diagnostics, word.place,
                         "'%s' could be %s '%s' or '%s'; write the name in full", word.text,
                         kind_names[kind], reader->objects.at[found]->name, object->name);
            return -1;
        }
        found = (int)i;
    }
    if (found < 0)
        report_unknown(reader, kind, word);
    return found;
}

static const P4Object *read_object(P4CommandReader *reader, P4ObjectKind kind) {
    P4Word word;
    if (!take(reader, &word))
        return NULL;
    int index = map_get_name(&reader->found[kind], word.text);
    if (index < 0 && (index = search(reader, kind, word)) >= 0)
        map_intern_name(reader->arena, &reader->found[kind], word.text, index);
    return index < 0 ? NULL : reader->objects.at[index];
}

static bool read_target(P4CommandReader *reader, P4ObjectKind kind) {
    const P4Object *target = reader->target = read_object(reader, kind);
    if (!target)
        return false;
    // A profile that one table uses is on the switches that have that table.
    reader->command.target = target->tables.count == 1 ? target->tables.at[0] : target->decl;
    reader->command.target_name = target->name;
    return true;
}

static bool read_table(P4CommandReader *reader) {
    P4Word word = peek(reader);
    const char *verb = reader->command.verb;
    if (!read_target(reader, P4_OBJECT_TABLE))
        return false;
    const P4Table *table = reader->target->decl->table;
    bool is_indirect = reader->target->profile;
    if (is_indirect != string_starts_with(verb, "table_indirect") &&
        !string_equal(verb, "table_clear"))
        return REFUSE(reader, word, "table '%s' has %s", word.text,
                      is_indirect ? "an implementation, so it takes the table_indirect commands"
                                  : "no implementation, which the table_indirect commands need");
    if (strstr(verb, "set_default") && table->default_is_const)
        return REFUSE(reader, word, "the default action of table '%s' is const", word.text);
    if (strstr(reader->usage, "KEYS") && table->entries_are_const)
        return REFUSE(reader, word, "the entries of table '%s' are const", word.text);
    return true;
}

static bool read_action(P4CommandReader *reader) {
    P4Word word = peek(reader);
    const P4Object *action = read_object(reader, P4_OBJECT_ACTION);
    if (!action)
        return false;
    EACH (listed, reader->target->actions)
        if (*listed == action || string_equal((*listed)->name, action->name))
            reader->command.action = (*listed)->decl;
    return reader->command.action ||
           REFUSE(reader, word, "%s '%s' has no action '%s'", kind_names[reader->target->kind],
                  reader->target->name, word.text);
}

// Keys and parameters.

static bool read_keys(P4CommandReader *reader) {
    const P4Table *table = reader->target->decl->table;
    size_t wanted = 0, given = 0;
    EACH (key, table->keys)
        wanted += p4_key_is_matched(key);
    while (given < words_left(reader) &&
           !string_equal(reader->words.at[reader->next + given].text, "=>"))
        given++;
    if (given == words_left(reader))
        return REFUSE(reader, LAST(reader->words),
                      "expected ' => ' after the keys, with a space on each side");
    if (!wanted)
        return REFUSE(reader, peek(reader),
                      "table '%s' has no key, so it takes only a default action",
                      reader->target->name);
    if (given != wanted)
        return REFUSE(reader, peek(reader), "table '%s' takes %zu key%s, not %zu",
                      reader->target->name, wanted, wanted == 1 ? "" : "s", given);
    EACH (key, table->keys) {
        if (!p4_key_is_matched(key))
            continue;
        P4Word word = reader->words.at[reader->next++];
        P4Match match = {.kind = p4_match_kind(key)};
        const char *problem =
            p4_read_match(reader->arena, word.text, p4_field_bits(key->value->type), &match);
        if (problem)
            return REFUSE(reader, word, "bad key '%.100s': %s", word.text, problem);
        PUSH(reader->arena, &reader->command.keys, match);
    }
    return true;
}

static bool needs_priority(const P4CommandReader *reader) {
    EACH (match, reader->command.keys)
        if (p4_kind_needs_priority(match->kind))
            return true;
    return false;
}

static bool read_parameter(P4CommandReader *reader, const char *name, const P4Type *type) {
    P4Word word;
    P4Value value;
    if (!take(reader, &word))
        return false;
    const char *problem = p4_read_value(reader->arena, word.text, p4_field_bits(type), &value);
    if (problem)
        return REFUSE(reader, word, "bad value '%.100s' for '%s': %s", word.text, name, problem);
    PUSH(reader->arena, &reader->command.parameters, value);
    return true;
}

static bool read_parameters(P4CommandReader *reader) {
    const P4Decl *action = reader->command.action;
    size_t wanted = 0;
    EACH (parameter, action->parameters)
        wanted += (*parameter)->direction == P4_DIRECTIONLESS;
    if (words_left(reader) != wanted + needs_priority(reader))
        return REFUSE(reader, peek(reader),
                      "action '%s' takes %zu parameter%s%s, but the line gives %zu value%s",
                      action->name, wanted, wanted == 1 ? "" : "s",
                      needs_priority(reader) ? " and this table then needs a priority" : "",
                      words_left(reader), words_left(reader) == 1 ? "" : "s");
    EACH (parameter, action->parameters)
        if ((*parameter)->direction == P4_DIRECTIONLESS &&
            !read_parameter(reader, (*parameter)->name, (*parameter)->type))
            return false;
    return true;
}

static bool read_member_value(P4CommandReader *reader) {
    const P4Decl *set = reader->target->decl;
    return read_parameter(reader, set->name, set->type->element);
}

// Numbers.

static bool read_bounded(P4CommandReader *reader, const char *what, int64_t most, int64_t *number) {
    P4Word word;
    return take(reader, &word) &&
           ((p4_read_decimal(word.text, number) && *number <= most) ||
            REFUSE(reader, word, "%s must be a decimal number from 0 to %lld, not '%s'", what,
                   (long long)most, word.text));
}

static bool read_priority(P4CommandReader *reader) {
    int64_t priority = 0;
    bool is_read =
        !needs_priority(reader) || read_bounded(reader, "the priority", INT32_MAX, &priority);
    reader->command.priority = (int)priority;
    return is_read;
}

static bool read_number(P4CommandReader *reader, const char *what, int64_t most) {
    int64_t number;
    if (!read_bounded(reader, what, most, &number))
        return false;
    PUSH(reader->arena, &reader->command.numbers, number);
    return true;
}

static bool read_index(P4CommandReader *reader) {
    const P4Decl *array = reader->target->decl;
    int64_t size = INT32_MAX;
    if (string_starts_with(array->type->decl->name, "direct_"))
        return REFUSE(reader, peek(reader),
                      "'%s' is indexed by entry handles, which differ from switch to switch",
                      array->name);
    P4Exprs arguments = array->value->arguments;
    bool is_known = arguments.count && arguments.at[0] && p4_constant(arguments.at[0], &size);
    return read_number(reader, "the index", size - is_known);
}

static bool read_cell(P4CommandReader *reader) {
    P4Types arguments = reader->target->decl->type->arguments;
    int bits = arguments.count ? p4_field_bits(arguments.at[0]) : P4_SYMBOLIC_BITS;
    return read_number(reader, "the value", bits < 63 ? ((int64_t)1 << bits) - 1 : INT64_MAX);
}

static bool read_rate(P4CommandReader *reader) {
    P4Word word;
    if (!take(reader, &word))
        return false;
    char *colon;
    int64_t burst;
    double rate = strtod(word.text, &colon);
    return (colon > word.text && rate >= 0 && *colon == ':' &&
            p4_read_decimal(colon + 1, &burst)) ||
           REFUSE(reader, word, "expected RATE:BURST, as in 0.5:100, not '%s'", word.text);
}

// Ports, then optionally "|" and link aggregation groups, which `numbers` leaves out.
static bool read_ports(P4CommandReader *reader) {
    while (words_left(reader) && !string_equal(peek(reader).text, "|"))
        if (!read_number(reader, "a port", INT32_MAX))
            return false;
    reader->next += words_left(reader) > 0;
    for (int64_t group; words_left(reader);)
        if (!read_bounded(reader, "a link aggregation group", INT32_MAX, &group))
            return false;
    return true;
}

static bool skip_word(P4CommandReader *reader) {
    P4Word word;
    return take(reader, &word);
}

bool p4_read_operand(P4CommandReader *reader, const char *operand) {
    static const struct {
        const char *name;
        bool (*read)(P4CommandReader *);
    } operands[] = {{"TABLE", read_table},
                    {"ACTION", read_action},
                    {"KEYS", read_keys},
                    {"=>", skip_word},
                    {"PARAMETERS", read_parameters},
                    {"[PRIORITY]", read_priority},
                    {"INDEX", read_index},
                    {"VALUE", read_cell},
                    {"MATCH", read_member_value},
                    {"RATE:BURST", read_rate},
                    {"PORTS", read_ports}};
    static const char *const targets[] = {[P4_OBJECT_PROFILE] = "PROFILE",
                                          [P4_OBJECT_REGISTER] = "REGISTER",
                                          [P4_OBJECT_COUNTER] = "COUNTER",
                                          [P4_OBJECT_METER] = "METER",
                                          [P4_OBJECT_VALUE_SET] = "VALUE_SET"};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (string_equal(operand, operands[i].name))
            return operands[i].read(reader);
    for (size_t kind = 0; kind < COUNT_OF(targets); kind++)
        if (targets[kind] && string_equal(operand, targets[kind]))
            return read_target(reader, kind);
    bool is_left_out = operand[0] == '[' && !words_left(reader);
    return is_left_out || read_number(reader, operand, INT64_MAX);
}
