#include "models/mappings/mappings.h"

int container_bits(const Variable *variables, size_t count) {
    int bits = 8;
    for (size_t i = 0; i < count; i++)
        while (bits < variables[i].bits)
            bits *= 2;
    return bits;
}

Strings widen_features(Pipeline *p, int bits) {
    Strings copies = {0};
    for (int i = 0; p->target->is_hardware && i < p->model->feature_count; i++) {
        if (p->features[i].bits == bits)
            continue;
        const char *wide = pipeline_variable(p, bits, NAME(p, "meta.wide_%d", i)).name;
        PUSH(p->arena, &copies, NAME(p, "%s = (bit<%d>) %s;", wide, bits, p->features[i].name));
        p->features[i].name = wide;
    }
    return copies;
}

Box whole_space(const Pipeline *p) {
    int count = p->model->feature_count;
    Box box = {NEW_ARRAY(p->arena, uint32_t, count), NEW_ARRAY(p->arena, uint32_t, count)};
    for (int i = 0; i < count; i++)
        box.high[i] = (uint32_t)low_ones(p->features[i].bits);
    return box;
}

// Asking the model itself keeps every rounding of its scalers and of float32.
int64_t last_at_most(const Model *model, int feature, double limit, int64_t low, int64_t high) {
    for (low--; low < high;) {
        int64_t middle = low + (high - low + 1) / 2;
        if (model_scale(model, feature, (uint32_t)middle) <= limit)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
