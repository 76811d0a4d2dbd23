// Chooses the cuts of automatic slicing that suit a job's network, by planning with each of some.
#pragma once

#include "job/read/reader.h"

// The program that `field` names, with its automatic code cut into marked segments; the same one
// if it has none. The network and traffic must have been read. It takes at most half the job's
// time limit.
MUST_CHECK const P4Program *slice_automatically(const Reader *reader, Field field,
                                                const P4Program *program, Between between);
