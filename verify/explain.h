// Shows where a packet's way through the bundle parts from its way through the reference.
#pragma once

#include "verify/journey.h"

// A note of the journey that says the same as `wanted` and is not `taken` (optional, by note), or
// NULL. The search starts at `*from` and leaves that just after its find.
const Note *notes_find(const Journey *journey, const Note *wanted, const bool *taken, size_t *from);

// The first such note that is about the same variable or table, or NULL.
const Note *notes_find_subject(const Journey *journey, const Note *wanted, const bool *taken);

// Sets the result's details. The reference's journey may be empty.
void explain_failure(Lab *lab, const Departure *departure, const Journey journeys[SIDES]);
