// Lookup-based models: each score is a sum of polynomials, one for each feature, and tables hold
// their values.
//
// A wide feature is looked up a byte at a time, which loses nothing: a multiple of x is the sum of
// the multiples of its bytes, and the products of two bytes in x^2 come from a table on their sum,
// since 2ab = (a + b)^2 - a^2 - b^2.
#include <math.h>

#include "models/mappings/mappings.h"

// square * x^2 + slope * x, where x is the feature as the packet has it.
typedef struct {
    long double square, slope;
} Polynomial;

typedef struct {
    int feature;
    int byte, other_byte; // the table is on their sum; `other_byte` is -1 if there is just one
} Lookup;

typedef struct {
    Pipeline *p;
    size_t scores;
    Polynomial *polynomials; // by feature, then by score
    long double base[MAX_SCORES];
    VEC(Lookup) lookups;
} Tabulator;

static Polynomial *polynomials_of(const Tabulator *t, int feature) {
    return &t->polynomials[feature * t->scores];
}

// Folds the scalers into the terms.
static void expand_feature(Tabulator *t, int feature) {
    const Model *model = t->p->model;
    long double factor = 1, offset = 0;
    EACH (scaler, model->scalers) {
        long double ratio = (long double)scaler->multiply[feature] / scaler->divide[feature];
        factor *= ratio;
        offset = (offset - scaler->subtract[feature]) * ratio + scaler->add[feature];
    }
    for (size_t score = 0; score < t->scores; score++) {
        Term term = model->terms.at[score * model->feature_count + feature];
        long double away = offset - term.centre;
        polynomials_of(t, feature)[score] = (Polynomial){
            term.curvature * factor * factor, (term.weight + 2 * term.curvature * away) * factor};
        t->base[score] += term.weight * offset + term.curvature * away * away;
    }
}

// Only the differences pick the class, and they can be far smaller than the scores.
static void subtract_first_score(Tabulator *t) {
    for (size_t score = t->scores; score-- > 0;) {
        t->base[score] -= t->base[0];
        for (int feature = 0; feature < t->p->model->feature_count; feature++) {
            Polynomial *all = polynomials_of(t, feature);
            all[score] =
                (Polynomial){all[score].square - all[0].square, all[score].slope - all[0].slope};
        }
    }
}

static int byte_count(const Tabulator *t, int feature) {
    return (t->p->features[feature].bits + 7) / 8;
}

static int byte_bits(const Tabulator *t, int feature, int byte) {
    return MIN(t->p->features[feature].bits - 8 * byte, 8);
}

static void list_lookups(Tabulator *t) {
    bool has_squares = false;
    EACH (term, t->p->model->terms)
        has_squares |= term->curvature != 0;
    for (int feature = 0; feature < t->p->model->feature_count; feature++)
        for (int byte = 0; byte < byte_count(t, feature); byte++)
            for (int other = -1; other < (has_squares ? byte : 0); other++)
                PUSH(t->p->arena, &t->lookups, (Lookup){feature, byte, other});
}

// The usual error is small beside the scores' range, beside a step of the steepest feature, and
// beside log-odds of 1.
static bool choose_sums(const Tabulator *t, Sums *sums) {
    long double reach = 0, steepest = 0;
    for (size_t score = 0; score < t->scores; score++) {
        long double most = fabsl(t->base[score]);
        for (int feature = 0; feature < t->p->model->feature_count; feature++) {
            Polynomial polynomial = polynomials_of(t, feature)[score];
            long double x = (long double)low_ones(t->p->features[feature].bits);
            most += fabsl(polynomial.square) * x * x + fabsl(polynomial.slope) * x;
            steepest = fmaxl(steepest, fabsl(polynomial.square) + fabsl(polynomial.slope));
        }
        reach = fmaxl(reach, most);
    }
    double error = (double)fminl(1e-6 * reach, 1e-2 * steepest);
    if (t->p->model->link == LINK_SOFTMAX)
        error = fmin(error, 1e-4);
    return sums_for_scores(t->p, reach, (int)t->lookups.count + 1, error, sums);
}

// What the lookup's key is multiplied by, and its square, in x and in x^2.
static Polynomial place_values(const Tabulator *t, Lookup lookup) {
    long double place = ldexpl(1, 8 * lookup.byte), others = 0;
    if (lookup.other_byte >= 0)
        return (Polynomial){ldexpl(place, 8 * lookup.other_byte), 0};
    for (int byte = 0; byte < byte_count(t, lookup.feature); byte++)
        others += byte == lookup.byte ? 0 : ldexpl(1, 8 * byte);
    return (Polynomial){place * (place - others), place};
}

static void add_table(const Tabulator *t, Batch *batch, Lookup lookup, Variable key) {
    Pipeline *p = t->p;
    const char *name = NAME(p, "feature_%d", lookup.feature);
    if (byte_count(t, lookup.feature) > 1)
        name = NAME(p, "%s_byte_%d", name, lookup.byte);
    if (lookup.other_byte >= 0)
        name = NAME(p, "%s_and_%d", name, lookup.other_byte);
    Table *table = batch_table(batch, name, NULL);
    PUSH(p->arena, &table->keys, key);
    table->bound = (size_t)low_ones(byte_bits(t, lookup.feature, lookup.byte)) +
                   (lookup.other_byte >= 0 ? UINT8_MAX : 0);
    Polynomial place = place_values(t, lookup), *polynomials = polynomials_of(t, lookup.feature);
    for (size_t x = 1; x <= table->bound && !pipeline_is_full(p); x++) {
        long double scores[MAX_SCORES];
        Wide values[MAX_SCORES];
        for (size_t i = 0; i < t->scores; i++)
            scores[i] = polynomials[i].square * (place.square * x * x) +
                        polynomials[i].slope * (place.slope * x);
        sums_round(batch->sums, scores, values);
        if (!adds_nothing(batch->sums, values))
            batch_add(batch, table, NULL, &(Match){.value = x}, values);
    }
}

static Variable copy_byte(const Tabulator *t, int feature, int byte, const char *name) {
    pipeline_line(t->p, "%s = (bit<16>) %s[%d:%d];", name, t->p->features[feature].name,
                  8 * byte + byte_bits(t, feature, byte) - 1, 8 * byte);
    return pipeline_variable(t->p, 16, name);
}

// The stages that it takes to make the lookup's key.
static int key_stages(const Tabulator *t, Lookup lookup) {
    return (byte_count(t, lookup.feature) > 1) + (lookup.other_byte >= 0);
}

static void add_batch(const Tabulator *t, const Sums *sums, size_t first, size_t count) {
    Pipeline *p = t->p;
    const Lookup *lookups = &t->lookups.at[first];
    int stages = first == 0;
    for (size_t i = 0; i < count; i++)
        stages = MAX(stages, key_stages(t, lookups[i]));
    pipeline_reserve(p, stages + 1 + batch_stages(count));
    if (stages)
        pipeline_stage(p);
    if (first == 0) {
        Wide base[MAX_SCORES];
        sums_round_base(p, sums, t->base, base);
        sums_start(p, sums, base);
    }
    Variable *keys = NEW_ARRAY(p->arena, Variable, count);
    Strings additions = {0};
    for (size_t i = 0; i < count; i++) {
        Lookup lookup = lookups[i];
        keys[i] = key_stages(t, lookup)
                      ? copy_byte(t, lookup.feature, lookup.byte, NAME(p, "meta.byte_%zu", i))
                      : p->features[lookup.feature];
        if (lookup.other_byte >= 0)
            PUSH(p->arena, &additions,
                 NAME(p, "%s = %s + %s;", keys[i].name, keys[i].name,
                      copy_byte(t, lookup.feature, lookup.other_byte, NAME(p, "meta.other_%zu", i))
                          .name));
    }
    if (additions.count) {
        pipeline_stage(p);
        *pipeline_current_stage(p) = additions;
    }
    pipeline_stage(p);
    Batch batch = batch_start(p, sums);
    for (size_t i = 0; i < count; i++)
        add_table(t, &batch, lookups[i], keys[i]);
    batch_finish(&batch);
}

bool map_terms(Pipeline *p, Sums *sums) {
    const Model *model = p->model;
    Tabulator t = {p, model->base.count,
                   .polynomials = NEW_ARRAY(p->arena, Polynomial, model->terms.count)};
    for (size_t score = 0; score < t.scores; score++)
        t.base[score] = model->base.at[score];
    for (int feature = 0; feature < model->feature_count; feature++)
        expand_feature(&t, feature);
    if (model->decision == DECIDE_LARGEST && model->link != LINK_IDENTITY)
        subtract_first_score(&t);
    list_lookups(&t);
    if (!choose_sums(&t, sums))
        return false;
    int preparing = 1;
    EACH (lookup, t.lookups)
        preparing = MAX(preparing, key_stages(&t, *lookup));
    size_t most = batch_capacity(p, sums, NULL, p->options->stages - 1 - preparing);
    for (size_t first = 0; first < t.lookups.count && !pipeline_is_full(p); first += most)
        add_batch(&t, sums, first, MIN(most, t.lookups.count - first));
    return true;
}
