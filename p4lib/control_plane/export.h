// Writes the commands of each switch that runs one program as JSON, in the form of a runtime API.
#pragma once

#include "p4lib/entries.h"

typedef struct P4ExportFormat P4ExportFormat;
typedef struct P4Exporter P4Exporter;

// For the P4 tutorials' simple_controller, and for load_bfrt.py.
extern const P4ExportFormat P4_EXPORT_P4RUNTIME, P4_EXPORT_BFRT;

// Commands may have been read against the program that this one was cut from. Those for objects
// that this one lacks are left out. `shared` come first on every switch.
MUST_CHECK P4Exporter *p4_exporter_create(Arena *arena, const P4ExportFormat *format,
                                          const P4Program *program, const char *program_name,
                                          const P4Commands *shared, Diagnostics *diagnostics);
// One switch's file: the shared commands, its `own`, then the commands in the text `last`. Returns
// NULL if the form cannot say one of them.
MUST_CHECK const char *p4_export(Arena *arena, P4Exporter *exporter, const P4Commands *own,
                                 const char *last);
// Whether the form can say the shared commands and these.
MUST_CHECK bool p4_export_check(P4Exporter *exporter, const P4Commands *own);
