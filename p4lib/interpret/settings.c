// Carrying out the control plane's commands.
#include "p4lib/interpret/settings.h"

#include <stdlib.h>

#include "p4lib/control_plane/room.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Code *code;
    Settings *settings;
    bool *is_open; // by object: its contents are no longer shared with the earlier settings
    const P4Command *command;
    const Object *object; // the command's target
    Contents *contents;   // its own
    const char *object_name;
} Loader;

#define REFUSE(loader, ...) FAIL((loader)->diagnostics, (loader)->command->place, __VA_ARGS__)

static int64_t number(const Loader *loader, size_t index) {
    return index < loader->command->numbers.count ? loader->command->numbers.at[index] : 0;
}

static bool verb_has(const Loader *loader, const char *part) {
    return strstr(loader->command->verb, part);
}

// Tables.

static Contents *profile_of(const Loader *loader) {
    const Table *table = loader->object->table;
    return table && table->profile ? &loader->settings->contents[table->profile->index]
                                   : loader->contents;
}

static bool check_handle(const Loader *loader, const char *what, int64_t handle, size_t count) {
    return (size_t)handle < count ||
           REFUSE(loader, "there is no %s %lld yet; they are numbered from 0 as they are created",
                  what, (long long)handle);
}

static bool read_choice(const Loader *loader, Choice *choice) {
    *choice = (Choice){.action = loader->command->action};
    EACH (parameter, choice->action->parameters)
        if ((*parameter)->direction == P4_DIRECTIONLESS && (*parameter)->type->fields.count)
            return REFUSE(loader, "the interpreter lacks entries for parameters that have fields");
    EACH (value, loader->command->parameters)
        choice->data.count += words_for(value->bits);
    Word *next = choice->data.at = NEW_ARRAY(loader->arena, Word, choice->data.count);
    EACH (value, loader->command->parameters) {
        words_from_bytes(next, value->bytes, (8 - value->bits % 8) % 8, value->bits);
        next += words_for(value->bits);
    }
    return true;
}

static bool read_outcome(const Loader *loader, Entry *entry) {
    entry->command = loader->command;
    entry->member = entry->group = -1;
    if (loader->command->action)
        return read_choice(loader, &entry->choice);
    const Contents *profile = profile_of(loader);
    if (verb_has(loader, "_with_group")) {
        entry->group = (int)number(loader, 0);
        return check_handle(loader, "group", number(loader, 0), profile->groups.count);
    }
    entry->member = (int)number(loader, 0);
    return check_handle(loader, "member", number(loader, 0), profile->members.count);
}

static void read_match(Arena *arena, const Table *table, Entry *entry, Key key, P4Match match) {
    Word small[4] = {0};
    int words = words_for(key.bits);
    Word *value = words <= 2 ? small : NEW_ARRAY(arena, Word, 2 * words), *other = value + words;
    size_t padding = (8 - key.bits % 8) % 8;
    words_from_bytes(value, match.value.bytes, padding, key.bits);
    if (match.kind == P4_MATCH_TERNARY || match.kind == P4_MATCH_RANGE)
        words_from_bytes(other, match.other.bytes, padding, key.bits);
    else
        words_fill(other, match.kind == P4_MATCH_LPM ? key.bits - match.prefix_length : 0,
                   key.bits);
    entry_match(arena, table, entry, key, value, other, match.kind == P4_MATCH_RANGE);
}

static bool add_entry(Loader *loader) {
    const Table *table = loader->object->table;
    if (loader->contents->entries.count >= table->size)
        return p4_fail_full(loader->command, table->size, loader->diagnostics);
    Entry entry = entry_create(loader->arena, table);
    for (size_t i = 0; i < table->keys.count; i++)
        read_match(loader->arena, table, &entry, table->keys.at[i], loader->command->keys.at[i]);
    entry.rank =
        table->has_priorities ? loader->command->priority : entry_prefix_rank(table, &entry);
    if (!read_outcome(loader, &entry))
        return false;
    PUSH(loader->arena, &loader->contents->entries, entry);
    return true;
}

static bool set_default(Loader *loader) {
    return read_outcome(loader, &loader->contents->otherwise);
}

static bool reset_default(Loader *loader) {
    loader->contents->otherwise =
        (Entry){.choice = loader->object->table->otherwise, .member = -1, .group = -1};
    return true;
}

static bool clear(Loader *loader) {
    const P4Table *text = loader->object->decl->table;
    if (!text || !text->entries_are_const)
        loader->contents->entries.count = 0;
    loader->contents->cells = (Cells){0};
    return true;
}

static bool create_member(Loader *loader) {
    Choice choice;
    if (!read_choice(loader, &choice))
        return false;
    PUSH(loader->arena, &profile_of(loader)->members, choice);
    return true;
}

static bool create_group(Loader *loader) {
    PUSH(loader->arena, &profile_of(loader)->groups, (Ints){0});
    return true;
}

static bool join_group(Loader *loader) {
    Contents *profile = profile_of(loader);
    if (!check_handle(loader, "member", number(loader, 0), profile->members.count) ||
        !check_handle(loader, "group", number(loader, 1), profile->groups.count))
        return false;
    Ints *group = &profile->groups.at[number(loader, 1)];
    PUSH(loader->arena, group, (int)number(loader, 0));
    ints_sort_unique(group);
    return true;
}

static bool change_value_set(Loader *loader) {
    const Table *table = loader->object->table;
    Entries *entries = &loader->contents->entries;
    Entry entry = entry_create(loader->arena, table);
    entry.command = loader->command;
    read_match(loader->arena, table, &entry, table->keys.at[0],
               (P4Match){.value = loader->command->parameters.at[0]});
    if (verb_has(loader, "add"))
        PUSH(loader->arena, entries, entry);
    else
        for (size_t i = entries->count; i-- > 0;)
            if (!words_compare(entries->at[i].value, entry.value, table->keys.at[0].bits))
                entries->at[i] = entries->at[--entries->count];
    return true;
}

// Registers, counters and meters.

Word *cells_find(const Cells *cells, Word index) {
    int offset = map_get(&cells->offsets, &index, sizeof index);
    return offset < 0 ? NULL : cells->words.at + offset;
}

Word *cells_add(Arena *arena, Cells *cells, Word index, const Word *initial, int words) {
    map_set(arena, &cells->offsets, &index, sizeof index, (int)cells->words.count);
    for (int i = 0; i < MAX(1, words); i++)
        PUSH(arena, &cells->words, initial[i]);
    return cells->words.at + cells->words.count - MAX(1, words);
}

static Word *fresh_cell(Loader *loader, Word index) {
    Slot initial = loader->object->initial;
    Word *cell = cells_add(loader->arena, &loader->contents->cells, index,
                           loader->code->image.at + initial.at, initial.words);
    return memset(cell, 0, initial.words * sizeof(Word));
}

static bool write_cell(Loader *loader) {
    if (!loader->object->initial.bits)
        return REFUSE(loader, "the interpreter lacks writes to registers that have fields");
    Word *cell = fresh_cell(loader, number(loader, 0));
    for (int i = 0; i < loader->object->initial.words; i++)
        cell[i] = number(loader, i + 1);
    return true;
}

// The rates are the command's last two words.
static bool set_rates(Loader *loader) {
    const char *word = strchr(loader->command->text, '\0');
    Bucket buckets[2];
    for (int i = 2; i-- > 0;) {
        char *colon;
        word = memrchr(loader->command->text, ' ', word - loader->command->text);
        buckets[i] = (Bucket){.rate = strtod(word, &colon)};
        buckets[i].burst = strtoull(colon + 1, NULL, 10);
    }
    if (verb_has(loader, "array"))
        loader->contents->cells = (Cells){0};
    memcpy(fresh_cell(loader, verb_has(loader, "array") ? ALL_CELLS : (Word)number(loader, 0)),
           buckets, sizeof buckets);
    return true;
}

// Multicast and mirroring.

const MirrorSession *settings_session(const Settings *settings, int64_t id) {
    EACH (session, settings->sessions)
        if (session->id == id)
            return session;
    return NULL;
}

static bool change_multicast(Loader *loader) {
    const P4Command *command = loader->command;
    P4Multicast *multicast = &loader->settings->multicast;
    if (!p4_is_multicast(command) || p4_names_aggregation_groups(command))
        return REFUSE(loader, "the interpreter lacks link aggregation groups");
    // Several files may each create a group that they add to.
    if (verb_has(loader, "mgrp_create") && p4_multicast_group(multicast, number(loader, 0)))
        return true;
    const char *problem = p4_multicast_apply(multicast, command);
    return !problem || REFUSE(loader, "%s", problem);
}

static bool set_session(Loader *loader) {
    Settings *settings = loader->settings;
    MirrorSession *old = (MirrorSession *)settings_session(settings, number(loader, 0));
    if (old)
        *old = settings->sessions.at[--settings->sessions.count];
    int to = (int)number(loader, 1);
    bool is_group = verb_has(loader, "_mc");
    if (!verb_has(loader, "delete"))
        PUSH(loader->arena, &settings->sessions,
             (MirrorSession){number(loader, 0), is_group ? -1 : to, is_group ? to : -1});
    return true;
}

// By a part of the verb; the first that fits. Queues never fill here, so their limits do nothing.
static const struct {
    const char *part;
    bool (*run)(Loader *);
} verbs[] = {{"table_add", add_entry},
             {"add_member_to_group", join_group},
             {"table_indirect_add", add_entry},
             {"reset_default", reset_default},
             {"set_default", set_default},
             {"_clear", clear},
             {"_reset", clear},
             {"create_member", create_member},
             {"create_group", create_group},
             {"pvs_", change_value_set},
             {"_write", write_cell},
             {"set_rates", set_rates},
             {"mc_", change_multicast},
             {"mirroring_", set_session},
             {"set_queue_", NULL}};

// The instance of the target that has the name, or else the first.
static void find_target(Loader *loader) {
    const P4Command *command = loader->command;
    if (loader->object && loader->object->decl == command->target &&
        loader->object_name == command->target_name)
        return;
    loader->object = NULL;
    loader->object_name = command->target_name;
    EACH (each, loader->code->objects) {
        const Object *object = *each, *profile = object->table ? object->table->profile : NULL;
        if (object->decl == command->target &&
            (!loader->object || string_equal(object->name, command->target_name) ||
             (profile && string_equal(profile->name, command->target_name))))
            loader->object = object;
    }
    if (loader->object)
        loader->contents = &loader->settings->contents[loader->object->index];
}

static bool run_command(Loader *loader, const P4Command *command) {
    loader->command = command;
    if (command->target)
        find_target(loader);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (verb_has(loader, verbs[i].part))
            return !verbs[i].run || verbs[i].run(loader);
    return REFUSE(loader, "the interpreter lacks the command '%s'", command->verb);
}

static bool replay(Loader loader, History earlier, History *history) {
    EACH (command, earlier) {
        PUSH(loader.arena, history, *command);
        if (!run_command(&loader, *command))
            return false;
    }
    return true;
}

// Gives the new settings contents of their own for an object, the first time that it changes.
static bool reopen(Loader loader, const Object *object) {
    if (loader.is_open[object->index])
        return true;
    loader.is_open[object->index] = true;
    loader.object = object;
    loader.object_name = NULL;
    loader.contents = &loader.settings->contents[object->index];
    History earlier = loader.contents->history;
    *loader.contents = (Contents){0};
    if (object->table) {
        reset_default(&loader);
        EACH (entry, object->table->entries)
            PUSH(loader.arena, &loader.contents->entries, *entry);
    }
    return replay(loader, earlier, &loader.contents->history);
}

static bool add_command(Loader *loader, const P4Command *command) {
    History *history = &loader->settings->history;
    loader->command = command;
    if (command->target) {
        find_target(loader);
        const Object *changed = loader->object;
        if (!changed) // only code that cannot run uses it
            return true;
        if (changed->table && changed->table->profile &&
            (verb_has(loader, "create_") || verb_has(loader, "add_member")))
            changed = changed->table->profile;
        if (!reopen(*loader, changed))
            return false;
        history = &loader->settings->contents[changed->index].history;
    }
    PUSH(loader->arena, history, command);
    return run_command(loader, command);
}

const Settings *settings_build(Arena *arena, const Code *code, const Settings *earlier,
                               const P4Commands *commands, Diagnostics *diagnostics) {
    size_t count = code->objects.count;
    Settings *settings = NEW(arena, Settings);
    settings->multicast.arena = arena;
    Loader loader = {arena, diagnostics, code, settings, .is_open = NEW_ARRAY(arena, bool, count)};
    settings->contents = earlier ? arena_copy(arena, earlier->contents, count * sizeof(Contents))
                                 : NEW_ARRAY(arena, Contents, count);
    bool is_built = !earlier || replay(loader, earlier->history, &settings->history);
    for (size_t i = 0; !earlier && i < count; i++)
        is_built = is_built && reopen(loader, code->objects.at[i]);
    EACH (command, *commands)
        is_built = is_built && add_command(&loader, command);
    for (size_t i = 0; is_built && i < count; i++)
        if (loader.is_open[i] && code->objects.at[i]->table)
            contents_index(arena, code->objects.at[i]->table, &settings->contents[i]);
    p4_multicast_finish(&settings->multicast);
    return is_built ? settings : NULL;
}
