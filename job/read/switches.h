#pragma once

#include "job/read/reader.h"

// Applies "inventory", "switches" and "previous" to the topology, which then becomes the job's.
MUST_CHECK bool read_switches(const Reader *reader, Topology *topology);
