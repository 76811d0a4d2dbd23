// Bases, services and packets for the tests of merging.
#pragma once

#include "compose/compose.h"
#include "p4lib/interpreter.h"
#include "tests/job/fixtures.h"

#define MARKED(code) "/* @!slice, 0!@ @!stage, 1!@ */ " code " /* @!end, 0!@ */\n"
#define THEN(code) "/* @!slice, 1!@ @!stage, 1!@ */ " code " /* @!end, 1!@ */\n"
#define SERVICE_HERE "/* @!service!@ */"

// What goes into data/service.p4 and data/base.p4. With neither `before` nor `after`, the base
// runs services first.
typedef struct {
    const char *ingress, *locals, *controls, *parsing, *egress, *checksum;
    const char *before, *after;
} Parts;

// A file of data/ with each "$name" replaced. `words` has names and texts in turn, up to a NULL
// name.
const char *filled(const char *file, const char *const *words);
const char *service_text(Parts parts);
const char *base_text(Parts parts);
const P4Program *program_of(const char *name, const char *text);
// NULL if it is refused.
const Composition *merged(const P4Program *base, const P4Program *service);

P4Commands commands_of(const P4Program *program, const char *text);
P4Switch *switch_of(const P4Program *program, const P4Commands *commands);
// What leaves the switch; `bytes` is NULL for a drop, which is also what a drop leads to.
P4Packet pass(P4Switch *device, P4Packet packet);
const char *packet_text(P4Packet packet);
// Frames of all the kinds that the two files of data/ tell apart.
P4Packets assorted_packets(void);

// A job of inline files on the line a - b - c. `files` has names and texts in turn, up to a NULL
// name, and `changes` is as for program_job.
const char *job_with(const char *changes, const char *const *files);
