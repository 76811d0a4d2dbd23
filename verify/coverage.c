#include "verify/coverage.h"

#include "verify/statements.h"

enum { MOST_MISSED = 5 };

typedef struct {
    const void *subject; // a state, a statement, a table, or a command's text
    intptr_t arm;
} GoalKey;

typedef struct {
    Arena *arena;
    Goals *goals;
    const P4Program *program;
} Lister;

static void add_goal(const Lister *lister, GoalKey key, GoalKind kind, Place place) {
    Goals *goals = lister->goals;
    int next = (int)goals->goals.count;
    if (map_intern(lister->arena, &goals->index, &key, sizeof key, next) == next)
        PUSH(lister->arena, &goals->goals, (Goal){kind, place, false});
}

static void add_arm(const Lister *lister, const P4Stmt *statement, intptr_t arm, P4Range range) {
    add_goal(lister, (GoalKey){statement, arm}, GOAL_BRANCH, p4_place(lister->program, range));
}

static bool add_branches(void *context, const P4Stmt *statement) {
    if (statement->kind == P4_STMT_IF) {
        const P4Stmt *otherwise = statement->branch.otherwise;
        add_arm(context, statement, 0, statement->branch.then->range);
        add_arm(context, statement, 1, (otherwise ? otherwise : statement)->range);
    } else if (statement->kind == P4_STMT_SWITCH) {
        EACH (arm, statement->choice.cases)
            add_arm(context, statement, arm - statement->choice.cases.at, arm->label->range);
    }
    return true;
}

static void add_states_and_entries(const Lister *lister, const P4Decls *declarations) {
    EACH (at, *declarations) {
        const P4Decl *decl = *at;
        add_states_and_entries(lister, &decl->members);
        if (decl->kind == P4_DECL_STATE && decl->body)
            add_goal(lister, (GoalKey){decl, 0}, GOAL_STATE,
                     p4_place(lister->program, decl->range));
        if (decl->kind == P4_DECL_TABLE)
            EACH (entry, decl->table->entries)
                add_goal(lister, (GoalKey){decl, entry - decl->table->entries.at}, GOAL_ENTRY,
                         p4_place(lister->program, entry->action.call->range));
    }
}

void goals_add_program(Arena *arena, Goals *goals, const P4Program *program) {
    Lister lister = {arena, goals, program};
    add_states_and_entries(&lister, &program->declarations);
    visit_bodies(&program->declarations, add_branches, &lister);
}

void goals_add_entries(Arena *arena, Goals *goals, const P4Commands *commands) {
    Lister lister = {arena, goals, NULL};
    EACH (command, *commands)
        if (command->keys.count && command->target->kind == P4_DECL_TABLE)
            add_goal(&lister, (GoalKey){command->text, 0}, GOAL_ENTRY, command->place);
}

void goals_note(Goals *goals, const P4Event *event) {
    GoalKey key;
    if (event->kind == P4_EVENT_STATE)
        key = (GoalKey){event->decl, 0};
    else if (event->kind == P4_EVENT_BRANCH)
        key = (GoalKey){event->statement, event->arm};
    else if (event->kind == P4_EVENT_LOOKUP)
        key = event->command ? (GoalKey){event->command->text, 0}
                             : (GoalKey){event->decl, event->arm};
    else
        return;
    int index = map_get(&goals->index, &key, sizeof key);
    if (index >= 0)
        goals->goals.at[index].is_reached = true;
}

Coverage goals_coverage(Arena *arena, const Goals *goals, GoalKind kind) {
    Coverage coverage = {0};
    EACH (goal, goals->goals) {
        if (goal->kind != kind)
            continue;
        coverage.total++;
        coverage.reached += goal->is_reached;
        if (!goal->is_reached && coverage.missed.count < MOST_MISSED)
            PUSH(arena, &coverage.missed, goal->place);
    }
    return coverage;
}
