// Reads any bytes as a P4 program, slices it, and generates code for a line of switches.
#include <stdio.h>
#include <stdlib.h>

#include "codegen/codegen.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void generate(Arena *arena, const Slicing *slicing, Diagnostics *diagnostics) {
    Deployment deployment = {.cpu_port = NO_CPU_PORT};
    Software software = {.slicing = slicing};
    PUSH(arena, &deployment.switches,
         (SwitchSetup){.software = &software, .held = bit(0), .is_ingress = true});
    PUSH(arena, &deployment.switches,
         (SwitchSetup){.software = &software,
                       .held = bits_below((int)slicing->segments.count) & ~bit(0)});
    if (codegen_generate(arena, &deployment, diagnostics) || !diagnostics->is_fault)
        return;
    fputs(diagnostic_render(arena, diagnostics->error), stderr);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_create();
    Diagnostics *diagnostics = diagnostics_create(arena);
    const char *text = (const char *)bytes;
    const Source *source = source_create(arena, "fuzz.p4", text, strnlen(text, size));
    P4Options options = {.files = NEW(arena, Files)};
    const P4Program *program = p4_read(arena, source, &options, diagnostics);
    const Slicing *slicing = program ? slicer_slice(arena, program, diagnostics) : NULL;
    if (slicing && slicing->segments.count)
        generate(arena, slicing, diagnostics);
    if (diagnostics->error)
        diagnostic_render(arena, diagnostics->error);
    else if (!slicing)
        abort();
    arena_destroy(arena);
    return 0;
}
