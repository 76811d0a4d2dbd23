#include "topologies/formats/formats.h"
#include "topologies/generators.h"

typedef struct {
    const char *name;
    bool (*recognises)(const char *text); // given the text from its first visible character
    FormatReader *read;
} Format;

// A list, a comment or a Markdown fence is a try at JSON, and JSON's errors explain it best.
static bool is_json(const char *text) {
    return strspn(text, "{[/`") > 0;
}

static bool is_graphml(const char *text) {
    return *text == '<' && strstr(text, "<graphml");
}

static bool is_gml(const char *text) {
    for (const char *at = text; (at = strstr(at, "graph"));) {
        at += strlen("graph");
        at += strspn(at, " \t\n");
        if (*at == '[')
            return !memchr(text, '{', at - text); // DOT has "graph [" inside its braces
    }
    return false;
}

// A file is known by its content, since an upload or a pipe has no telling name.
static const Format FORMATS[] = {
    {"node-link JSON", is_json, node_link_read},
    {"GraphML", is_graphml, graphml_read},
    {"GML", is_gml, gml_read},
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
    const Source *file = files_read(arena, files, source, named_at, diagnostics);
    if (!file && !strpbrk(source, "./"))
        report_note(diagnostics, (Place){0}, "the generators are %s", generator_list(arena));
    const Format *format = file ? find_format(arena, file, diagnostics) : NULL;
    if (!format)
        return NULL;
    Arena *scratch = arena_child(arena);
    Topology *topology = format->read(arena, scratch, file, diagnostics);
    arena_destroy(scratch);
    return topology;
}
