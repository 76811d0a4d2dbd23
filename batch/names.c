#include "batch/names.h"

#include <ctype.h>

#include "batch/parcel.h"

enum { MAX_PART_BYTES = 40, MAX_NAME_BYTES = 160 };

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
            text_printf(name, "%s%c", gap, *part);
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

// Returns how often the name had been used before.
static int count_use(Names *names, const char *name) {
    char folded[2 * MAX_NAME_BYTES];
    size_t length = 0;
    for (; name[length]; length++)
        folded[length] = (char)tolower((uint8_t)name[length]);
    int uses = map_intern(names->arena, &names->uses, folded, length, 0);
    map_set(names->arena, &names->uses, folded, length, uses + 1);
    return uses;
}

const char *names_take(Names *names, const char *title, json_t *choices) {
    Text text = {.arena = arena_child(names->arena)};
    append_part(&text, title);
    const char *key;
    json_t *value;
    json_object_foreach (choices, key, value) {
        Text part = {.arena = text.arena};
        describe(&part, key, value, key_names_files(key));
        append_part(&text, text_string(&part));
    }
    const char *plain = string_format(names->arena, "%.*s", MAX_NAME_BYTES,
                                      text.length ? text_string(&text) : "job");
    arena_destroy(text.arena);
    for (;;) {
        int uses = count_use(names, plain);
        const char *name = uses ? string_format(names->arena, "%s-%d", plain, uses + 1) : plain;
        if (!uses || !count_use(names, name))
            return name;
    }
}
