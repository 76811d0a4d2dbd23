// Counts the parser states, branches and table entries that packets reach.
#pragma once

#include "verify/verify.h"

typedef struct {
    GoalKind kind;
    Place place;
    bool is_reached;
} Goal;

// A zeroed one has no goals.
typedef struct {
    VEC(Goal) goals;
    Map index;
} Goals;

// Adds what a loaded switch with that program has, as far as it is new.
void goals_add(Arena *arena, Goals *goals, const P4Program *program, const P4Switch *device);
void goals_add_entries(Arena *arena, Goals *goals, const P4Program *program,
                       const P4Commands *commands);
void goals_note(Goals *goals, const P4Event *event);
Coverage goals_coverage(Arena *arena, const Goals *goals, GoalKind kind);
