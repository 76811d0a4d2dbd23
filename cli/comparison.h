// What `verify` and `emulate` share.
#pragma once

#include "cli/cli.h"
#include "job/verification.h"

// The options that both start with.
enum { OPTION_PCAP, OPTION_JSON, COMPARISON_OPTIONS };

#define COMPARISON_OPTION_ROWS                                                                     \
    [OPTION_PCAP] = {"pcap", 0, "FILE", "send this capture's frames, not generated ones"},         \
    [OPTION_JSON] = {"json", 0, NULL, "print the result as JSON"}

// Reads the job and the bundle that the operands name.
MUST_CHECK const NetworkUnderTest *read_job_and_bundle(Invocation *call);
// Verifies the bundle and each step of its rollout from `old_folder`, and prints the result.
ExitStatus run_rollout_comparison(Invocation *call, const char *old_folder);
// Runs the comparison and prints its result. `emulator` may be NULL.
ExitStatus run_comparison(Invocation *call, const NetworkUnderTest *network,
                          const struct Emulator *emulator);
