#include "models/pipeline.h"

Variable pipeline_variable(Pipeline *p, int bits, const char *name) {
    int next = (int)p->variables.count;
    if (map_intern_name(p->arena, &p->variable_index, name, next) == next) {
        PUSH(p->arena, &p->variables, (Variable){name, bits});
        if (p->target->is_hardware && bits % 8)
            PUSH(p->arena, &p->out->odd_variables, name);
    }
    return (Variable){name, bits};
}

void pipeline_reserve(Pipeline *p, int stages) {
    size_t used = LAST(p->segments).count;
    if (used && (int)used + stages > p->options->stages)
        PUSH(p->arena, &p->segments, (Stages){0});
}

void pipeline_stage(Pipeline *p) {
    PUSH(p->arena, &LAST(p->segments), (Strings){0});
}

void pipeline_step(Pipeline *p) {
    pipeline_reserve(p, 1);
    pipeline_stage(p);
}

Strings *pipeline_current_stage(const Pipeline *p) {
    return &LAST(LAST(p->segments));
}

void pipeline_line(Pipeline *p, const char *format, ...) {
    Text line = {.arena = p->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    PUSH(p->arena, pipeline_current_stage(p), text_string(&line));
}

const char *is_negative(const Pipeline *p, Variable variable) {
    return NAME(p, "%s[%d:%d] == 1", variable.name, variable.bits - 1, variable.bits - 1);
}

const char *table_version_name(const Pipeline *p, const Table *table, int version) {
    return table->has_versions ? NAME(p, "%s_%s", table->name, version % 2 ? "odd" : "even")
                               : table->name;
}

static Table *apply_new_table(Pipeline *p, const char *name, bool has_versions) {
    Table *table = NEW(p->arena, Table);
    *table = (Table){.name = name, .has_versions = has_versions, .entries.arena = p->entries_arena};
    PUSH(p->arena, &p->tables, table);
    if (has_versions)
        pipeline_line(p, "if (meta.version == 0) { %s.apply(); } else { %s.apply(); }",
                      table_version_name(p, table, 0), table_version_name(p, table, 1));
    else
        pipeline_line(p, "%s.apply();", name);
    return table;
}

Table *pipeline_table(Pipeline *p, const char *name) {
    return apply_new_table(p, name, p->options->bounds.are_declared);
}

Table *pipeline_setting(Pipeline *p, const char *name) {
    return apply_new_table(p, name, false);
}

Action *table_action(Pipeline *p, Table *table, const char *verb) {
    Action *action = NEW(p->arena, Action);
    action->name = NAME(p, "%s_%s", table->name, verb);
    PUSH(p->arena, &table->actions, action);
    return action;
}

const char *action_parameter(Pipeline *p, Action *action, int bits) {
    const char *name = NAME(p, "value_%zu", action->parameters.count);
    p->parameter_count++;
    PUSH(p->arena, &action->parameters, (Variable){name, bits});
    return name;
}

void action_take(Pipeline *p, Action *action, int bits, const char *start) {
    PUSH(p->arena, &action->body, NAME(p, "%s %s;", start, action_parameter(p, action, bits)));
}

void action_set(Pipeline *p, Action *action, Variable variable) {
    action_take(p, action, variable.bits, NAME(p, "%s =", variable.name));
}

// printf has no format for 128 bits.
static void append_hex(Text *text, const char *before, Wide value) {
    char digits[32];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[value & 15];
    } while (value >>= 4);
    text_append(text, before);
    text_append_bytes(text, digits + start, sizeof digits - start);
}

bool pipeline_is_full(const Pipeline *p) {
    return p->entry_bytes > MAX_FILE_BYTES || p->tables.count > MAX_TABLES ||
           p->variables.count + p->parameter_count > MAX_VARIABLES;
}

void table_add(Pipeline *p, Table *table, const Action *action, const Match *keys,
               const Wide *parameters) {
    if (pipeline_is_full(p))
        return;
    Text *text = &table->entries;
    size_t start = text->length;
    text_append(text, table->keys.count ? "table_add " : "table_set_default ");
    text_append(text, table_version_name(p, table, p->options->version));
    text_append(text, " ");
    text_append(text, action->name);
    for (size_t i = 0; i < table->keys.count; i++) {
        Wide mask =
            low_ones(table->keys.at[i].bits) & (table->is_ternary ? keys[i].mask : ~(Wide)0);
        append_hex(text, " 0x", keys[i].value & mask);
        if (table->is_ternary)
            append_hex(text, "&&&0x", mask);
    }
    if (table->keys.count)
        text_append(text, " =>");
    for (size_t i = 0; i < action->parameters.count; i++)
        append_hex(text, " 0x", parameters[i] & low_ones(action->parameters.at[i].bits));
    table->entry_count++;
    if (table->is_ternary && table->keys.count)
        text_printf(text, " %zu", table->entry_count);
    text_append(text, "\n");
    p->entry_bytes += text->length - start;
}

size_t table_size(const Table *table) {
    return MAX(table->has_versions ? table->bound : table->entry_count, 1);
}
