// Rows that make every path finish the program and meet single-instance state once.
//
// A cut gives each switch of a path a span, each starting at the milestone where the one before
// it ends, up to the end of the program. A valid plan holds at least one of those spans. The most
// violated cuts are shortest paths in the automaton, so no path is ever listed.
#pragma once

#include "planner/relaxation.h"

typedef struct PathCuts PathCuts;

PathCuts *path_cuts_create(Relaxation *relaxation, Watch *watch);
// Adds rows that the last solution breaks, and returns how many. An integral solution that breaks
// none finishes on every path. Once the watch expires, it may stop after the first row.
int path_cuts_add(PathCuts *cuts);
// The same for a second copy of global state, or of per-pair state on one path.
int path_cuts_add_scopes(PathCuts *cuts);
