// Verifies the steps of a bundle's rollout, with the old bundle's files on the switches that are
// still old.
#pragma once

#include "job/verification.h"

typedef struct {
    // Of the first step that fails, or else of the finished rollout with all the steps' packets.
    const Verification *result;
    size_t waves, steps; // a step is a set of new switches, short of none and all
    Strings updated;     // the switches that are new in a step that failed
} RolloutVerification;

// Refuses bundles whose programs differ, since there is then no one program to compare with.
MUST_CHECK bool verify_rollout(Arena *arena, const Job *job, const Files *old_bundle,
                               const Files *new_bundle, const VerifyOptions *options,
                               RolloutVerification *verification, Diagnostics *diagnostics);
