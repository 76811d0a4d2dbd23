// Writes the pipeline as P4.
#include "models/pipeline.h"

extern const char model_feature_headers_template[], model_feature_states_template[];
extern const char model_packet_headers_template[], model_packet_states_template[];
extern const char model_vlan_state_template[];

static void render_action(Text *out, const Action *action) {
    text_printf(out, "action %s(", action->name);
    EACH (parameter, action->parameters)
        text_printf(out, "%sbit<%d> %s", parameter == action->parameters.at ? "" : ", ",
                    parameter->bits, parameter->name);
    text_append(out, action->body.count ? ") {\n" : ") {");
    EACH (line, action->body)
        text_printf(out, "    %s\n", *line);
    text_append(out, "}\n");
}

static void render_table(Text *out, const Table *table, const char *name) {
    text_printf(out, "table %s {\n", name);
    if (table->keys.count) {
        text_append(out, "    key = {\n");
        EACH (key, table->keys)
            text_printf(out, "        %s: %s;\n", key->name,
                        table->is_ternary ? "ternary" : "exact");
        text_printf(out, "    }\n    size = %zu;\n", table_size(table));
    }
    text_append(out, "    actions = {");
    EACH (action, table->actions)
        text_printf(out, " %s;", (*action)->name);
    const Action *first = table->actions.at[0];
    text_printf(out, " }\n    default_action = %s(", first->name);
    for (size_t i = 0; i < first->parameters.count; i++)
        text_printf(out, "%s%d", i ? ", " : "", table->miss_value);
    text_append(out, ");\n}\n");
}

static const char *metadata_fields(const Pipeline *p) {
    Text out = {.arena = p->arena};
    EACH (variable, p->variables)
        text_printf(&out, "bit<%d> %s;\n", variable->bits, variable->name + strlen("meta."));
    return text_string(&out);
}

static const char *declarations(const Pipeline *p) {
    Text out = {.arena = p->arena};
    text_append(&out, text_string(&p->externs));
    EACH (table, p->tables) {
        text_append(&out, "\n");
        EACH (action, (*table)->actions)
            render_action(&out, *action);
        for (int version = 0; version <= (*table)->has_versions; version++)
            render_table(&out, *table, table_version_name(p, *table, version));
    }
    return text_string(&out);
}

// Joins neighbours evenly until a job can hold them all.
static void limit_segments(Pipeline *p) {
    size_t count = p->segments.count, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i * MAX_MODEL_SEGMENTS / count >= kept)
            p->segments.at[kept++] = p->segments.at[i];
        else
            EACH (stage, p->segments.at[i])
                PUSH(p->arena, &p->segments.at[kept - 1], *stage);
    p->segments.count = kept;
}

static const char *segments(Pipeline *p) {
    limit_segments(p);
    Text out = {.arena = p->arena};
    for (size_t id = 0; id < p->segments.count; id++) {
        text_printf(&out, "%s// @!slice, %zu!@ @!position, control-apply!@\n", id ? "\n" : "", id);
        EACH (stage, p->segments.at[id])
            EACH (line, *stage)
                text_printf(&out, "%s\n", *line);
        text_printf(&out, "// @!end, %zu!@\n", id);
    }
    return text_string(&out);
}

// Tofino's compiler folds bare assignments into the next stage's, and then finds those too complex.
// It leaves an action as it is.
static Strings with_assignments_in_actions(Pipeline *p, const Strings *lines, int *actions) {
    Strings kept = {0};
    for (size_t i = 0; i < lines->count;) {
        Action action = {0};
        while (i < lines->count && string_starts_with(lines->at[i], "meta."))
            PUSH(p->arena, &action.body, lines->at[i++]);
        if (!action.body.count) {
            PUSH(p->arena, &kept, lines->at[i++]);
            continue;
        }
        action.name = NAME(p, "step_%d", (*actions)++);
        text_append(&p->externs, "\n");
        render_action(&p->externs, &action);
        PUSH(p->arena, &kept, NAME(p, "%s();", action.name));
    }
    return kept;
}

static const char *header_fields(const Pipeline *p) {
    Text out = {.arena = p->arena};
    for (int i = 0; i < p->model->feature_count; i++) {
        int bits = p->features[i].bits;
        if (bits % 8)
            text_printf(&out, "bit<%d> padding_%d;\n", 8 - bits % 8, i);
        text_printf(&out, "bit<%d> f%d;\n", bits, i);
    }
    EACH (answer, p->answers)
        text_printf(&out, "bit<%d> %s;\n", answer->bits, answer->name);
    return text_string(&out);
}

static const char *parser_states(const Pipeline *p) {
    if (p->has_feature_header)
        return model_feature_states_template;
    Blank tagged[] = {
        {"vlan_case", "0x8100: vlan;"}, {"vlan_state", model_vlan_state_template}, {0}};
    return template_fill(p->arena, model_packet_states_template,
                         p->options->parses_vlan ? tagged : &(Blank){0});
}

void render_program(Pipeline *p) {
    int actions = 0;
    for (size_t i = 0; p->target->is_hardware && i < p->segments.count; i++)
        EACH (stage, p->segments.at[i])
            *stage = with_assignments_in_actions(p, stage, &actions);
    const char *headers = model_packet_headers_template;
    if (p->has_feature_header)
        headers = template_fill(p->arena, model_feature_headers_template,
                                (Blank[]){{"fields", header_fields(p)}, {0}});
    Blank blanks[] = {
        {"headers", headers},
        {"variables", metadata_fields(p)},
        {"states", parser_states(p)},
        {"declarations", declarations(p)},
        {"input", p->has_feature_header ? "features" : "ipv4"},
        {"segments", segments(p)},
        {"checksum", p->changes_ipv4 ? p->target->checksum : ""},
        {0},
    };
    p->out->program = template_fill(p->arena, p->target->program, blanks);
}
