#include "job/read/reader.h"

#include <math.h>

#include "topologies/controllers.h"

Field field_of(json_t *object, const char *key) {
    return (Field){json_object_get(object, key), object, key};
}

Field field_top(const Reader *reader, const char *key) {
    Field own = field_of(reader->program ? reader->program->json : NULL, key);
    return own.value ? own : field_of(reader->job->document->root, key);
}

Reader reader_for(const Reader *reader, JobProgram *program) {
    return (Reader){reader->arena, reader->diagnostics, reader->job, program};
}

size_t field_count(Field field) {
    return json_is_array(field.value) ? json_array_size(field.value) : field.value != NULL;
}

Field field_item(Field field, size_t index) {
    if (json_is_array(field.value))
        field.value = json_array_get(field.value, index);
    return field;
}

Place field_key_place(const Reader *reader, Field field) {
    return json_key_place(reader->job->document, field.object, field.key);
}

Place field_place(const Reader *reader, Field field) {
    if (!field.value || json_is_boolean(field.value) || json_is_null(field.value))
        return field_key_place(reader, field);
    return json_place(reader->job->document, field.value);
}

static const char *kind_name(const json_t *value) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    return names[json_typeof(value)];
}

bool field_mismatch(const Reader *reader, Field field, const char *wanted) {
    bool is_item = field.value != json_object_get(field.object, field.key);
    return FIELD_FAIL(reader, field, "%s\"%s\" must be %s, not %s", is_item ? "an item of " : "",
                      field.key, wanted, kind_name(field.value));
}

bool field_blame(const Reader *reader, Field field) {
    Diagnostic *error = reader->diagnostics->error;
    if (!error->place.source && !reader->diagnostics->is_fault)
        error->place = field_place(reader, field);
    return false;
}

bool field_amount(const Reader *reader, Field field, double most, double *amount) {
    if (!field.value)
        return true;
    if (!json_is_number(field.value))
        return field_mismatch(reader, field, "a number");
    *amount = json_number_value(field.value);
    if (*amount < 0)
        return FIELD_FAIL(reader, field, "\"%s\" cannot be negative", field.key);
    return *amount <= most ||
           FIELD_FAIL(reader, field, "\"%s\" can be at most %.15g", field.key, most);
}

bool field_integer(const Reader *reader, Field field, int least, int most, int *integer) {
    if (!field.value)
        return true;
    if (!json_is_number(field.value))
        return field_mismatch(reader, field, "a whole number");
    double number = json_number_value(field.value);
    if (number < least || number > most || number != floor(number))
        return FIELD_FAIL(reader, field, "\"%s\" takes a whole number from %d to %d, not %.15g",
                          field.key, least, most, number);
    *integer = (int)number;
    return true;
}

bool field_boolean(const Reader *reader, Field field, bool *boolean) {
    if (!field.value)
        return true;
    *boolean = json_is_true(field.value);
    return json_is_boolean(field.value) || field_mismatch(reader, field, "true or false");
}

bool field_string(const Reader *reader, Field field, const char **string) {
    if (!field.value)
        return true;
    if (!json_is_string(field.value))
        return field_mismatch(reader, field, "a string");
    *string = json_string_value(field.value);
    return **string || FIELD_FAIL(reader, field, "\"%s\" cannot be an empty string", field.key);
}

bool field_choice(const Reader *reader, Field field, const char *first, const char *second,
                  int *choice) {
    const char *word = json_string_value(field.value);
    if (!field.value)
        return true;
    if (!word)
        return field_mismatch(reader, field,
                              string_format(reader->arena, "\"%s\" or \"%s\"", first, second));
    *choice = string_equal(word, second);
    return *choice || string_equal(word, first) ||
           FIELD_FAIL(reader, field, "\"%s\" is \"%s\" or \"%s\", not \"%s\"", field.key, first,
                      second, word);
}

bool field_scope(const Reader *reader, Field field, StateScope *scope) {
    const char *name = scope_name(*scope);
    if (!field_string(reader, field, &name))
        return false;
    for (*scope = SCOPE_LOCAL; *scope <= SCOPE_GLOBAL; (*scope)++)
        if (string_equal(name, scope_name(*scope)))
            return true;
    return FIELD_FAIL(reader, field,
                      "\"scope\" is \"local\", \"per-pair\" or \"global\", not \"%s\"", name);
}

bool field_strings(const Reader *reader, Field field, Strings *strings) {
    for (size_t i = 0; i < field_count(field); i++) {
        const char *string = NULL;
        if (!field_string(reader, field_item(field, i), &string))
            return false;
        PUSH(reader->arena, strings, string);
    }
    return true;
}

bool field_resources(const Reader *reader, Field field, Resources *resources) {
    return resources_from_json(reader->arena, reader->job->document, field.object, field.key,
                               resources, reader->diagnostics);
}

static bool check_key(const Reader *reader, json_t *object, const char *key,
                      const char *const *keys) {
    size_t count = 0;
    for (; keys[count]; count++)
        if (string_equal(keys[count], key))
            return true;
    Place place = json_key_place(reader->job->document, object, key);
    const char *nearest = string_nearest(key, keys, count);
    if (nearest)
        return FAIL(reader->diagnostics, place, "unknown key \"%s\"; did you mean \"%s\"?", key,
                    nearest);
    Text known = {.arena = reader->arena};
    for (size_t i = 0; i < count; i++)
        text_printf(&known, "%s%s", i ? ", " : "", keys[i]);
    return FAIL(reader->diagnostics, place, "unknown key \"%s\"; the keys here are %s", key,
                text_string(&known));
}

bool field_object(const Reader *reader, Field field, const char *const *keys) {
    if (!field.value)
        return true;
    if (!json_is_object(field.value))
        return field_mismatch(reader, field, "an object");
    const char *key;
    json_t *member;
    json_object_foreach (field.value, key, member)
        if (!check_key(reader, field.value, key, keys))
            return false;
    return true;
}

bool field_keeps_no_secret(const Reader *reader, Field field) {
    const char *text = json_string_value(field.value);
    return !text || !controller_is_named(text) || !strpbrk(text, "@?#") ||
           FIELD_FAIL(
               reader, field,
               "a URL in a job cannot hold a login or a query; put the login in ~/.netrc, or "
               "in P4SPAN_CONTROLLER_USER and P4SPAN_CONTROLLER_PASSWORD");
}

bool field_require(const Reader *reader, Field field, const char *hint) {
    return field.value || FIELD_FAIL(reader, field, "\"%s\" is missing: %s", field.key, hint);
}

const Source *field_file(const Reader *reader, Field field) {
    const char *name = NULL;
    return field_string(reader, field, &name) ? field_file_named(reader, field, name) : NULL;
}

const Source *field_file_named(const Reader *reader, Field field, const char *name) {
    PUSH(reader->arena, &reader->job->inputs, name);
    const Source *source =
        files_read(reader->arena, &reader->job->files, name, (Place){0}, reader->diagnostics);
    if (!source)
        field_blame(reader, field);
    return source;
}
