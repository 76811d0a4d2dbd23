#include "topologies/controllers.h"
#include "topologies/formats/formats.h"
#include "topologies/generators.h"

typedef struct {
    const char *name;
    FormatTest *recognises;
    FormatReader *read;
} Format;

// A file is known by its content, since an upload or a pipe has no telling name. The first match
// counts.
static const Format FORMATS[] = {
    {"DOT", dot_is, dot_read},
    {"JSON", json_file_is, json_file_read},
    {"GraphML", graphml_is, graphml_read},
    {"REPETITA", repetita_is, repetita_read},
    {"containerlab", containerlab_is, containerlab_read},
    {"GML", gml_is, gml_read},
    {"CSV with the columns source and target", link_list_is, link_list_read},
};

static const Format *find_format(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    const char *text = source->text + strspn(source->text, " \t\n");
    Text known = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].recognises(text))
            return &FORMATS[i];
        text_printf(&known, "%s%s", i ? ", " : "", FORMATS[i].name);
    }
    Place whole_file = {source, WHOLE_FILE};
    if (*text)
        report_error(diagnostics, whole_file, "this is not a topology in a known format (%s)",
                     text_string(&known));
    else
        report_error(diagnostics, whole_file, "the topology is empty");
    return NULL;
}

Topology *topology_load(Arena *arena, const Files *files, const char *source, Place named_at,
                        Diagnostics *diagnostics) {
    if (generator_is_named(source))
        return generator_run(arena, source, named_at, diagnostics);
    if (controller_is_named(source))
        return controller_read(arena, files, source, named_at, diagnostics);
    const Source *file = files_read(arena, files, source, named_at, diagnostics);
    if (!file && !strpbrk(source, "./"))
        report_note(diagnostics, (Place){0}, "the generators are %s", generator_list(arena));
    const Format *format = file ? find_format(arena, file, diagnostics) : NULL;
    if (!format)
        return NULL;
    Arena *scratch = json_scratch_create(arena);
    Topology *topology = format->read(arena, scratch, file, diagnostics);
    arena_destroy(scratch);
    return topology;
}
