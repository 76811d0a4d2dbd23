#include "web/job_text.h"

#include "job/to_json.h"

// Where the JSON value at `start` ends.
static const char *skip_value(const char *start, const char *end) {
    json_error_t stop;
    json_decref(json_loadb(start, end - start, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &stop));
    return start + stop.position;
}

static void append_blank(Text *text, const char *start, const char *end) {
    for (const char *at = start; at < end; at++)
        if (starts_character(*at))
            text_append(text, *at == '\n' ? "\n" : " ");
}

// Copies the job up to its closing brace, with a comma after each member that stays.
static void append_kept(Text *text, const JsonDocument *job, const json_t *replaced) {
    const char *at = strchr(job->source->text, '{') + 1, *key, *space = " \t\n";
    const char *end = job->source->text + job->source->length;
    text_append_bytes(text, job->source->text, at - job->source->text);
    json_t *value;
    json_object_foreach (job->root, key, value) {
        const char *next = skip_value(strchr(skip_value(at, end), ':') + 1, end);
        next += strspn(next, space);
        bool is_replaced = json_object_get(replaced, key);
        if (is_replaced)
            append_blank(text, at, next);
        else
            text_append_bytes(text, at, next - at);
        text_append(text, is_replaced ? " " : ",");
        at = next + 1;
    }
}

// A job can give its model options, and a form's file must not displace them.
static void keep_model_options(const JsonDocument *job, json_t *members) {
    json_t *options = json_object_get(job->root, "model");
    json_t *file = json_object_get(members, "model");
    if (!json_is_object(options) || !json_is_string(file))
        return;
    options = json_copy(options);
    json_object_set(options, "file", file);
    json_object_set_new(members, "model", options);
}

File job_text_merge(Arena *arena, const JsonDocument *job, json_t *members) {
    json_t *own_files = json_object_get(job->root, "files");
    if (own_files && !json_is_object(own_files))
        json_object_set(members, "files", own_files); // for the job's reader to refuse
    else
        json_object_update_missing(json_object_get(members, "files"), own_files);
    keep_model_options(job, members);
    Text text = {.arena = arena};
    append_kept(&text, job, members);
    text_append(&text, "\n");
    text_append_json(&text, json_incref(members), JSON_COMPACT | JSON_EMBED);
    text_append(&text, "}\n");
    return (File){NULL, text.bytes, text.length};
}
