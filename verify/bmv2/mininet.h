// A network as an exercise for the P4 tutorials' tooling, which runs it in Mininet.
#pragma once

#include "verify/verify.h"

enum { MAX_MININET_SWITCHES = 500, MAX_MININET_HOSTS = 500 };

// A Makefile, run.py, topology.json, the programs and each switch's entries, all for one folder.
MUST_CHECK bool mininet_export(Arena *arena, const NetworkUnderTest *network, FileList *files,
                               Diagnostics *diagnostics);
