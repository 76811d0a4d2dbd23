// Checks what switches do with packets that are not on one of the job's paths.
#pragma once

#include "verify/journey.h"

// `samples` are packets that `paths` deliver.
MUST_CHECK bool treatments_check(Lab *lab, const Paths *paths, const P4Packets *samples);
