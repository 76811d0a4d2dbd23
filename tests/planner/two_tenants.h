#pragma once

#include "planner/planner.h"

// Deals the segments out to two tenants, in turn. The second's traffic is the first's, reversed.
void split_between_two_tenants(Problem *problem);
