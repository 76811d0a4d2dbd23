// Picks a target and a mapping, and runs the steps in order.
#include "models/mappings/mappings.h"

extern const char model_v1model_program_template[], model_v1model_checksum_template[],
    model_v1model_flow_template[], model_v1model_register_template[];
extern const char model_tna_program_template[], model_tna_checksum_template[],
    model_tna_flow_template[], model_tna_register_template[];

static const Target TARGETS[] = {
    {"v1model", model_v1model_program_template, model_v1model_checksum_template,
     model_v1model_flow_template, model_v1model_register_template, "mark_to_drop(std);",
     "std.egress_spec = std.ingress_port;", false},
    {"tna", model_tna_program_template, model_tna_checksum_template, model_tna_flow_template,
     model_tna_register_template, "for_deparser.drop_ctl = 1;",
     "for_tm.ucast_egress_port = intrinsic.ingress_port; for_deparser.drop_ctl = 0;", true},
};

typedef enum { TREES, TERMS, POINTS, LAYERS } Family;

typedef struct {
    const char *name;
    Family family;
    bool (*map)(Pipeline *p, Sums *sums);
} Mapping;

// A model's usual mapping is the first that suits it.
static const Mapping MAPPINGS[] = {
    {"encode", TREES, map_trees_by_codes}, {"direct", TREES, map_trees_by_depth},
    {"lookup", TERMS, map_terms},          {"quadtree", POINTS, map_quadtree},
    {"direct", LAYERS, map_network},
};

ModelOptions model_default_options(void) {
    return (ModelOptions){.target = TARGETS[0].name,
                          .bits = MAX_FEATURE_BITS,
                          .parses_vlan = true,
                          .missing = MISSING_UNKNOWN,
                          .flows = 1 << 16,
                          .flow_scope = "per-pair",
                          .undecided = -1,
                          .stages = 5,
                          .cells = 4096};
}

static bool choose_target(Pipeline *p) {
    for (p->target = TARGETS; p->target < TARGETS + COUNT_OF(TARGETS); p->target++)
        if (string_equal(p->target->name, p->options->target))
            return true;
    return PIPELINE_FAIL(p, "the target is \"v1model\" or \"tna\", not '%s'", p->options->target);
}

static const Mapping *choose_mapping(const Pipeline *p) {
    const Model *model = p->model;
    size_t sizes[] = {[TREES] = model->trees.count,
                      [TERMS] = model->terms.count,
                      [POINTS] = model->points.count,
                      [LAYERS] = model->layers.count};
    Text suitable = {.arena = p->arena};
    for (const Mapping *mapping = MAPPINGS; mapping < MAPPINGS + COUNT_OF(MAPPINGS); mapping++) {
        if (!sizes[mapping->family])
            continue;
        if (!p->options->mapping || string_equal(mapping->name, p->options->mapping))
            return mapping;
        text_printf(&suitable, "%s\"%s\"", suitable.length ? " or " : "", mapping->name);
    }
    report_error(p->diagnostics, model->place, "the mapping for this model is %s, not '%s'",
                 text_string(&suitable), p->options->mapping);
    return NULL;
}

static bool check_options(const Pipeline *p, Family family) {
    const ModelOptions *options = p->options;
    if (options->is_hybrid && (p->model->link == LINK_NONE || family >= POINTS))
        return PIPELINE_FAIL(p, "\"threshold\" needs a model that gives probabilities; this one "
                                "has none");
    if (family != POINTS &&
        (options->backoff || options->hot_zones.count || options->has_hot_centres))
        return PIPELINE_FAIL(p, "\"backoff\" and \"hot_zones\" need the mapping \"quadtree\"");
    return options->bounds.are_declared || (!options->version && !options->is_standby) ||
           PIPELINE_FAIL(p, "\"version\" and \"standby\" need \"bounds\"");
}

// One table on one switch picks the version, and the packet carries that choice onwards.
static Table *add_version_table(Pipeline *p) {
    Table *table = pipeline_setting(p, "active_version");
    Action *action = table_action(p, table, "set");
    action_set(p, action, pipeline_variable(p, 1, "meta.version"));
    if (!p->options->is_standby)
        table_add(p, table, action, NULL, &(Wide){p->options->version});
    return table;
}

static void append_entries(Pipeline *p, Text *text, const Table *table) {
    const char *name = table_version_name(p, table, p->options->version);
    if (table->has_versions && table->keys.count)
        text_printf(text, "table_clear %s\n", name);
    text_append(text, text_string(&table->entries));
    p->out->entry_count += table->entry_count;
    PUSH(p->arena, &p->out->tables, (TableFacts){name, table->entry_count});
}

// The switch-over comes last, once the new version is whole.
static bool gather_entries(Pipeline *p, const Table *switch_over) {
    if (pipeline_is_full(p))
        return PIPELINE_FAIL(p,
                             "the program would have more than %d tables, %d variables or %d MiB "
                             "of entries; use a smaller model",
                             MAX_TABLES, MAX_VARIABLES, MAX_FILE_BYTES >> 20);
    Text text = {.arena = p->arena};
    size_t bytes = p->entry_bytes;
    EACH (table, p->tables)
        bytes += strlen("table_clear _even\n") + strlen((*table)->name);
    text_reserve(&text, bytes);
    EACH (table, p->tables) {
        if ((*table)->keys.count && (*table)->entry_count > table_size(*table)) {
            report_fault(p->diagnostics, "%s has more entries than its bound", (*table)->name);
            return false;
        }
        if (*table != switch_over)
            append_entries(p, &text, *table);
    }
    if (switch_over)
        append_entries(p, &text, switch_over);
    p->out->entries = text_string(&text);
    return true;
}

static bool finish(Pipeline *p, const Sums *sums, Family family) {
    if (p->model->decision == DECIDE_VALUES)
        return write_values(p, sums);
    decide(p, sums);
    return act_on_verdict(p, family == POINTS);
}

const CompiledModel *model_compile(Arena *arena, const Model *model, const ModelOptions *options,
                                   Diagnostics *diagnostics) {
    Pipeline p = {arena,
                  arena_child(arena),
                  diagnostics,
                  model,
                  options,
                  .out = NEW(arena, CompiledModel),
                  .externs.arena = arena};
    const Mapping *mapping = choose_mapping(&p);
    if (!mapping || !check_options(&p, mapping->family) || !choose_target(&p) ||
        !bind_features(&p) || !settle_missing(&p))
        return NULL;
    p.out->mapping = mapping->name;
    p.out->decided_space = -1;
    PUSH(arena, &p.segments, (Stages){0});
    read_features(&p);
    const Table *switch_over = options->bounds.are_declared ? add_version_table(&p) : NULL;
    Sums sums = {0};
    if (!mapping->map(&p, &sums) || !finish(&p, &sums, mapping->family) ||
        !gather_entries(&p, switch_over))
        return NULL;
    arena_destroy(p.entries_arena);
    render_program(&p);
    return p.out;
}
