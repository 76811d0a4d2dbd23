// Writing batch files, and reading what a batch leaves in the folder "out".
#pragma once

#include "tests/cli/command.h"

// Writes batch.json, with ' in place of ".
void write_batch(const char *folder, const char *text);
// The records of summary.jsonl, by name, in its order.
json_t *read_records(const char *folder);
const char *names_of(json_t *records);
void wait_for_records(const char *folder, size_t count);
