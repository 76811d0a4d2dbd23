// What a switch does with the answer: sets a field, drops the packet, or sends it back.
#include <math.h>
#include <stdlib.h>

#include "models/features.h"
#include "models/sums.h"

static bool is_result(const Pipeline *p, const char *name) {
    return string_equal(p->out->result, name);
}

// Sets `field` to where the class goes, and leaves it without a name if it goes nowhere.
static bool choose_result(Pipeline *p, bool may_be_undecided, Variable *field) {
    bool only_drops = p->options->drop.count && !may_be_undecided;
    const char *usual = p->has_feature_header ? "header" : only_drops ? "none" : "ipv4.dscp";
    const char *name = p->out->result = p->options->result ? p->options->result : usual;
    const PacketField *chosen = packet_field(name);
    if (is_result(p, "none"))
        return only_drops ||
               PIPELINE_FAIL(p, "\"result\" can be \"none\" only if \"drop\" names a class and no "
                                "packet needs marking for a back end");
    if (p->has_feature_header) {
        *field = (Variable){"hdr.features.verdict", 16};
        return is_result(p, "header") || is_result(p, "reply") ||
               PIPELINE_FAIL(p,
                             "with a feature header, \"result\" is \"header\", \"reply\" or "
                             "\"none\"; to use '%s', name the packet's fields in \"features\"",
                             name);
    }
    if (!chosen || !chosen->takes_result)
        return PIPELINE_FAIL(p,
                             "with features from the packet's fields, \"result\" is \"ipv4.dscp\", "
                             "\"ipv4.ecn\", \"ipv4.id\" or \"none\", not '%s'",
                             name);
    *field = (Variable){NAME(p, "hdr.%s", chosen->name), chosen->bits};
    p->changes_ipv4 = true;
    return true;
}

static bool find_class(const Pipeline *p, const char *label, size_t *index) {
    Text known = {.arena = p->arena};
    for (*index = 0; *index < p->model->labels.count; ++*index) {
        if (string_equal(p->model->labels.at[*index], label))
            return true;
        text_printf(&known, "%s%s", *index ? ", " : "", p->model->labels.at[*index]);
    }
    return PIPELINE_FAIL(p, "the model has no class '%s'; its classes are %s", label,
                         text_string(&known));
}

// Labels stand for themselves if they all fit the field. Otherwise classes are numbered from 0.
static void choose_usual_values(Pipeline *p, int most) {
    size_t count = p->model->labels.count;
    int *values = p->out->class_values = NEW_ARRAY(p->arena, int, count);
    bool labels_fit = true;
    for (size_t i = 0; i < count; i++) {
        char *end;
        double number = strtod(p->model->labels.at[i], &end);
        labels_fit &= end > p->model->labels.at[i] && !*end && number >= 0 && number < most &&
                      number == floor(number);
        values[i] = labels_fit ? (int)number : 0;
    }
    for (size_t i = 0; !labels_fit && i < count; i++)
        values[i] = (int)i;
}

static bool choose_values(Pipeline *p, Variable field, bool may_be_undecided) {
    int most = field.name ? (int)low_ones(field.bits) : UNDECIDED;
    choose_usual_values(p, most);
    int *values = p->out->class_values;
    EACH (given, p->options->values) {
        size_t index;
        if (!find_class(p, given->label, &index))
            return false;
        values[index] = given->value;
    }
    int undecided = p->out->undecided = p->options->undecided < 0 ? most : p->options->undecided;
    for (size_t i = 0; i < p->model->labels.count; i++) {
        if (MAX(values[i], undecided) > most)
            return PIPELINE_FAIL(p, "the value %d does not fit %s, which holds at most %d",
                                 MAX(values[i], undecided), p->out->result, most);
        if (may_be_undecided && values[i] == undecided)
            return PIPELINE_FAIL(p, "class '%s' and undecided packets would both be marked %d",
                                 p->model->labels.at[i], undecided);
    }
    return true;
}

static void apply_threshold(Pipeline *p) {
    pipeline_variable(p, 16, "meta.shortfall");
    pipeline_reserve(p, 2);
    pipeline_stage(p);
    Table *table = pipeline_setting(p, "threshold");
    Action *action = table_action(p, table, "set");
    const char *least = action_parameter(p, action, 16);
    PUSH(p->arena, &action->body,
         NAME(p, "meta.shortfall = %s |-| %s;", least, confidence_variable(p).name));
    table->miss_value = (int)lround(100 * p->options->threshold);
    if (!p->options->version) // a later version leaves the operator's setting alone
        table_add(p, table, action, NULL, &(Wide){(Wide)table->miss_value});
    pipeline_stage(p);
    pipeline_line(p, "if (meta.shortfall != 0) { meta.verdict = %d; }", UNDECIDED);
}

static void add_reply(Pipeline *p, Strings *lines) {
    PUSH(p->arena, lines, "bit<48> sender = hdr.ethernet.source;");
    PUSH(p->arena, lines, "hdr.ethernet.source = hdr.ethernet.destination;");
    PUSH(p->arena, lines, "hdr.ethernet.destination = sender;");
    PUSH(p->arena, lines, p->target->reply);
}

static bool add_result_table(Pipeline *p, Variable field) {
    size_t classes = p->model->labels.count;
    bool *drops = NEW_ARRAY(p->arena, bool, classes);
    EACH (label, p->options->drop) {
        size_t index;
        if (!find_class(p, *label, &index))
            return false;
        drops[index] = true;
    }
    Table *table = pipeline_table(p, "result");
    PUSH(p->arena, &table->keys, verdict_variable(p));
    table->bound = classes;
    Action *defer = table_action(p, table, "defer"), *mark = table_action(p, table, "mark");
    Action *drop = p->options->drop.count ? table_action(p, table, "drop") : NULL;
    if (field.name) {
        PUSH(p->arena, &defer->body, NAME(p, "%s = %d;", field.name, p->out->undecided));
        action_set(p, mark, field);
    }
    if (is_result(p, "reply"))
        add_reply(p, &mark->body);
    if (drop)
        PUSH(p->arena, &drop->body, p->target->drop);
    for (size_t i = 0; i < classes; i++)
        table_add(p, table, drop && drops[i] ? drop : mark, &(Match){.value = i},
                  &(Wide){p->out->class_values[i]});
    return true;
}

bool act_on_verdict(Pipeline *p, bool may_be_undecided) {
    Variable field = {0};
    may_be_undecided |= p->options->is_hybrid;
    if (!choose_result(p, may_be_undecided, &field) || !choose_values(p, field, may_be_undecided))
        return false;
    PUSH(p->arena, &p->answers, (Variable){"verdict", 16});
    PUSH(p->arena, &p->answers, (Variable){"confidence", 16});
    if (p->options->is_hybrid)
        apply_threshold(p);
    pipeline_step(p);
    if (p->options->is_hybrid && p->has_feature_header)
        pipeline_line(p, "hdr.features.confidence = meta.confidence;");
    return add_result_table(p, field);
}

bool write_values(Pipeline *p, const Sums *sums) {
    if (!p->has_feature_header || p->options->drop.count || p->options->values.count)
        return PIPELINE_FAIL(p,
                             "this model gives values, not classes, so it needs a feature header "
                             "and takes no \"drop\" or \"values\"");
    if (!choose_result(p, false, &(Variable){0}))
        return false;
    pipeline_step(p);
    EACH (sum, sums->variables) {
        const char *name = NAME(p, "v%td", sum - sums->variables.at);
        const char *copy = NAME(p, "hdr.features.%s = %s;", name, sum->name);
        PUSH(p->arena, &p->answers, (Variable){name, sum->bits});
        if (p->model->clips_negatives)
            copy = NAME(p, "if (%s) { hdr.features.%s = 0; } else { %s }", is_negative(p, *sum),
                        name, copy);
        pipeline_line(p, "%s", copy);
    }
    if (is_result(p, "reply"))
        add_reply(p, pipeline_current_stage(p));
    return true;
}
