// Sorts the switches into those that are alike.
#pragma once

#include "verify/lab.h"

// Sets the lab's setups, its goals and its empty segments.
MUST_CHECK bool setups_read(Lab *lab);
