// Checks what switches do with packets that are not on one of the job's paths.
// `samples` are packets that the program delivers.
#pragma once

#include "verify/journey.h"

// They leave the paths for the CPU, and for a host before they have finished.
MUST_CHECK bool treatments_check_exits(Lab *lab, const Paths *paths, const P4Packets *samples);
// They enter at each switch and cross each link, also with headers that must be refused.
MUST_CHECK bool treatments_check_ports(Lab *lab, const Paths *paths, const P4Packets *samples);
