// What each path must finish, which depends on its tenant and on who else its first switch admits.
#pragma once

#include "planner/planner.h"

enum { ALL_TENANTS = (1 << MAX_PROGRAMS) - 1 };

// The paths of the traffic must finish the segments, and wait for no others.
typedef struct {
    int tenant;
    Bits segments;
    Traffic traffic;
} Duty;

typedef VEC(Duty) Duties;

// The problem's tenants, or one that stands for its only program.
Tenants problem_tenants(Arena *arena, const Problem *problem);
// By node: the tenants whose traffic names it as a source.
ProgramSet *problem_ingress(Arena *arena, const Problem *problem);
// By node: the segments that a packet entering there needs, to finish those of the tenants that it
// is admitted to.
Bits *problem_wanted(Arena *arena, const Problem *problem, ProgramSet tenants);
// Each source of a tenant is in one of its duties.
Duties problem_duties(Arena *arena, const Problem *problem);
