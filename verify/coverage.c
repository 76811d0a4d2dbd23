#include "verify/coverage.h"

enum { MOST_MISSED = 5 };

typedef struct {
    const void *subject; // a state, a statement, a table, or a command's text
    intptr_t arm;
} GoalKey;

static GoalKey key_of(const P4Event *event) {
    if (event->kind == P4_EVENT_STATE)
        return (GoalKey){event->decl, 0};
    if (event->kind == P4_EVENT_BRANCH)
        return (GoalKey){event->statement, event->arm};
    return event->command ? (GoalKey){event->command->text, 0} : (GoalKey){event->decl, event->arm};
}

// An arm that has no text of its own is placed at the whole statement.
static P4Range range_of_arm(const P4Stmt *statement, int arm) {
    if (statement->kind == P4_STMT_SWITCH && arm < (int)statement->choice.cases.count)
        return statement->choice.cases.at[arm].label->range;
    if (statement->kind == P4_STMT_IF && arm && statement->branch.otherwise)
        return statement->branch.otherwise->range;
    return statement->range;
}

static Goal goal_of(const P4Program *program, const P4Event *event) {
    if (event->kind == P4_EVENT_STATE)
        return (Goal){GOAL_STATE, p4_place(program, event->decl->range), false};
    if (event->kind == P4_EVENT_BRANCH)
        return (Goal){GOAL_BRANCH, p4_place(program, range_of_arm(event->statement, event->arm)),
                      false};
    if (event->command)
        return (Goal){GOAL_ENTRY, event->command->place, false};
    P4Range action = event->decl->table->entries.at[event->arm].action.call->range;
    return (Goal){GOAL_ENTRY, p4_place(program, action), false};
}

static void add_goal(Arena *arena, Goals *goals, const P4Program *program, const P4Event *event) {
    GoalKey key = key_of(event);
    int next = (int)goals->goals.count;
    if (map_intern(arena, &goals->index, &key, sizeof key, next) == next)
        PUSH(arena, &goals->goals, goal_of(program, event));
}

void goals_add_entries(Arena *arena, Goals *goals, const P4Program *program,
                       const P4Commands *commands) {
    EACH (command, *commands)
        if (command->keys.count)
            add_goal(arena, goals, program, &(P4Event){P4_EVENT_LOOKUP, .command = command});
}

void goals_add(Arena *arena, Goals *goals, const P4Program *program, const P4Switch *device) {
    Arena *scratch = arena_child(arena);
    P4Events events = p4_switch_coverable(scratch, device, &(P4Run){0});
    EACH (event, events) {
        bool is_miss = event->kind == P4_EVENT_LOOKUP && !event->command && event->arm < 0;
        if (!is_miss && (event->kind != P4_EVENT_STATE || event->decl->body))
            add_goal(arena, goals, program, event);
    }
    arena_destroy(scratch);
}

void goals_note(Goals *goals, const P4Event *event) {
    if (event->kind != P4_EVENT_STATE && event->kind != P4_EVENT_BRANCH &&
        event->kind != P4_EVENT_LOOKUP)
        return;
    GoalKey key = key_of(event);
    int index = map_get(&goals->index, &key, sizeof key);
    if (index >= 0)
        goals->goals.at[index].is_reached = true;
}

static void add_missed(Arena *arena, Coverage *coverage, Place place) {
    const char *line = place_name(arena, place);
    EACH (known, coverage->missed)
        if (string_equal(*known, line))
            return;
    coverage->has_more_missed = coverage->missed.count == MOST_MISSED;
    if (!coverage->has_more_missed)
        PUSH(arena, &coverage->missed, line);
}

Coverage goals_coverage(Arena *arena, const Goals *goals, GoalKind kind) {
    Coverage coverage = {0};
    EACH (goal, goals->goals) {
        if (goal->kind != kind)
            continue;
        coverage.total++;
        coverage.reached += goal->is_reached;
        if (!goal->is_reached && !coverage.has_more_missed)
            add_missed(arena, &coverage, goal->place);
    }
    return coverage;
}
