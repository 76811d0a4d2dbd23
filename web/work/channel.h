// The messages between the service and a runner. A message is a list of files, and the name of the
// first says what kind of message it is.
#pragma once

#include "base/base.h"

// To the runner: the task's inputs, then its settings as JSON. A job's task is named after its
// kind.
#define MESSAGE_READ_TOPOLOGY "read-topology" // the file, and its name or a generator
#define MESSAGE_DIFF "diff"                   // the old plan and the new one
#define MESSAGE_CHECK "check"                 // the job, its plan, and the request's body

// From the runner: JSON, and after MESSAGE_DONE the parts of the result.
#define MESSAGE_PROGRESS "progress"
#define MESSAGE_DONE "done"
#define MESSAGE_FAILED "failed"

MUST_CHECK bool channel_send(int channel, const File *files, size_t count);
// Gives no files if the other end has gone. A NUL follows each file's bytes.
FileList channel_receive(Arena *arena, int channel);
