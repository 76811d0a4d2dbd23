#include "job/read/model.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "job/disk.h"

// Returns 0 or an errno value.
static int read_bytes(Arena *arena, const char *path, File *file) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    struct stat status;
    int failure = 0;
    if (fstat(descriptor, &status) == 0 && status.st_size > MAX_FILE_BYTES)
        failure = EFBIG;
    else if (!disk_read_all(arena, descriptor, file))
        failure = errno;
    close(descriptor);
    return failure;
}

const Model *model_load(Arena *arena, const Files *files, const char *name,
                        Diagnostics *diagnostics) {
    int index = map_get_name(&files->index, path_simplify(arena, name));
    if (index >= 0)
        return model_read(arena, files->supplied.at[index], diagnostics);
    if (!files->folder) {
        report_error(diagnostics, (Place){0}, "'%s' is not among the job's \"files\"", name);
        return NULL;
    }
    File file = {0};
    const char *path = path_join(arena, files->folder, name);
    int failure = read_bytes(arena, path, &file);
    if (failure == EFBIG)
        report_error(diagnostics, (Place){0}, "'%s' is larger than the limit of %d MiB", name,
                     MAX_FILE_BYTES >> 20);
    else if (failure)
        report_error(diagnostics, (Place){0}, "cannot read '%s': %s", path, strerror(failure));
    file.name = name;
    return failure ? NULL : model_read(arena, file, diagnostics);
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
