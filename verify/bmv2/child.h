// Child processes that end with their arena, or with p4span if that is killed.
#pragma once

#include <sys/types.h>

#include "base/base.h"

typedef struct Child {
    pid_t id;   // 0 once it has been waited for
    int socket; // its standard input, output and error
} Child;

typedef struct {
    const char *const *arguments; // the first is found on PATH; NULL ends them
    bool has_own_network;         // a namespace with only a loopback interface
    const Child *neighbour;       // whose network it joins; may be NULL
    const char *log;              // a file for its output, in place of the socket; may be NULL
} ChildSetup;

bool program_is_on_path(Arena *arena, const char *name);
// NULL leaves the cause in errno. A child that cannot start says why in its output.
MUST_CHECK Child *child_start(Arena *arena, const ChildSetup *setup);
// Whether it exited with status 0.
bool child_wait(Child *child);
bool child_is_running(Child *child);
// Whether all its threads sleep, and none has run since the last call. `activity` is that call's.
bool child_is_idle(const Child *child, uint64_t *activity);

MUST_CHECK bool socket_send(int socket, const void *bytes, size_t length);
// Fails at the end of the stream, on a signal and after a minute of silence.
MUST_CHECK bool socket_receive(int socket, void *bytes, size_t length);
// Appends what comes, until the text ends with `end`. With NULL, until the stream ends.
bool socket_receive_text(int socket, Text *text, const char *end);
