// Turns a service's table entries into the merged program's.
#include "compose/compose.h"

// The object that the command's first operand names.
static const MergedObject *find_target(const MergedService *service, const P4Command *command) {
    EACH (object, service->objects) {
        const P4Object *own = object->own;
        if (own->kind != P4_OBJECT_ACTION && string_equal(own->name, command->target_name) &&
            (own->decl == command->target ||
             (own->tables.count && own->tables.at[0] == command->target)))
            return object;
    }
    return NULL;
}

static const MergedObject *find_action(const MergedService *service, const P4Object *target,
                                       const P4Decl *action) {
    EACH (listed, target->actions)
        for (size_t i = 0; (*listed)->decl == action && i < service->objects.count; i++)
            if (service->objects.at[i].own == *listed)
                return &service->objects.at[i];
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
    const P4Command *previous = NULL;
    const MergedObject *target = NULL, *action = NULL;
    EACH (command, *own) {
        if (!command->target) {
            PUSH(arena, merged, *command);
            continue;
        }
        // Entries come in long runs for one table and action.
        if (!previous || previous->target_name != command->target_name ||
            previous->action != command->action) {
            target = find_target(service, command);
            action = target && command->action ? find_action(service, target->own, command->action)
                                               : NULL;
        }
        previous = command;
        if (target && target->merged && (!action || action->merged))
            PUSH(arena, merged, retarget(arena, *command, target, action));
        else
            skipped++;
    }
    return skipped;
}
