// From sums to a class and its confidence. Hardware compares by subtracting and testing the sign.
#include <math.h>

#include "models/sums.h"

enum {
    CURVE_ENTRIES = 1024, // more than any curve takes
    CERTAIN = 4096,       // the odds of the best class, against which the others' are counted
};

Variable verdict_variable(Pipeline *p) {
    return pipeline_variable(p, 16, "meta.verdict");
}

Variable confidence_variable(Pipeline *p) {
    return pipeline_variable(p, 16, "meta.confidence");
}

typedef struct {
    const char *score, *class_index;
} Contender;

// The first of the two wins a tie.
static Contender play(Pipeline *p, Contender first, Contender second, size_t seat, int bits,
                      bool keeps_score, Strings *if_lost) {
    Variable lead = pipeline_variable(p, bits, NAME(p, "meta.lead_%zu", seat));
    Variable winner =
        seat ? pipeline_variable(p, 16, NAME(p, "meta.winner_%zu", seat)) : verdict_variable(p);
    pipeline_line(p, "%s = %s - %s;", lead.name, first.score, second.score);
    if (!string_equal(winner.name, first.class_index))
        pipeline_line(p, "%s = %s;", winner.name, first.class_index);
    const char *best = NULL, *take_score = "";
    if (keeps_score) {
        best = pipeline_variable(p, bits, NAME(p, "meta.best_%zu", seat)).name;
        if (!string_equal(best, first.score))
            pipeline_line(p, "%s = %s;", best, first.score);
        take_score = NAME(p, " %s = %s;", best, second.score);
    }
    PUSH(p->arena, if_lost,
         NAME(p, "if (%s) { %s = %s;%s }", is_negative(p, lead), winner.name, second.class_index,
              take_score));
    return (Contender){best, winner.name};
}

// A knock-out among the sums. Returns the largest, which only hybrid mode keeps.
static Variable find_largest(Pipeline *p, const Sums *sums) {
    size_t count = sums->variables.count;
    int bits = sums->variables.at[0].bits;
    Contender *seats = NEW_ARRAY(p->arena, Contender, count);
    for (size_t i = 0; i < count; i++)
        seats[i] = (Contender){sums->variables.at[i].name, NAME(p, "%zu", i)};
    for (size_t stride = 1; stride < count; stride *= 2) {
        pipeline_reserve(p, 2);
        pipeline_stage(p);
        Strings if_lost = {0};
        bool keeps_score = 2 * stride < count || p->options->is_hybrid;
        for (size_t i = 0; i + stride < count; i += 2 * stride)
            seats[i] = play(p, seats[i], seats[i + stride], i, bits, keeps_score, &if_lost);
        pipeline_stage(p);
        *pipeline_current_stage(p) = if_lost;
    }
    return (Variable){seats[0].score, bits};
}

// The sums hold the pairs' scores negated, so a positive score is a set sign bit.
static Sums count_votes(Pipeline *p, const Sums *pairs) {
    size_t classes = p->model->labels.count;
    Sums votes = sums_create(p, "votes", classes, 16);
    pipeline_reserve(p, 2 + batch_stages(classes - 1));
    pipeline_stage(p);
    EACH (count, votes.variables)
        pipeline_line(p, "%s = 0;", count->name);
    pipeline_stage(p);
    Batch batch = batch_start(p, &votes);
    const Variable *pair = pairs->variables.at;
    for (size_t i = 0; i < classes; i++)
        for (size_t j = i + 1; j < classes; j++) {
            const char *first = batch_term(&batch, i), *second = batch_term(&batch, j);
            pipeline_line(p, "if (%s) { %s 1; %s 0; } else { %s 0; %s 1; }",
                          is_negative(p, *pair++), first, second, first, second);
        }
    batch_finish(&batch);
    return votes;
}

// A table that follows a function of a signed key, which only rises or only falls on each side
// of 0.
typedef struct {
    Table *table;
    double (*function)(double x);
    double unit; // the key's value for an x of 1
    double tolerance;
} Curve;

static double curve_at(const Curve *curve, Wide key) {
    int bits = curve->table->keys.at[0].bits;
    double x = key >> (bits - 1) ? -(double)(-key & low_ones(bits)) : (double)key;
    return curve->function(x / curve->unit);
}

static void add_curve(Pipeline *p, const Curve *curve, Wide low, int free_bits) {
    double first = curve_at(curve, low), last = curve_at(curve, low + low_ones(free_bits));
    if (free_bits > 0 && fabs(first - last) > curve->tolerance) {
        add_curve(p, curve, low, free_bits - 1);
        add_curve(p, curve, low + low_ones(free_bits - 1) + 1, free_bits - 1);
        return;
    }
    Wide value = (Wide)lround((first + last) / 2);
    if (value)
        table_add(p, curve->table, curve->table->actions.at[0], &(Match){low, ~low_ones(free_bits)},
                  &value);
}

static void fill_curve(Pipeline *p, Variable key, Curve curve) {
    PUSH(p->arena, &curve.table->keys, key);
    curve.table->is_ternary = true;
    curve.table->bound = CURVE_ENTRIES;
    add_curve(p, &curve, 0, key.bits - 1);
    add_curve(p, &curve, low_ones(key.bits - 1) + 1, key.bits - 1);
}

static void look_up_percent(Pipeline *p, Variable key, double (*function)(double), double unit) {
    pipeline_step(p);
    Table *table = pipeline_table(p, "percent");
    action_set(p, table_action(p, table, "set"), confidence_variable(p));
    fill_curve(p, key, (Curve){table, function, unit, 0.5});
}

static double percent_of_share(double share) {
    return 100 * fmin(fmax(share, 0), 1);
}

static double percent_of_lead(double lead) {
    return percent_of_share((1 + fabs(lead)) / 2);
}

static double percent_of_log_odds(double lead) {
    return 100 / (1 + exp(-fabs(lead)));
}

static double percent_of_odds(double total) {
    return 100 / fmax(total, 1);
}

static double odds_of_lag(double lag) {
    return lag < 0 ? 0 : CERTAIN * exp(-lag);
}

// The best class's probability is 1 over the total of e^(score - best).
static void look_up_softmax(Pipeline *p, const Sums *sums, Variable best, double unit) {
    size_t count = sums->variables.count;
    Sums odds = sums_create(p, "odds", 1, 32);
    Sums lags = sums_create(p, "lag", count, best.bits);
    pipeline_reserve(p, 2 + batch_stages(count));
    pipeline_stage(p);
    pipeline_line(p, "%s = 0;", odds.variables.at[0].name);
    for (size_t i = 0; i < count; i++)
        pipeline_line(p, "%s = %s - %s;", lags.variables.at[i].name, best.name,
                      sums->variables.at[i].name);
    pipeline_stage(p);
    Batch batch = batch_start(p, &odds);
    for (size_t i = 0; i < count; i++)
        fill_curve(p, lags.variables.at[i],
                   (Curve){batch_table(&batch, NAME(p, "odds_of_%zu", i), NULL), odds_of_lag, unit,
                           CERTAIN / 128.0});
    batch_finish(&batch);
    look_up_percent(p, odds.variables.at[0], percent_of_odds, CERTAIN);
}

void decide(Pipeline *p, const Sums *sums) {
    bool is_softmax = p->model->link == LINK_SOFTMAX;
    double unit = (double)sums->scale * p->model->divisor;
    if (sums->kind == SUMS_OF_DIFFERENCE) {
        Variable lead = sums->variables.at[0];
        if (p->options->is_hybrid)
            look_up_percent(p, lead, is_softmax ? percent_of_log_odds : percent_of_lead, unit);
        else
            pipeline_step(p);
        pipeline_line(p, "if (%s) { meta.verdict = 1; } else { %s = 0; }", is_negative(p, lead),
                      verdict_variable(p).name);
    } else if (p->model->decision == DECIDE_PAIRS) {
        Sums votes = count_votes(p, sums);
        find_largest(p, &votes);
    } else if (sums->kind == SUMS_OF_SCORES) {
        Variable best = find_largest(p, sums);
        if (p->options->is_hybrid && is_softmax)
            look_up_softmax(p, sums, best, unit);
        else if (p->options->is_hybrid)
            look_up_percent(p, best, percent_of_share, unit);
    }
}
