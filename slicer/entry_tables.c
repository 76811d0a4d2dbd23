#include "slicer/entry_tables.h"

// What depends on a step or a leaf.
typedef struct {
    Bits segments;
    bool every_switch; // unmarked code that shows outside the switch
} Users;

static void add_users(Users *users, Users more) {
    users->segments |= more.segments;
    users->every_switch |= more.every_switch;
}

static bool shows_outside(const Trace *trace, const Step *step) {
    EACH (leaf, step->writes)
        if (trace->leaves.at[*leaf]->storage != STORAGE_PRIVATE)
            return true;
    return step->updates_state || step->kind == STEP_DROP || step->kind == STEP_FINAL_EXIT ||
           step->kind == STEP_REPORT || step->kind == STEP_UNKNOWN;
}

// By step, found from the last to the first.
static const Users *find_users(Arena *arena, const Trace *trace) {
    Users *of_step = NEW_ARRAY(arena, Users, trace->steps.count);
    Users *of_leaf = NEW_ARRAY(arena, Users, trace->leaves.count);
    for (int index = (int)trace->steps.count - 1; index >= 0; index--) {
        const Step *step = &trace->steps.at[index];
        Users *users = &of_step[index];
        EACH (leaf, step->writes)
            add_users(users, of_leaf[*leaf]);
        if (step->region == NONE)
            users->every_switch |= shows_outside(trace, step);
        else
            *users = (Users){.segments = bit(trace->regions.at[step->region].segment)};
        EACH (leaf, step->reads)
            add_users(&of_leaf[*leaf], *users);
        EACH (flag, step->skipped_by)
            add_users(&of_leaf[*flag], *users);
        if (step->guard != NONE)
            add_users(&of_step[step->guard], *users);
    }
    return of_step;
}

static int find_port_key(const P4Table *table) {
    int index = 0;
    EACH (key, table->keys) {
        if (key->value->kind == P4_EXPR_MEMBER && string_equal(key->value->name, "ingress_port"))
            return index;
        index += !string_equal(key->match_kind, "selector");
    }
    return NONE;
}

void find_entry_tables(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    const Users *of_step = find_users(analysis->scratch, trace);
    // By the token of its name, since a table may be applied more than once.
    Users *of_table = NEW_ARRAY(analysis->scratch, Users, trace->program->tokens.count);
    for (size_t i = 0; i < trace->steps.count; i++) {
        const P4Decl *table = trace->steps.at[i].table;
        if (!table)
            continue;
        add_users(&of_table[table->name_token], of_step[i]);
        of_table[table->name_token].every_switch |= analysis->roles[i] == ROLE_ROAMING;
    }
    EACH (step, trace->steps) {
        Users *users = step->table ? &of_table[step->table->name_token] : NULL;
        if (!users || !users->segments || users->every_switch)
            continue;
        PUSH(analysis->arena, &analysis->slicing->entry_tables,
             (EntryTable){step->table, p4_place(trace->program, step->range), users->segments,
                          find_port_key(step->table->table)});
        users->segments = 0;
    }
}
