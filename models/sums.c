#include "models/sums.h"

#include <math.h>

__extension__ typedef __int128 SignedWide;

enum {
    ACTION_BUS_BITS = 768, // of Tofino's 1,024, since the compiler does not fill it
    NARROWEST_SUM = 16,
    WIDEST_SUM = 128,
    // One entry can be larger than any sum, and must still fit a Wide on its way to the table.
    MOST_SIGNIFICANT_BITS = 120,
};

Sums sums_create(Pipeline *p, const char *name, size_t count, int bits) {
    Sums sums = {.scale = 1};
    for (size_t i = 0; i < count; i++)
        PUSH(p->arena, &sums.variables,
             pipeline_variable(p, bits, NAME(p, "meta.%s_%zu", name, i)));
    return sums;
}

// The most fraction bits with which the difference of two scores fits, roundings and ties included.
static int finest_fraction(const Model *model, long double reach, int terms, int bits) {
    long double spread = model->has_ties ? (long double)model->base.count : 0;
    long double room = ldexpl(1, MIN(bits, MOST_SIGNIFICANT_BITS) - 1) - (terms + 1) * (spread + 2);
    long double widest = 2 * reach + spread * model->tie_margin;
    return room < 1 ? INT16_MIN : widest > 0 ? ilogbl(room / widest) : 0;
}

bool sums_for_scores(Pipeline *p, long double reach, int terms, double error, Sums *sums) {
    const Model *model = p->model;
    bool gives_values = model->decision == DECIDE_VALUES;
    // Receivers rely on the values' scale, so under bounds it must not depend on the model.
    if (gives_values)
        error = p->options->bounds.are_declared || !error ? 1e-4 : fmin(error, 1e-4);
    error = p->options->error ? p->options->error : error;
    int needed = error > 0 ? (int)ceil(log2(terms / error)) : 0;
    int bits = p->options->sum_bits ? p->options->sum_bits : NARROWEST_SUM;
    while (!isfinite(reach) || finest_fraction(model, reach, terms, bits) < needed) {
        if (bits == WIDEST_SUM || p->options->sum_bits)
            return PIPELINE_FAIL(
                p,
                "scores reach %.3Lg, so sums of %d bits cannot hold them to within "
                "%.3g; allow a larger \"error\", or use fewer feature bits",
                reach, bits, error);
        bits *= 2;
    }
    int fraction = gives_values ? needed : finest_fraction(model, reach, terms, bits);
    bool is_difference = model->decision == DECIDE_LARGEST && model->base.count == 2;
    *sums = sums_create(p, "sum", is_difference ? 1 : model->base.count, bits);
    sums->kind = is_difference ? SUMS_OF_DIFFERENCE : SUMS_OF_SCORES;
    sums->scale = ldexpl(model->decision == DECIDE_PAIRS ? -1 : 1, fraction);
    sums->terms = terms;
    p->out->sum_bits = bits;
    p->out->fraction_bits = fraction;
    p->out->error = ldexp(terms, -fraction);
    return true;
}

static Wide rounded(const Sums *sums, long double score) {
    return (Wide)(SignedWide)rintl(score * sums->scale);
}

void sums_round(const Sums *sums, const long double *scores, Wide *values) {
    for (size_t i = 0; i < sums->variables.count; i++)
        values[i] = rounded(sums, scores[i]);
    if (sums->kind == SUMS_OF_DIFFERENCE)
        values[0] -= rounded(sums, scores[1]);
}

// Equal scores can round apart. Each class starts further back than the one before by as much as
// that can amount to, so that the first of them still wins.
void sums_round_base(const Pipeline *p, const Sums *sums, const long double *scores, Wide *values) {
    sums_round(sums, scores, values);
    if (!p->model->has_ties)
        return;
    Wide handicap = rounded(sums, p->model->tie_margin) + (Wide)sums->terms;
    if (sums->kind == SUMS_OF_DIFFERENCE)
        values[0] += handicap;
    for (size_t i = 1; i < sums->variables.count; i++)
        values[i] -= i * handicap;
}

void sums_start(Pipeline *p, const Sums *sums, const Wide *values) {
    Table *table = pipeline_table(p, "intercepts");
    Action *action = table_action(p, table, "set");
    EACH (sum, sums->variables)
        action_set(p, action, *sum);
    table_add(p, table, action, NULL, values);
}

Batch batch_start(Pipeline *p, const Sums *sums) {
    return (Batch){p, sums, NEW_ARRAY(p->arena, Strings, sums->variables.count)};
}

// The first term goes straight into the sum.
const char *batch_term(Batch *batch, size_t sum) {
    Pipeline *p = batch->p;
    Variable total = batch->sums->variables.at[sum];
    Strings *terms = &batch->terms[sum];
    if (!terms->count) {
        PUSH(p->arena, terms, total.name);
        return NAME(p, "%s = %s +", total.name, total.name);
    }
    const char *name = NAME(p, "%s_term_%zu", total.name, terms->count);
    PUSH(p->arena, terms, pipeline_variable(p, total.bits, name).name);
    return NAME(p, "%s =", name);
}

Table *batch_table(Batch *batch, const char *name, const bool *touches) {
    Table *table = pipeline_table(batch->p, name);
    Action *action = table_action(batch->p, table, "add");
    for (size_t i = 0; i < batch->sums->variables.count; i++)
        if (!touches || touches[i])
            action_take(batch->p, action, batch->sums->variables.at[i].bits, batch_term(batch, i));
    return table;
}

void batch_add(const Batch *batch, Table *table, const bool *touches, const Match *keys,
               const Wide *values) {
    Wide parameters[MAX_SUMS];
    size_t count = 0;
    for (size_t i = 0; i < batch->sums->variables.count; i++)
        if (!touches || touches[i])
            parameters[count++] = values[i];
    table_add(batch->p, table, table->actions.at[0], keys, parameters);
}

bool adds_nothing(const Sums *sums, const Wide *values) {
    for (size_t i = 0; i < sums->variables.count; i++)
        if (values[i])
            return false;
    return true;
}

void batch_finish(Batch *batch) {
    size_t most = 0;
    for (size_t sum = 0; sum < batch->sums->variables.count; sum++)
        most = MAX(most, batch->terms[sum].count);
    for (size_t stride = 1; stride < most; stride *= 2) {
        pipeline_stage(batch->p);
        for (size_t sum = 0; sum < batch->sums->variables.count; sum++) {
            const char **terms = batch->terms[sum].at;
            for (size_t i = 0; i + stride < batch->terms[sum].count; i += 2 * stride)
                pipeline_line(batch->p, "%s = %s + %s;", terms[i], terms[i], terms[i + stride]);
        }
    }
}

int batch_stages(size_t terms) {
    return terms > 1 ? 64 - __builtin_clzll(terms - 1) : 0;
}

// A stage holds 16 tables, and choosing between two versions of one takes three. In hardware, the
// parameters of all their actions share one bus.
size_t batch_capacity(const Pipeline *p, const Sums *sums, const bool *touches, int stages) {
    bool has_versions = p->options->bounds.are_declared;
    int bits = 0;
    for (size_t i = 0; p->target->is_hardware && i < sums->variables.count; i++)
        bits += !touches || touches[i] ? sums->variables.at[i].bits << has_versions : 0;
    int tables = 1 << MIN(MAX(stages, 0), has_versions ? 2 : 4);
    return (size_t)MAX(MIN(tables, ACTION_BUS_BITS / MAX(bits, 1)), 1);
}
