#include "job/read/model.h"

const Model *model_load(Arena *arena, const Files *files, const char *name,
                        Diagnostics *diagnostics) {
    File file;
    return files_read_bytes(arena, files, name, (Place){0}, &file, diagnostics)
               ? model_read(arena, file, diagnostics)
               : NULL;
}

static bool names_only_router(json_t *base) {
    const char *selector;
    json_t *name;
    json_object_foreach (base, selector, name)
        if (!names_only_router(name))
            return false;
    return json_is_string(base) ? string_equal(json_string_value(base), "builtin:ipv4")
                                : json_object_size(base) > 0;
}

// Segments are cut to fit the job's switches where those are small. The built-in router drops
// tagged packets, so a model on it need not parse them.
static ModelOptions job_defaults(const Reader *reader) {
    ModelOptions options = model_default_options();
    options.parses_vlan = !names_only_router(field_top(reader, "base").value);
    double stages =
        json_number_value(json_object_get(field_top(reader, "capacity").value, "stage"));
    if (stages > 0 && stages - HEADER_HANDLING.stages < options.stages)
        options.stages = MAX((int)stages - HEADER_HANDLING.stages, 1);
    return options;
}

static const Source *generated(Arena *arena, const char *model, const char *ending,
                               const char *text) {
    return source_create(arena, string_format(arena, "%s.%s", model, ending), text, strlen(text));
}

bool read_model(const Reader *reader, const Source **program, const Source **entries) {
    Field field = field_top(reader, "model");
    bool has_options = json_is_object(field.value);
    Field file = has_options ? field_of(field.value, "file") : field;
    const char *name = NULL;
    if (!field_require(reader, file, "name the trained model") ||
        !field_string(reader, file, &name))
        return false;
    PUSH(reader->arena, &reader->job->inputs, name);
    const Model *model = model_load(reader->arena, &reader->job->files, name, reader->diagnostics);
    if (!model)
        return field_blame(reader, file);
    ModelOptions options = job_defaults(reader);
    if (has_options && !read_model_options(reader, field, model, &options))
        return false;
    reader->program->model = (ModelVersion){options.version, options.is_standby};
    const CompiledModel *compiled =
        model_compile(reader->arena, model, &options, reader->diagnostics);
    if (!compiled)
        return false;
    *program = generated(reader->arena, name, "p4", compiled->program);
    *entries = generated(reader->arena, name, "entries", compiled->entries);
    return true;
}
