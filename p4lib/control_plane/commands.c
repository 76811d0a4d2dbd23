// Files of simple_switch_CLI commands.
#include "p4lib/control_plane/command.h"

// A command's usage is also its grammar. Operands that operands.c does not name are numbers.
static const char *const usages[] = {"table_add TABLE ACTION KEYS => PARAMETERS [PRIORITY]",
                                     "table_set_default TABLE ACTION PARAMETERS",
                                     "table_reset_default TABLE",
                                     "table_clear TABLE",
                                     "table_indirect_add TABLE KEYS => MEMBER [PRIORITY]",
                                     "table_indirect_add_with_group TABLE KEYS => GROUP [PRIORITY]",
                                     "table_indirect_set_default TABLE MEMBER",
                                     "table_indirect_set_default_with_group TABLE GROUP",
                                     "table_indirect_reset_default TABLE",
                                     "table_indirect_create_member TABLE ACTION PARAMETERS",
                                     "table_indirect_create_group TABLE",
                                     "table_indirect_add_member_to_group TABLE MEMBER GROUP",
                                     "act_prof_create_member PROFILE ACTION PARAMETERS",
                                     "act_prof_create_group PROFILE",
                                     "act_prof_add_member_to_group PROFILE MEMBER GROUP",
                                     "register_write REGISTER INDEX VALUE",
                                     "register_reset REGISTER",
                                     "counter_write COUNTER INDEX PACKETS BYTES",
                                     "counter_reset COUNTER",
                                     "meter_set_rates METER INDEX RATE:BURST RATE:BURST",
                                     "meter_array_set_rates METER RATE:BURST RATE:BURST",
                                     "pvs_add VALUE_SET MATCH",
                                     "pvs_remove VALUE_SET MATCH",
                                     "pvs_clear VALUE_SET",
                                     "mc_mgrp_create GROUP",
                                     "mc_mgrp_destroy GROUP",
                                     "mc_node_create RID PORTS",
                                     "mc_node_update NODE PORTS",
                                     "mc_node_destroy NODE",
                                     "mc_node_associate GROUP NODE",
                                     "mc_node_dissociate GROUP NODE",
                                     "mc_set_lag_membership LAG PORTS",
                                     "mirroring_add SESSION PORT",
                                     "mirroring_add_mc SESSION GROUP",
                                     "mirroring_delete SESSION",
                                     "set_queue_depth PACKETS [PORT] [QUEUE]",
                                     "set_queue_rate PACKETS_PER_SECOND [PORT] [QUEUE]"};

// The CLI's other commands, by a part of their names.
static const struct {
    const char *parts, *why;
} refusals[] = {
    {"_modify _delete _remove_member _set_timeout",
     "changes what a handle names, and handles differ from switch to switch; add only what should "
     "be there in the end"},
    {"_dump _read _get get_time show_ _info _num_entries serialize_state write_config",
     "only reads state, so it has no place among the entries"},
    {"_parameters _hash_key",
     "names a hash by the number that p4c gave it, which differs from switch to switch"},
    {"port_add port_remove reset_state load_new_config swap_configs shell",
     "manages the switch itself; run it apart from the entries"}};

static Strings split(Arena *arena, const char *text) {
    Strings words = {0};
    char *rest = arena_copy(arena, text, strlen(text) + 1);
    for (const char *word; (word = strsep(&rest, " "));)
        PUSH(arena, &words, word);
    return words;
}

static bool refuse_verb(P4CommandReader *reader) {
    P4Word verb = reader->words.at[0];
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Strings parts = split(reader->arena, refusals[i].parts);
        EACH (part, parts)
            if (strstr(verb.text, *part))
                return FAIL(reader->diagnostics, verb.place, "'%s' %s", verb.text, refusals[i].why);
    }
    const char *verbs[COUNT_OF(usages)];
    for (size_t i = 0; i < COUNT_OF(usages); i++)
        verbs[i] = reader->forms.at[i].at[0];
    const char *nearest = string_nearest(verb.text, verbs, COUNT_OF(verbs));
    if (nearest)
        return FAIL(reader->diagnostics, verb.place, "unknown command '%s'; did you mean '%s'?",
                    verb.text, nearest);
    return FAIL(reader->diagnostics, verb.place,
                "unknown command '%s'; entries are simple_switch_CLI commands", verb.text);
}

static bool read_command(P4CommandReader *reader) {
    const Strings *forms = reader->forms.at;
    size_t index = 0;
    while (index < COUNT_OF(usages) && !string_equal(forms[index].at[0], reader->words.at[0].text))
        index++;
    if (index == COUNT_OF(usages))
        return refuse_verb(reader);
    reader->usage = usages[index];
    reader->command.verb = forms[index].at[0];
    reader->next = 1;
    for (size_t i = 1; i < forms[index].count; i++)
        if (!p4_read_operand(reader, forms[index].at[i]))
            return false;
    return reader->next + 1 == reader->words.count || p4_fail_usage(reader);
}

static const char *join_words(const P4CommandReader *reader) {
    size_t length = 0;
    EACH (word, reader->words)
        length += strlen(word->text) + 1;
    char *text = NEW_ARRAY(reader->arena, char, length), *end = text;
    EACH (word, reader->words) {
        if (word > reader->words.at)
            *end++ = ' ';
        end = stpcpy(end, word->text);
    }
    return text;
}

bool p4_read_words(P4CommandReader *reader, Place end, P4Commands *commands) {
    reader->command = (P4Command){.place = reader->words.at[0].place, .text = join_words(reader)};
    PUSH(reader->arena, &reader->words, (P4Word){"", end});
    if (!read_command(reader))
        return false;
    PUSH(reader->arena, commands, reader->command);
    reader->words.count = 0;
    return true;
}

static bool read_span(P4CommandReader *reader, const Source *source, P4Span lines,
                      P4Commands *commands) {
    for (size_t offset = lines.start; offset < lines.end;
         offset += strcspn(source->text + offset, "\n") + 1) {
        size_t length = strcspn(source->text + offset, "#\n");
        char *line = arena_copy(reader->arena, source->text + offset, length + 1);
        line[length] = '\0';
        for (char *rest = line, *word; (word = strsep(&rest, " \t"));)
            if (*word)
                PUSH(reader->arena, &reader->words,
                     (P4Word){word, {source, offset + (word - line)}});
        if (reader->words.count &&
            !p4_read_words(reader, (Place){source, offset + length}, commands))
            return false;
    }
    return true;
}

bool p4_read_lines(P4CommandReader *reader, const Source *source, P4Commands *commands) {
    return read_span(reader, source, (P4Span){0, source->length}, commands);
}

bool p4_start_reader(P4CommandReader *reader, Arena *arena, const P4Program *program,
                     Diagnostics *diagnostics) {
    *reader = (P4CommandReader){.arena = arena, .diagnostics = diagnostics, .program = program};
    for (size_t i = 0; i < COUNT_OF(usages); i++)
        PUSH(arena, &reader->forms, split(arena, usages[i]));
    return p4_list_objects(arena, program, &reader->objects, diagnostics);
}

bool p4_read_commands(Arena *arena, const P4Program *program, const Source *source,
                      P4Commands *commands, Diagnostics *diagnostics) {
    P4CommandReader reader;
    char first = source->text[strspn(source->text, " \t\n")];
    return p4_start_reader(&reader, arena, program, diagnostics) &&
           (first == '{' || first == '[' ? p4_read_runtime_json(&reader, source, commands)
                                         : p4_read_lines(&reader, source, commands));
}

bool p4_read_command_lines(Arena *arena, const P4Program *program, const Source *source,
                           P4Span lines, P4Commands *commands, Diagnostics *diagnostics) {
    P4CommandReader reader;
    return p4_start_reader(&reader, arena, program, diagnostics) &&
           read_span(&reader, source, lines, commands);
}
