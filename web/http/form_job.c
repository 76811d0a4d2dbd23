#include "web/http/form_job.h"

#include "job/to_json.h"
#include "web/encode.h"

// A key that a form has twice becomes a list.
static void add_member(json_t *members, const char *key, json_t *value) {
    json_t *earlier = json_object_get(members, key);
    if (json_is_array(earlier))
        json_array_append_new(earlier, value);
    else
        json_object_set_new(members, key, earlier ? json_pack("[O o]", earlier, value) : value);
}

// A value is JSON if it can be, and otherwise a string.
static bool add_value(Arena *arena, const FormPart *part, json_t *members,
                      Diagnostics *diagnostics) {
    const Source *source = source_create(arena, part->field, part->file.bytes, part->file.length);
    json_t *value = json_loads(source->text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    if (!value && strspn(source->text, "{[") && !json_document_parse(arena, source, diagnostics))
        return false;
    add_member(members, part->field, value ? value : text_to_json(source->text));
    return true;
}

static bool add_file(Arena *arena, const FormPart *part, json_t *members,
                     Diagnostics *diagnostics) {
    bool is_path = strpbrk(part->field, "./");
    const char *name = is_path ? part->field : part->file.name;
    if (!json_is_object(json_object_get(members, "files")))
        json_object_set_new(members, "files", json_object());
    json_t *files = json_object_get(members, "files");
    if (json_object_get(files, name))
        return FAIL(diagnostics, (Place){0}, "the form has two files named '%s'", name);
    json_object_set_new(files, name, encode_file(arena, part->file));
    if (!is_path && !string_equal(part->field, "file") && !string_equal(part->field, "files"))
        add_member(members, part->field, json_string(name));
    return true;
}

bool job_from_form(Arena *arena, const Form *form, File *job, json_t *members,
                   Diagnostics *diagnostics) {
    *job = (File){NULL, "{}", 2};
    EACH (part, *form) {
        bool is_file = part->file.name || strpbrk(part->field, "./");
        if (string_equal(part->field, "job")) {
            if (job->name)
                return FAIL(diagnostics, (Place){0}, "the form has two parts named \"job\"");
            *job = (File){part->field, string_copy(arena, part->file.bytes, part->file.length),
                          part->file.length};
        } else if (!is_file && string_equal(part->field, "files")) {
            return FAIL(diagnostics, (Place){0}, "a part named \"files\" needs a file name");
        } else if (!(is_file ? add_file : add_value)(arena, part, members, diagnostics)) {
            return false;
        }
    }
    return true;
}
