// Several programs that share one P4 text and one header.
#pragma once

#include "codegen/codegen.h"

// What a switch does with a packet from a host. All zero if it is not an ingress switch.
typedef struct {
    int ids;     // the header's program id: bit id - 1 for each program that it admits to
    Bits waived; // the other programs' segments, which it marks finished
} Admission;

// The id of the program at that index.
int deployment_program_id(const Deployment *deployment, int program);
// The header's program id for a packet that is admitted to every program.
int deployed_ids(const Deployment *deployment, const Segments *segments);
Admission admission_at(const Deployment *deployment, const Segments *segments,
                       const SwitchSetup *setup);
// Refuses an admission under which a segment that runs needs one that does not.
MUST_CHECK bool admission_check(const Slicing *slicing, Admission admission,
                                Diagnostics *diagnostics);
