// The bases that ship with p4span.
#include "compose/compose.h"
#include "compose/outline.h"

extern const FileList builtin_bases; // the files in p4lib/bases, as ARCHITECTURE/NAME.p4

const P4Program *compose_builtin_base(Arena *arena, const char *name, const P4Program *service,
                                      Diagnostics *diagnostics) {
    Outline outline;
    if (!outline_program(service, &outline, diagnostics))
        return NULL;
    const char *folder = string_format(arena, "%s/", outline.architecture->name);
    const char *wanted = string_format(arena, "%s%s.p4", folder, name);
    Text known = {.arena = arena};
    EACH (file, builtin_bases) {
        if (string_equal(file->name, wanted))
            return p4_read(arena,
                           source_create(arena, string_format(arena, "builtin:%s", name),
                                         file->bytes, file->length),
                           &(P4Options){0}, diagnostics);
        const char *own = file->name + strlen(folder);
        if (string_starts_with(file->name, folder))
            text_printf(&known, "%s\"builtin:%.*s\"", known.length ? " and " : "",
                        (int)strcspn(own, "."), own);
    }
    report_error(diagnostics, (Place){0}, "there is no base \"builtin:%s\"; p4span has %s", name,
                 text_string(&known));
    return NULL;
}
