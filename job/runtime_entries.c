#include "job/runtime_entries.h"

#include "codegen/entries.h"
#include "p4lib/control_plane/export.h"

typedef struct {
    Arena *scratch;
    Diagnostics *diagnostics;
    const Outcome *outcome;
    const P4ExportFormat *format; // NULL if the CLI's is the only one
    P4Exporter **exporters;       // by program, each made when a switch first needs it
} Writer;

static const P4ExportFormat *choose_format(const Job *job, RuntimeEntries *entries) {
    *entries = (RuntimeEntries){0};
    if (job->slicing->architecture == ARCHITECTURE_TNA) {
        *entries = (RuntimeEntries){.key = BFRT_KEY, .extension = ".bfrt.json"};
        return &P4_EXPORT_BFRT;
    }
    if (!job->writes_p4runtime)
        return NULL;
    *entries = (RuntimeEntries){.key = P4RUNTIME_KEY, .extension = ".json"};
    return &P4_EXPORT_P4RUNTIME;
}

bool runtime_entries_check(Arena *arena, const Job *job, Diagnostics *diagnostics) {
    const P4ExportFormat *format = job->slicing ? choose_format(job, &(RuntimeEntries){0}) : NULL;
    if (!format)
        return true;
    Arena *scratch = arena_child(arena);
    P4Exporter **exporters = NEW_ARRAY(scratch, P4Exporter *, job->topology->nodes.count);
    const int *firsts = job_first_with_software(scratch, job);
    bool can_say = true;
    for (size_t node = 0; can_say && node < job->topology->nodes.count; node++) {
        const Software *software = job->software[node];
        if (!software)
            continue;
        int first = firsts[node];
        if (first == (int)node)
            exporters[first] = p4_exporter_create(scratch, format, software->slicing->program,
                                                  "original", &software->entries, diagnostics);
        can_say = exporters[first] && p4_export_check(exporters[first], &job->forwarding[node]);
    }
    arena_destroy(scratch);
    return can_say;
}

// Names come from the generated program, since that is what the switch's compiler sees.
static P4Exporter *exporter_of(const Writer *writer, size_t node) {
    Arena *arena = writer->scratch;
    int index = writer->outcome->generated->switches[node].program;
    if (writer->exporters[index])
        return writer->exporters[index];
    const SwitchProgram *generated = &writer->outcome->generated->programs.at[index];
    const Source *source =
        source_create(arena, generated->name, generated->text, strlen(generated->text));
    const P4Program *program =
        p4_read(arena, source, &(P4Options){.files = NEW(arena, Files)}, writer->diagnostics);
    if (program)
        writer->exporters[index] =
            p4_exporter_create(arena, writer->format, program, generated->name,
                               &writer->outcome->job->software[node]->entries, writer->diagnostics);
    return writer->exporters[index];
}

static const char *write_switch(Arena *arena, const Writer *writer, const char *const *texts,
                                size_t node) {
    const Job *job = writer->outcome->job;
    size_t twin = writer->outcome->generated->switches[node].twin;
    if (twin < node)
        return texts[twin];
    P4Exporter *exporter = exporter_of(writer, node);
    if (!exporter)
        return NULL;
    Ints ports = {0};
    EACH (port, job->ports[node])
        PUSH(writer->scratch, &ports, port->port);
    return p4_export(arena, exporter, &job->forwarding[node],
                     entries_for_ports(writer->scratch, &ports, job->cpu_port));
}

bool runtime_entries_write(Arena *arena, const Outcome *outcome, RuntimeEntries *entries,
                           Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    Writer writer = {arena_child(arena), diagnostics, outcome, choose_format(job, entries), NULL};
    writer.exporters = NEW_ARRAY(writer.scratch, P4Exporter *, outcome->generated->programs.count);
    entries->texts = NEW_ARRAY(arena, const char *, job->topology->nodes.count);
    // After an error the scratch arena stays, since the error may point into it.
    for (size_t node = 0; writer.format && node < job->topology->nodes.count; node++)
        if (job->software[node] &&
            !(entries->texts[node] = write_switch(arena, &writer, entries->texts, node)))
            return false;
    arena_destroy(writer.scratch);
    return true;
}
