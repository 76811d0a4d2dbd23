#include "p4lib/control_plane/room.h"

bool p4_fail_full(const P4Command *command, size_t size, Diagnostics *diagnostics) {
    return FAIL(diagnostics, command->place,
                "table '%s' is full, as its size is %zu; give it a larger 'size'",
                command->target_name, size);
}

// A size that a constructor's parameter sets is not known here.
static int64_t size_of(const P4Table *table) {
    const P4Expr *stated = p4_table_property(table, "size");
    int64_t size = P4_DEFAULT_TABLE_SIZE;
    return !stated || p4_constant(stated, &size) ? size : INT64_MAX;
}

static int count_of(const P4Usage *usage, const P4Command *command) {
    int count = -1;
    for (; usage && count < 0; usage = usage->earlier)
        count = map_get_name(&usage->by_name, command->target_name);
    return count < 0 ? (int)command->target->table->entries.count : count;
}

bool p4_count_entries(Arena *arena, const P4Commands *commands, P4Usage *usage,
                      Diagnostics *diagnostics) {
    EACH (command, *commands) {
        if (!command->keys.count && !string_equal(command->verb, "table_clear"))
            continue;
        int count = command->keys.count ? count_of(usage, command) + 1 : 0;
        int64_t size = size_of(command->target->table);
        if (count > size)
            return p4_fail_full(command, (size_t)size, diagnostics);
        map_set(arena, &usage->by_name, command->target_name, strlen(command->target_name), count);
    }
    return true;
}
