// Where the features come from: a feature header, or a packet's own fields and its flow.
#include "models/features.h"

static const PacketField FIELDS[] = {
    {"ipv4.length", .bits = 16},
    {"ipv4.protocol", .bits = 8},
    {"ipv4.ttl", .bits = 8},
    {"ipv4.flags", .bits = 3},
    {"ipv4.source", .bits = 32},
    {"ipv4.destination", .bits = 32},
    {"ipv4.dscp", .bits = 6, .takes_result = true},
    {"ipv4.ecn", .bits = 2, .takes_result = true},
    {"ipv4.id", .bits = 16, .takes_result = true},
    {"ports.source", .bits = 16},
    {"ports.destination", .bits = 16},
    {"tcp.flags", .bits = 8},
    {"tcp.window", .bits = 16},
    {"tcp.words", .bits = 4},
    {"udp.length", .bits = 16},
    {"vlan.id", .bits = 12},
    {"vlan.priority", .bits = 3},
    {"flow.packets", .bits = 32,
     .update = "if (meta.flow_is_new == 1) { cell = 1; } else { cell = cell |+| 1; }"
               "\nfound = cell;"},
    {"flow.bytes", .bits = 32,
     .update = "if (meta.flow_is_new == 1) { cell = meta.flow_size; } else { cell = cell |+| "
               "meta.flow_size; }"
               "\nfound = cell;"},
    {"flow.largest", .bits = 32,
     .update = "if (meta.flow_is_new == 1 || cell < meta.flow_size) { cell = meta.flow_size; "
               "}\nfound = cell;"},
    {"flow.gap", .bits = 32, .update = "found = cell;\ncell = meta.flow_now;", .is_time = true},
    {"flow.duration", .bits = 32,
     .update = "if (meta.flow_is_new == 1) { cell = meta.flow_now; }\nfound = cell;",
     .is_time = true},
};

// Column names often cannot hold a dot, so `ipv4_length` will do too.
const PacketField *packet_field(const char *name) {
    for (const PacketField *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
        size_t dot = strcspn(field->name, ".");
        if (!strncmp(name, field->name, dot) && (name[dot] == '.' || name[dot] == '_') &&
            string_equal(name + dot + 1, field->name + dot + 1))
            return field;
    }
    return NULL;
}

static bool names_only_fields(const Strings *names) {
    EACH (name, *names)
        if (!packet_field(*name))
            return false;
    return names->count;
}

static bool refuse_field(const Pipeline *p, const char *name) {
    Text known = {.arena = p->arena};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        text_printf(&known, "%s%s", i ? ", " : "", FIELDS[i].name);
    return PIPELINE_FAIL(p, "a feature cannot come from '%s'; the fields are %s", name,
                         text_string(&known));
}

bool bind_features(Pipeline *p) {
    const Model *model = p->model;
    Strings names = p->options->features;
    if (!names.count && names_only_fields(&model->feature_names))
        names = model->feature_names;
    if (names.count && names.count != (size_t)model->feature_count)
        return PIPELINE_FAIL(p, "the model has %d features, but \"features\" names %zu fields",
                             model->feature_count, names.count);
    p->has_feature_header = !names.count || p->options->is_fed_by_header;
    p->features = NEW_ARRAY(p->arena, Variable, model->feature_count);
    p->out->bits = NEW_ARRAY(p->arena, int, model->feature_count);
    for (int i = 0; i < model->feature_count; i++) {
        const PacketField *field = names.count ? packet_field(names.at[i]) : NULL;
        if (names.count && !field)
            return refuse_field(p, names.at[i]);
        if (field && !p->options->parses_vlan && string_starts_with(field->name, "vlan."))
            return PIPELINE_FAIL(
                p, "'%s' needs \"vlan\": true, and a base that forwards tagged packets",
                field->name);
        const char *name =
            field && !p->has_feature_header ? field->name : NAME(p, "features.f%d", i);
        PUSH(p->arena, &p->out->fields, name);
        p->out->bits[i] = field ? field->bits : p->options->bits;
        p->features[i] = (Variable){NAME(p, "hdr.%s", name), p->out->bits[i]};
    }
    return true;
}

static Variable field_variable(Pipeline *p, const PacketField *field) {
    int dot = (int)strcspn(field->name, ".");
    return pipeline_variable(p, field->bits,
                             NAME(p, "meta.%.*s_%s", dot, field->name, field->name + dot + 1));
}

// A field of a header that the packet lacks counts as 0.
static void copy_if_present(Pipeline *p, const char *variable, const char *header,
                            const char *value) {
    pipeline_line(p, "if (hdr.%s.isValid()) { %s = %s; } else { %s = 0; }", header, variable, value,
                  variable);
}

static void update_register(Pipeline *p, const char *variable, const char *update) {
    const char *name = variable + strlen("meta.");
    Blank blanks[] = {{"name", name},
                      {"update", update},
                      {"slots", NAME(p, "%d", p->options->flows)},
                      {"scope", p->options->flow_scope},
                      {0}};
    text_printf(&p->externs, "%s", template_fill(p->arena, p->target->flow_register, blanks));
    pipeline_line(p, "%s_update();", name);
}

// Finds the flow's slot, and takes it over if another flow had it last.
static void find_flow(Pipeline *p) {
    static const char *const words[] = {"meta.flow_ports", "meta.flow_slot", "meta.flow_id",
                                        "meta.flow_size",  "meta.flow_now",  "meta.flow_is_new"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        pipeline_variable(p, 32, words[i]);

    Blank blanks[] = {{"slots", NAME(p, "%d", p->options->flows)},
                      {"slot_bits", NAME(p, "%d", __builtin_ctz(p->options->flows))},
                      {0}};
    text_append(&p->externs, template_fill(p->arena, p->target->flow, blanks));
    pipeline_stage(p);
    copy_if_present(p, "meta.flow_ports", "ports", "hdr.ports.source ++ hdr.ports.destination");
    pipeline_line(p, "flow_measure();");
    pipeline_stage(p);
    pipeline_line(p, "flow_find();\nflow_identify();");
    pipeline_stage(p);
    update_register(
        p, "meta.flow_is_new",
        "if (cell == meta.flow_id) { found = 0; } else { found = 1; }\ncell = meta.flow_id;");
}

typedef VEC(const PacketField *) Fields;

static void read_flow(Pipeline *p, const Fields *fields) {
    find_flow(p);
    pipeline_stage(p);
    bool has_times = false;
    EACH (field, *fields) {
        update_register(p, field_variable(p, *field).name, (*field)->update);
        has_times |= (*field)->is_time;
    }
    if (has_times)
        pipeline_stage(p);
    EACH (field, *fields) {
        const char *name = field_variable(p, *field).name;
        if ((*field)->is_time)
            pipeline_line(
                p, "if (meta.flow_is_new == 1) { %s = 0; } else { %s = meta.flow_now - %s; }", name,
                name, name);
    }
    // State limits where a segment can go, so nothing else joins this one.
    PUSH(p->arena, &p->segments, (Stages){0});
}

void read_features(Pipeline *p) {
    Fields of_flow = {0}, copied = {0};
    for (int i = 0; !p->has_feature_header && i < p->model->feature_count; i++) {
        const PacketField *field = packet_field(p->out->fields.at[i]);
        // The first switch's TTL travels with the packet. Each segment that read it in place would
        // spend two stages on that, so one reads it for all.
        bool travels = p->options->ttl_changes && string_equal(field->name, "ipv4.ttl");
        if (string_starts_with(field->name, "ipv4.") && !travels)
            continue;
        size_t declared = p->variables.count;
        p->features[i] = field_variable(p, field);
        if (p->variables.count > declared)
            PUSH(p->arena, field->update ? &of_flow : &copied, field);
    }
    if (of_flow.count)
        read_flow(p, &of_flow);
    if (copied.count || p->options->bounds.are_declared)
        pipeline_stage(p);
    EACH (field, copied) {
        const char *name = (*field)->name, *variable = field_variable(p, *field).name;
        if (string_starts_with(name, "ipv4."))
            pipeline_line(p, "%s = hdr.%s;", variable, name);
        else
            copy_if_present(p, variable, string_copy(p->arena, name, strcspn(name, ".")),
                            NAME(p, "hdr.%s", name));
    }
}
