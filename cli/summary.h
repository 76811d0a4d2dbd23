#pragma once

#include "cli/cli.h"
#include "job/pipeline.h"

// What `p4span plan` tells people about an outcome that took `seconds` and is now in `folder`.
void say_summary(Invocation *call, const Outcome *outcome, double seconds, const char *folder);
