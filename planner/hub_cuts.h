// The rows of hubs.h, for each piece.
#pragma once

#include "planner/relaxation.h"

typedef struct HubCuts HubCuts;

// Adds the rows of the hubs' mean at once.
HubCuts *hub_cuts_create(Relaxation *relaxation, Watch *watch);
// Adds rows of single hubs that the last solution breaks, and returns how many.
int hub_cuts_add(HubCuts *cuts);
