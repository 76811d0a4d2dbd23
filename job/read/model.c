#include "job/read/model.h"

#include "job/read/previous.h"

const Model *model_load(Arena *arena, const Files *files, const char *name,
                        Diagnostics *diagnostics) {
    File file;
    return files_read_bytes(arena, files, name, (Place){0}, &file, diagnostics)
               ? model_read(arena, file, diagnostics)
               : NULL;
}

static bool names_only(json_t *base, const char *wanted) {
    const char *selector;
    json_t *name;
    json_object_foreach (base, selector, name)
        if (!names_only(name, wanted))
            return false;
    return json_is_string(base) ? string_equal(json_string_value(base), wanted)
                                : json_object_size(base) > 0;
}

// The size that is being tried, or else an earlier plan's, since another would reload every switch.
static int first_stages(const Reader *reader, int usual) {
    const StoredPlan *plan = earlier_plan(reader->job);
    int earlier = plan ? plan->model_stages[reader->program->id - 1] : 0;
    if (reader->program->model_stages || earlier)
        return reader->program->model_stages ? reader->program->model_stages : earlier;
    double stages =
        json_number_value(json_object_get(field_top(reader, "capacity").value, "stage"));
    bool is_small = stages > 0 && stages - HEADER_HANDLING.stages < usual;
    return is_small ? MAX((int)stages - HEADER_HANDLING.stages, 1) : usual;
}

// The built-in router drops tagged packets, so a model on it need not parse them.
static ModelOptions job_defaults(const Reader *reader) {
    ModelOptions options = model_default_options();
    json_t *base = field_top(reader, "base").value;
    options.parses_vlan = !names_only(base, "builtin:ipv4");
    options.ttl_changes = base && !names_only(base, "builtin:l2");
    options.stages = first_stages(reader, options.stages);
    return options;
}

// Messages may cite it, so its name must not look like a file's.
static const Source *generated(Arena *arena, const char *what, const char *model,
                               const char *text) {
    return source_create(arena, string_format(arena, "<%s of %s>", what, model), text,
                         strlen(text));
}

bool read_model(const Reader *reader, const char **name, const Source **program,
                const Source **entries) {
    Field field = field_top(reader, "model");
    bool has_options = json_is_object(field.value);
    Field file = has_options ? field_of(field.value, "file") : field;
    if (!field_require(reader, file, "name the trained model") || !field_string(reader, file, name))
        return false;
    PUSH(reader->arena, &reader->job->inputs, *name);
    const Model *model = model_load(reader->arena, &reader->job->files, *name, reader->diagnostics);
    if (!model)
        return field_blame(reader, file);
    ModelOptions options = job_defaults(reader);
    if (has_options && !read_model_options(reader, field, model, &options))
        return false;
    reader->program->model_stages = json_object_get(field.value, "stages") ? 0 : options.stages;
    reader->program->model = (ModelVersion){options.version, options.is_standby};
    const CompiledModel *compiled =
        model_compile(reader->arena, model, &options, reader->diagnostics);
    if (!compiled)
        return false;
    *program = generated(reader->arena, "program", *name, compiled->program);
    *entries = generated(reader->arena, "entries", *name, compiled->entries);
    return true;
}
