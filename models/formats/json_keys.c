#include "models/formats/formats.h"

bool key_list(ModelFile *in, const json_t *object, const char *key, size_t count) {
    size_t size = json_array_size(json_object_get(object, key));
    if (!size)
        return KEY_FAIL(in, object, key, "\"%s\" must be a list that is not empty", key);
    return !count || size == count ||
           KEY_FAIL(in, object, key, "\"%s\" must have %zu items, not %zu", key, count, size);
}

static bool append_reals(ModelFile *in, const json_t *list, Reals *reals) {
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item) {
        if (!json_is_number(item))
            return false;
        PUSH(in->arena, reals, json_number_value(item));
    }
    return true;
}

static Reals room_for(const ModelFile *in, size_t count) {
    return (Reals){NEW_ARRAY(in->arena, double, count), 0, count};
}

bool key_reals(ModelFile *in, const json_t *object, const char *key, size_t count, Reals *reals) {
    *reals = room_for(in, json_array_size(json_object_get(object, key)));
    return key_list(in, object, key, count) &&
           (append_reals(in, json_object_get(object, key), reals) ||
            KEY_FAIL(in, object, key, "\"%s\" must hold only numbers", key));
}

bool key_matrix(ModelFile *in, const json_t *object, const char *key, size_t rows, size_t columns,
                Reals *reals) {
    *reals = (Reals){0};
    if (!key_list(in, object, key, rows))
        return false;
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(object, key), index, row)
        if (json_array_size(row) != columns || !append_reals(in, row, reals))
            return KEY_FAIL(in, object, key, "item %zu of \"%s\" must be a list of %zu numbers",
                            index, key, columns);
    return true;
}

const char *key_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *kept_string(const ModelFile *in, const json_t *string) {
    return string_copy(in->arena, json_string_value(string), json_string_length(string));
}
