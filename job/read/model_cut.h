// Chooses the size of a model's segments, where the job leaves that to p4span.
#pragma once

#include "job/read/reader.h"

// `read_rest` reads all that depends on the segments. It gets a copy of the reader's job for each
// size that is tried, and the best of those is returned.
MUST_CHECK const Job *read_with_fitting_cut(const Reader *reader,
                                            bool (*read_rest)(const Reader *reader));
