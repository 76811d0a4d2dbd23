// A random program on a random network that is too small to hold it on one switch.
#pragma once

#include "slicer/slicer.h"

// The job's JSON, with its files inline. With `has_routes` it has forwarding entries.
const char *random_job(Arena *arena, uint64_t seed, ArchitectureKind architecture, bool has_routes);
