// What the trees of hubs.h say of each piece. They are grown when first needed.
#pragma once

#include "planner/relaxation.h"

typedef struct HubCuts HubCuts;

HubCuts *hub_cuts_create(Relaxation *relaxation, Watch *watch);
// The least that the copies of any plan cost, by the hubs' mean alone.
double hub_cuts_bound(HubCuts *cuts);
// Adds rows that the last solution breaks, and returns how many.
int hub_cuts_add(HubCuts *cuts);
