#include "job/model/report.h"

#include "job/to_json.h"

const Slicing *model_slice(Arena *arena, const CompiledModel *compiled, Diagnostics *diagnostics) {
    const P4Program *program = model_read_program(arena, compiled, diagnostics);
    return program ? slicer_slice(arena, program, diagnostics) : NULL;
}

static bool is_carried(const Slicing *slicing, const char *name) {
    EACH (value, slicing->carried)
        if (string_equal(value->name, name))
            return true;
    return false;
}

// Tofino's compiler would pack these fields together, and two tables cannot write one container in
// a stage. Where a carried one lies is left to code generation.
static void append_pragmas(Text *text, const CompiledModel *compiled, const Slicing *slicing) {
    EACH (name, compiled->odd_variables)
        if (!is_carried(slicing, *name))
            text_printf(text, "@pa_solitary(\"ingress\", \"%s\")\n", *name);
}

const char *model_marked_program(Arena *arena, const CompiledModel *compiled,
                                 const Slicing *slicing) {
    Text text = {.arena = arena};
    const char *program = slicing->segments.at[0].place.source->text,
               *rest = strstr(program, "struct metadata_t");
    text_append_bytes(&text, program, (size_t)(rest - program));
    append_pragmas(&text, compiled, slicing);
    for (size_t i = 0; i < slicing->segments.count; i++) {
        const char *end = strchr(program + slicing->segments.at[i].place.offset, '\n');
        Estimate needs = slicing->facts[i].estimate;
        text_printf(&text, "%.*s @!stage, %d!@ @!memory, %.15g!@", (int)(end - rest), rest,
                    needs.stages, needs.memory);
        rest = end;
    }
    text_append(&text, rest);
    return text_string(&text);
}

Estimate model_total_needs(const Slicing *slicing) {
    Estimate total = {0};
    for (size_t i = 0; i < slicing->segments.count; i++) {
        total.stages += slicing->facts[i].estimate.stages;
        total.memory += slicing->facts[i].estimate.memory;
    }
    return total;
}

static json_t *features_to_json(const Model *model, const CompiledModel *compiled) {
    json_t *list = json_array();
    for (int i = 0; i < model->feature_count; i++)
        json_array_append_new(
            list,
            json_pack("{so* ss si}", "name",
                      model->feature_names.count ? text_to_json(model->feature_names.at[i]) : NULL,
                      "field", compiled->fields.at[i], "bits", compiled->bits[i]));
    return list;
}

static json_t *result_to_json(const Model *model, const CompiledModel *compiled) {
    if (model->decision == DECIDE_VALUES)
        return json_pack("{ss si}", "to", compiled->result, "values", (int)model->base.count);
    json_t *classes = json_array();
    for (size_t i = 0; i < model->labels.count; i++)
        json_array_append_new(classes,
                              json_pack("{so si}", "label", text_to_json(model->labels.at[i]),
                                        "value", compiled->class_values[i]));
    return json_pack("{ss so si}", "to", compiled->result, "classes", classes, "undecided",
                     compiled->undecided);
}

static json_t *agreement_to_json(const Model *model, const Agreement *agreement) {
    double decided = (double)agreement->decided;
    json_t *object =
        json_pack("{sI sI sI so so}", "rows", (json_int_t)agreement->rows, "decided",
                  (json_int_t)agreement->decided, "agreeing", (json_int_t)agreement->agreeing,
                  "decided_share", number_to_json(decided / (double)agreement->rows), "agreement",
                  number_to_json((double)agreement->agreeing / decided));
    if (agreement->has_labels)
        json_object_set_new(object, "accuracy", number_to_json((double)agreement->right / decided));
    if (model->decision == DECIDE_VALUES)
        json_object_set_new(object, "largest_error", number_to_json(agreement->largest_error));
    return object;
}

json_t *model_report(const Model *model, const ModelOptions *options, json_t *stated,
                     const CompiledModel *compiled, const Slicing *slicing,
                     const Agreement *agreement) {
    json_t *segments = json_array(), *tables = json_object();
    for (int i = 0; i < (int)slicing->segments.count; i++)
        json_array_append_new(segments, segment_to_json(&slicing->segments, i));
    EACH (table, compiled->tables)
        json_object_set_new(tables, table->name, json_integer((json_int_t)table->entries));
    Estimate total = model_total_needs(slicing);
    json_t *report =
        json_pack("{si so ss ss sO si sI si so so so}", "format", MODEL_REPORT_FORMAT, "model",
                  text_to_json(model->name), "mapping", compiled->mapping, "target",
                  options->target, "options", stated, "version", options->version, "entries",
                  (json_int_t)compiled->entry_count, "stages", total.stages, "memory",
                  number_to_json(total.memory), "features", features_to_json(model, compiled),
                  "result", result_to_json(model, compiled));
    if (compiled->sum_bits)
        json_object_set_new(report, "sums",
                            json_pack("{si si so}", "bits", compiled->sum_bits, "fraction_bits",
                                      compiled->fraction_bits, "error",
                                      number_to_json(compiled->error)));
    if (compiled->decided_space >= 0)
        json_object_set_new(report, "decided_space", number_to_json(compiled->decided_space));
    if (agreement)
        json_object_set_new(report, "check", agreement_to_json(model, agreement));
    json_object_set_new(report, "segments", segments);
    json_object_set_new(report, "tables", tables);
    return report;
}
