// How to compile a model, as the job's "model" and the command line both say it.
#include <limits.h>
#include <math.h>
#include <strings.h>

#include "job/read/model.h"

enum { MIN_FLOWS = 16, MAX_FLOWS = 1 << 16 };

static const char *const KEYS[] = {
    "file",  "target", "mapping",   "bits",      "features", "flows", "flow_scope", "result",
    "drop",  "values", "undecided", "threshold", "stages",   "error", "sum_bits",   "backoff",
    "cells", "bounds", "hot_zones", "version",   "standby",  "vlan",  "missing",    NULL,
};

static bool power_of_two(const Reader *reader, Field field, int least, int most, int *integer) {
    return field_integer(reader, field, least, most, integer) &&
           (!(*integer & (*integer - 1)) ||
            FIELD_FAIL(reader, field, "\"%s\" must be a power of 2", field.key));
}

// A list in the model's order, or an object from the model's names to fields.
static bool read_features(const Reader *reader, Field field, const Model *model, Strings *fields) {
    if (!json_is_object(field.value))
        return field_strings(reader, field, fields);
    if (!model->feature_names.count)
        return FIELD_FAIL(reader, field, "the model's features have no names; give a list");
    Strings names = {0};
    EACH (name, model->feature_names)
        PUSH(reader->arena, &names, *name);
    PUSH(reader->arena, &names, NULL);
    if (!field_object(reader, field, names.at))
        return false;
    EACH (name, model->feature_names) {
        PUSH(reader->arena, fields, *name);
        if (!field_string(reader, field_of(field.value, *name), &LAST(*fields)))
            return false;
    }
    return true;
}

// A number that no feature can be, such as -999, is as good as none. From 2^24 up, float32 would
// make its neighbours missing too.
static bool read_missing(const Reader *reader, Field field, int *missing) {
    double number = json_number_value(field.value);
    const char *word = json_string_value(field.value);
    if (!field.value)
        return true;
    if (word ? strcasecmp(word, "nan") != 0 : !json_is_number(field.value) || number >= 0x1p24)
        return field_mismatch(reader, field, "\"nan\" or a number below 16777216");
    *missing = word || number < 0 || number != floor(number) ? MISSING_NONE : (int)number;
    return true;
}

static bool read_inputs(const Reader *reader, json_t *object, const Model *model,
                        ModelOptions *options) {
    Field scope = field_of(object, "flow_scope");
    if (!field_integer(reader, field_of(object, "bits"), 1, MAX_FEATURE_BITS, &options->bits) ||
        !read_features(reader, field_of(object, "features"), model, &options->features) ||
        !read_missing(reader, field_of(object, "missing"), &options->missing) ||
        !field_boolean(reader, field_of(object, "vlan"), &options->parses_vlan) ||
        !power_of_two(reader, field_of(object, "flows"), MIN_FLOWS, MAX_FLOWS, &options->flows) ||
        !field_string(reader, scope, &options->flow_scope))
        return false;
    for (StateScope known = SCOPE_LOCAL; known <= SCOPE_GLOBAL; known++)
        if (string_equal(options->flow_scope, scope_name(known)))
            return true;
    return FIELD_FAIL(reader, scope, "\"flow_scope\" is \"local\", \"per-pair\" or \"global\"");
}

static bool read_labels(const Reader *reader, Field field, Strings *labels) {
    for (size_t i = 0; i < field_count(field); i++) {
        Field item = field_item(field, i);
        const char *label = string_format(reader->arena, "%.15g", json_number_value(item.value));
        if (!json_is_number(item.value) && !field_string(reader, item, &label))
            return false;
        PUSH(reader->arena, labels, label);
    }
    return true;
}

static bool read_outputs(const Reader *reader, json_t *object, ModelOptions *options) {
    Field values = field_of(object, "values"), threshold = field_of(object, "threshold");
    if (values.value && !json_is_object(values.value))
        return field_mismatch(reader, values, "an object that maps classes to numbers");
    const char *label;
    json_t *value;
    json_object_foreach (values.value, label, value) {
        PUSH(reader->arena, &options->values, (ClassValue){label, 0});
        if (!field_integer(reader, (Field){value, values.value, label}, 0, UINT16_MAX,
                           &LAST(options->values).value))
            return false;
    }
    options->is_hybrid = threshold.value;
    return field_string(reader, field_of(object, "result"), &options->result) &&
           read_labels(reader, field_of(object, "drop"), &options->drop) &&
           field_integer(reader, field_of(object, "undecided"), 0, UINT16_MAX,
                         &options->undecided) &&
           field_amount(reader, threshold, 1, &options->threshold);
}

static bool read_zone(Arena *arena, const json_t *ranges, int features, Box *box) {
    *box = (Box){NEW_ARRAY(arena, uint32_t, features), NEW_ARRAY(arena, uint32_t, features)};
    for (int i = 0; i < features; i++) {
        double low, high;
        if (json_unpack(json_array_get(ranges, i), "[FF!]", &low, &high) != 0 || low < 0 ||
            low > high || high > UINT32_MAX)
            return false;
        box->low[i] = (uint32_t)low;
        box->high[i] = (uint32_t)high;
    }
    return json_array_size(ranges) == (size_t)features;
}

static bool read_quadtree(const Reader *reader, json_t *object, const Model *model,
                          ModelOptions *options) {
    Field zones = field_of(object, "hot_zones");
    for (size_t i = 0; i < field_count(zones); i++) {
        Field zone = field_item(zones, i);
        Box box;
        if (json_is_string(zone.value) && string_equal(json_string_value(zone.value), "centres"))
            options->has_hot_centres = true;
        else if (read_zone(reader->arena, zone.value, model->feature_count, &box))
            PUSH(reader->arena, &options->hot_zones, box);
        else
            return FIELD_FAIL(reader, zone,
                              "a hot zone is \"centres\", or a list with [LOW, HIGH] for each of "
                              "the %d features",
                              model->feature_count);
    }
    return field_integer(reader, field_of(object, "backoff"), 0, MAX_FEATURE_BITS,
                         &options->backoff) &&
           field_integer(reader, field_of(object, "cells"), 2, MAX_CELLS, &options->cells);
}

static bool read_versions(const Reader *reader, json_t *object, ModelOptions *options) {
    static const char *const keys[] = {"trees", "depth", "splits", NULL};
    Field field = field_of(object, "bounds");
    Bounds *bounds = &options->bounds;
    bounds->are_declared = field.value;
    return field_boolean(reader, field_of(object, "standby"), &options->is_standby) &&
           field_object(reader, field, keys) &&
           field_integer(reader, field_of(field.value, "trees"), 1, MAX_BOUND_TREES,
                         &bounds->trees) &&
           field_integer(reader, field_of(field.value, "depth"), 1, MAX_BOUND_DEPTH,
                         &bounds->depth) &&
           field_integer(reader, field_of(field.value, "splits"), 1, MAX_SPLITS, &bounds->splits) &&
           field_integer(reader, field_of(object, "version"), 0, INT_MAX, &options->version);
}

bool read_model_options(const Reader *reader, Field field, const Model *model,
                        ModelOptions *options) {
    json_t *object = field.value;
    return field_object(reader, field, KEYS) &&
           field_string(reader, field_of(object, "target"), &options->target) &&
           field_string(reader, field_of(object, "mapping"), &options->mapping) &&
           field_integer(reader, field_of(object, "stages"), 1, MAX_MODEL_STAGES,
                         &options->stages) &&
           field_amount(reader, field_of(object, "error"), INFINITY, &options->error) &&
           power_of_two(reader, field_of(object, "sum_bits"), 16, 128, &options->sum_bits) &&
           read_inputs(reader, object, model, options) && read_outputs(reader, object, options) &&
           read_quadtree(reader, object, model, options) && read_versions(reader, object, options);
}
