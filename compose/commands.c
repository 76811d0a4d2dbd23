// Turns a service's table entries into the merged program's.
#include "compose/compose.h"

// Indices into a service's objects.
typedef struct {
    const MergedService *service;
    Map targets; // by name: the first that is no action
    Map by_own;  // by the address of `own`
} Index;

static Index index_objects(Arena *arena, const MergedService *service) {
    Index index = {.service = service};
    EACH (object, service->objects) {
        int at = (int)(object - service->objects.at);
        uintptr_t own = (uintptr_t)object->own;
        map_set(arena, &index.by_own, &own, sizeof own, at);
        if (object->own->kind != P4_OBJECT_ACTION)
            map_intern_name(arena, &index.targets, object->own->name, at);
    }
    return index;
}

// The object that the command's first operand names.
static const MergedObject *find_target(const Index *index, const P4Command *command) {
    const MergedService *service = index->service;
    int first = map_get_name(&index->targets, command->target_name);
    for (size_t i = (size_t)first; first >= 0 && i < service->objects.count; i++) {
        const P4Object *own = service->objects.at[i].own;
        if (own->kind != P4_OBJECT_ACTION && string_equal(own->name, command->target_name) &&
            (own->decl == command->target ||
             (own->tables.count && own->tables.at[0] == command->target)))
            return &service->objects.at[i];
    }
    return NULL;
}

static const MergedObject *find_action(const Index *index, const P4Object *target,
                                       const P4Decl *action) {
    EACH (listed, target->actions) {
        uintptr_t own = (uintptr_t)*listed;
        int at = (*listed)->decl == action ? map_get(&index->by_own, &own, sizeof own) : -1;
        if (at >= 0)
            return &index->service->objects.at[at];
    }
    return NULL;
}

// Appends the next word of a command, or the object's name if that has changed.
static const char *copy_name(const char *rest, const MergedObject *object, Text *text) {
    size_t length = strcspn(rest + 1, " ") + 1;
    if (string_equal(object->own->name, object->merged->name))
        text_append_bytes(text, rest, length);
    else
        text_printf(text, " %s", object->merged->name);
    return rest + length;
}

static P4Command retarget(Arena *arena, P4Command command, const MergedObject *target,
                          const MergedObject *action) {
    const P4Object *merged = target->merged;
    command.target = merged->tables.count == 1 ? merged->tables.at[0] : merged->decl;
    command.target_name = merged->name;
    Text text = {.arena = arena};
    text_append(&text, command.verb);
    const char *rest = copy_name(command.text + text.length, target, &text);
    if (action) {
        command.action = action->merged->decl;
        rest = copy_name(rest, action, &text);
    }
    text_append(&text, rest);
    command.text = text_string(&text);
    return command;
}

size_t compose_commands(Arena *arena, const MergedService *service, const P4Commands *own,
                        P4Commands *merged) {
    size_t skipped = 0;
    Index index = index_objects(arena, service);
    EACH (command, *own) {
        if (!command->target) {
            PUSH(arena, merged, *command);
            continue;
        }
        const MergedObject *target = find_target(&index, command);
        const MergedObject *action =
            target && command->action ? find_action(&index, target->own, command->action) : NULL;
        if (target && target->merged && (!action || action->merged))
            PUSH(arena, merged, retarget(arena, *command, target, action));
        else
            skipped++;
    }
    return skipped;
}
