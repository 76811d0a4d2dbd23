#include "batch/names.h"

#include <ctype.h>
#include <inttypes.h>

#include "batch/parcel.h"
#include "job/to_json.h"

enum { MAX_PART_BYTES = 40, MAX_NAME_BYTES = 160 };

// Parts a name from the digits that tell it from its namesakes. No job asks for a name with it.
#define SUFFIX_MARK "--"

// The last step of a path, without its extension.
static const char *stem(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return string_copy(arena, name,
                       dot && isalpha((uint8_t)dot[1]) ? dot - name : (long)strlen(name));
}

const char *job_file_title(Arena *arena, const char *path) {
    const char *title = stem(arena, path), *folder = path_folder(arena, path);
    return string_equal(title, "job") && *folder != '\0' && folder[strlen(folder) - 1] != '.'
               ? stem(arena, string_format(arena, "%s.json", folder))
               : title;
}

const char *written_job_title(Arena *arena, json_t *job) {
    const char *given = json_string_value(json_object_get(job, NAME_KEY));
    if (given)
        return given;
    json_t *program = json_object_get(job, "program");
    const char *name = json_string_value(program ? program : json_object_get(job, "model"));
    return name ? stem(arena, name) : "";
}

// Keeps the letters, digits and dots, with one dash for each run of other things between them.
static void append_part(Text *name, const char *part) {
    size_t start = name->length;
    const char *gap = start ? "_" : "";
    for (; *part && name->length - start < MAX_PART_BYTES; part++) {
        bool has_begun = name->length > start;
        if (isalnum((uint8_t)*part) || (has_begun && (*part == '.' || *part == '_'))) {
            text_append(name, gap);
            text_append_bytes(name, part, 1);
            gap = "";
        } else if (has_begun) {
            gap = "-";
        }
    }
}

static void describe(Text *text, const char *key, json_t *value, bool names_files) {
    const char *member_key, *string = json_string_value(value);
    json_t *member;
    size_t index;
    if (text->length > 2 * MAX_PART_BYTES)
        return;
    if (string)
        text_printf(text, "%s ", names_files ? stem(text->arena, string) : string);
    else if (json_is_number(value))
        text_printf(text, "%s%g ", key, json_number_value(value));
    else if (json_is_boolean(value) || json_is_null(value))
        text_printf(text, "%s%s ", json_is_true(value) ? "" : "no ", key);
    json_object_foreach (value, member_key, member)
        describe(text, member_key, member, names_files);
    json_array_foreach (value, index, member)
        describe(text, key, member, names_files);
}

const char *choice_title(Arena *arena, const char *key, json_t *value) {
    Text title = {.arena = arena};
    describe(&title, key, value, key_names_files(key));
    return text_string(&title);
}

const char *name_from_titles(Arena *arena, const Strings *titles) {
    Text name = {.arena = arena};
    EACH (title, *titles)
        append_part(&name, *title);
    return name.length ? string_copy(arena, name.bytes, MIN(name.length, MAX_NAME_BYTES)) : "job";
}

typedef struct {
    Arena *arena;
    Map taken, contested; // of names in lower case
} Registry;

// Returns whether the name is new to the set.
static bool add_name(Arena *arena, Map *set, const char *name) {
    return map_add_name(arena, set, string_lower(arena, name));
}

static bool is_safe(const char *name) {
    const char *at = name;
    while (isalnum((uint8_t)*at) || (*at && at > name && strchr("._-", *at)))
        at++;
    return at > name && !*at;
}

// Returns, by job, the name that it had or NULL.
static const char **recall_names(Registry *registry, const Batch *batch, json_t *earlier) {
    Arena *arena = registry->arena;
    Map by_identity = {0};
    EACH (job, batch->jobs)
        map_intern(arena, &by_identity, &job->identity, sizeof(Digest), job - batch->jobs.at);
    const char **recalled = NEW_ARRAY(arena, const char *, batch->jobs.count), *name;
    json_t *digits;
    json_object_foreach (earlier, name, digits) {
        const char *mark = strstr(name, SUFFIX_MARK);
        if (mark)
            add_name(arena, &registry->contested, string_copy(arena, name, mark - name));
        Digest identity = digest_from_json(digits);
        int job = map_get(&by_identity, &identity, sizeof identity);
        if (job >= 0 && is_safe(name) && add_name(arena, &registry->taken, name))
            recalled[job] = name;
    }
    return recalled;
}

// A name that only one job asks for, and only one did before, passes to that job: it is the earlier
// one, edited or moved. Among namesakes there is no telling.
static const char *new_name(Arena *arena, Registry *registry, const BatchJob *job) {
    Arena *scratch = registry->arena;
    if (map_get_name(&registry->contested, string_lower(scratch, job->name)) < 0 &&
        add_name(scratch, &registry->taken, job->name))
        return job->name;
    for (Digest digest = job->identity;; digest = digest_number(digest, 0)) {
        const char *name =
            string_format(arena, "%s" SUFFIX_MARK "%08" PRIx32, job->name, (uint32_t)digest);
        if (add_name(scratch, &registry->taken, name))
            return name;
    }
}

json_t *names_settle(Arena *arena, const Batch *batch, json_t *earlier) {
    Registry registry = {.arena = arena_child(arena)};
    Map asked_for = {0};
    EACH (job, batch->jobs)
        if (!add_name(registry.arena, &asked_for, job->name))
            add_name(registry.arena, &registry.contested, job->name);
    const char **recalled = recall_names(&registry, batch, earlier);
    json_t *names = json_owned_by(arena, json_object());
    EACH (job, batch->jobs) {
        const char *name = recalled[job - batch->jobs.at];
        job->name = name ? name : new_name(arena, &registry, job);
        json_object_set_new(names, job->name, digest_to_json(job->identity));
    }
    arena_destroy(registry.arena);
    return names;
}
