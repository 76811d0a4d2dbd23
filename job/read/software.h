// What the readers of a job's program, bases and entries share. read_software calls them.
#pragma once

#include "compose/compose.h"
#include "job/read/reader.h"

#define BUILTIN_PREFIX "builtin:"

// Only those that some switch runs. A job without "base" has none.
typedef struct {
    Programs programs;
    Strings names; // as the job has them
    int *by_node;  // indices of programs; 0 for a passive node, and for all if there are none
} Bases;

// program.c. `source` is NULL if reading it has failed.
MUST_CHECK const P4Program *read_p4(const Reader *reader, Field field, const Source *source);
// Adds to the job's notes, once.
void add_note(const Reader *reader, const char *note);

// bases.c
MUST_CHECK bool read_bases(const Reader *reader, const P4Program *service, Bases *bases);
// Switches share one header, so the service must be cut alike under every base.
MUST_CHECK bool check_bases_agree(const Reader *reader, const Bases *bases,
                                  const Composition *compositions, const Software *software);

// entries.c
MUST_CHECK bool read_commands(const Reader *reader, Field files, const P4Program *program,
                              P4Commands *commands);
MUST_CHECK bool read_forwarding(const Reader *reader);

// idle_entries.c
MUST_CHECK bool check_no_idle_entries(const Reader *reader);

// ports.c
MUST_CHECK bool gather_ports(const Reader *reader);
bool ports_have(const FabricPorts *ports, int number);

// lab_entries.c: shortest-path forwarding for the built-in bases, unless the job has its own.
MUST_CHECK bool add_lab_entries(const Reader *reader, const Bases *bases);
