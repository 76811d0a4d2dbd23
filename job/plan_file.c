// Writes plan.json with a line for each segment, pair and switch, so that two plans diff well.
// The long lists go straight to text: a large fabric has 100,000 ports.
#include "job/bundle.h"
#include "job/to_json.h"

typedef struct {
    Text out;
    const Job *job;
    const Plan *plan;
    const char **quoted_ids; // by node
} PlanWriter;

static void start_member(PlanWriter *writer, const char *key) {
    text_printf(&writer->out, ",\n  \"%s\": ", key);
}

static void put_member(PlanWriter *writer, const char *key, json_t *value) {
    start_member(writer, key);
    text_append_json(&writer->out, value, 0);
}

static void start_line(PlanWriter *writer, size_t index) {
    text_append(&writer->out, index ? ",\n    " : "\n    ");
}

static void put_metrics(PlanWriter *writer, const Generated *generated) {
    const Plan *plan = writer->plan;
    json_t *metrics = json_pack("{so}", "paths", number_to_json(plan->paths));
    if (plan_has_placement(plan)) {
        json_object_update_new(
            metrics, json_pack("{si si so sf}", "switches_used", plan->switches_used, "copies",
                               plan->copies, "resource_units", number_to_json(plan->resource_units),
                               "mean_hops", plan->mean_hops));
        if (writer->job->latency)
            json_object_set_new(metrics, "mean_latency", number_to_json(plan->mean_latency));
        json_object_set_new(metrics, "header_bytes",
                            json_integer(generated ? generated->header_bytes : 0));
    }
    put_member(writer, "metrics", metrics);
}

static json_t *conflict_paths_to_json(const Topology *topology, const Paths *paths,
                                      bool *is_named) {
    json_t *list = json_array();
    EACH (path, *paths) {
        json_t *ids = json_array();
        EACH (node, *path) {
            json_array_append_new(ids, text_to_json(topology->nodes.at[*node].id));
            is_named[*node] = true;
        }
        json_array_append_new(list, ids);
    }
    return list;
}

static void put_conflict(PlanWriter *writer) {
    const Conflict *conflict = &writer->plan->conflict;
    const Topology *topology = writer->job->topology;
    bool *is_named = NEW_ARRAY(writer->out.arena, bool, topology->nodes.count);
    json_t *paths = conflict_paths_to_json(topology, &conflict->paths, is_named);
    json_t *switches = json_array(), *extra = json_object();
    for (size_t node = 0; node < topology->nodes.count; node++) {
        const char *id = topology->nodes.at[node].id;
        if (is_named[node])
            json_array_append_new(switches, text_to_json(id));
        if (conflict->extra_capacity && conflict->extra_capacity[node].count)
            json_object_set_new(extra, id, amounts_to_json(&conflict->extra_capacity[node]));
    }
    json_t *object = json_pack("{so so so sb}", "paths", paths, "switches", switches,
                               "extra_capacity", extra, "extra_suffices", conflict->extra_suffices);
    if (conflict->min_switches)
        json_object_set_new(object, "min_switches", json_integer(conflict->min_switches));
    if (conflict->scope)
        json_object_update_new(
            object, json_pack("{ss so}", "scope", conflict->scope, "scope_of",
                              segment_ids_to_json(&writer->job->segments, conflict->rescoped)));
    put_member(writer, "conflict", object);
}

static void put_hop_distribution(PlanWriter *writer) {
    json_t *paths = json_array();
    EACH (count, writer->plan->paths_finishing)
        json_array_append_new(paths, number_to_json(*count));
    put_member(writer, "hop_distribution", paths);
}

static void put_deployment(PlanWriter *writer, const Outcome *outcome) {
    const Generated *generated = outcome->generated;
    put_member(writer, "fabric_mtu", json_integer(fabric_mtu(generated)));
    put_member(writer, "encapsulation", json_string(generated->is_inside_ip ? "ip" : "ethernet"));
    put_member(writer, "unfinished", json_string(unfinished_name(outcome->unfinished)));
    if (writer->job->cpu_port != NO_CPU_PORT)
        put_member(writer, "cpu_port", json_integer(writer->job->cpu_port));
    if (writer->job->slicing->architecture == ARCHITECTURE_TNA)
        put_member(writer, "bfrt_loader", json_string(BFRT_LOADER_FILE));
    json_t *fields = json_array();
    EACH (field, generated->fields)
        json_array_append_new(
            fields,
            json_pack("{so si si sb so so}", "name", text_to_json(field->value.name), "offset",
                      field->offset, "bits", field->value.bits, "from_first_switch",
                      field->value.from_first_switch, "writers",
                      segment_ids_to_json(&writer->job->segments, field->value.writers), "readers",
                      segment_ids_to_json(&writer->job->segments, field->value.readers)));
    put_member(writer, "header",
               json_pack("{si si si so}", "bytes", generated->header_bytes, "bitmap_words",
                         generated->bitmap_words, "metadata_words", generated->metadata_words,
                         "fields", fields));
}

static void put_notes(PlanWriter *writer) {
    json_t *notes = json_array();
    EACH (note, writer->job->notes)
        json_array_append_new(notes, text_to_json(*note));
    put_member(writer, "notes", notes);
}

static json_t *auto_cuts_to_json(const AutoCuts *cuts) {
    json_t *starts = json_array();
    EACH (start, cuts->starts)
        json_array_append_new(starts, json_integer(*start));
    return json_pack("{si so}", "pieces", cuts->pieces, "starts", starts);
}

static json_t *program_to_json(const Job *job, const Plan *plan, int index) {
    const JobProgram *program = &job->programs.at[index];
    json_t *ingress = json_array();
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (bits_has(plan->ingress_of[node], index))
            json_array_append_new(ingress, text_to_json(job->topology->nodes.at[node].id));
    json_t *object = json_pack(
        "{so si so so}", "name", text_to_json(program->name), "id", program->id, "segments",
        segment_ids_to_json(&job->segments, program->segments), "ingress", ingress);
    if (program->share.count)
        json_object_set_new(object, "share", amounts_to_json(&program->share));
    if (program->model.number)
        json_object_set_new(object, "model_version", json_integer(program->model.number));
    if (program->model.is_standby)
        json_object_set_new(object, "standby", json_true());
    if (program->model_stages)
        json_object_set_new(object, "model_stages", json_integer(program->model_stages));
    if (program->auto_cuts.pieces)
        json_object_set_new(object, "auto_cuts", auto_cuts_to_json(&program->auto_cuts));
    if (job->programs.count > 1 && plan_has_placement(plan))
        json_object_set_new(object, "exposed_count",
                            json_integer((json_int_t)plan->exposed_of[index].count));
    return object;
}

static void put_programs(PlanWriter *writer) {
    start_member(writer, "programs");
    text_append(&writer->out, "[");
    for (int index = 0; index < (int)writer->job->programs.count; index++) {
        start_line(writer, index);
        text_append_json(&writer->out, program_to_json(writer->job, writer->plan, index), 0);
    }
    text_append(&writer->out, "\n  ]");
}

static void put_segments(PlanWriter *writer) {
    start_member(writer, "segments");
    text_append(&writer->out, "[");
    for (size_t index = 0; index < writer->job->segments.count; index++) {
        start_line(writer, index);
        text_append_json(&writer->out, segment_to_json(&writer->job->segments, (int)index), 0);
    }
    text_append(&writer->out, "\n  ]");
}

static void put_pairs(PlanWriter *writer, const char *key, const PairList *pairs) {
    if (pairs->is_partial)
        text_printf(&writer->out, ",\n  \"%s_is_partial\": true", key);
    text_printf(&writer->out, ",\n  \"%s_count\": %zu,\n  \"%s\": [", key, pairs->count, key);
    EACH (pair, pairs->listed) {
        start_line(writer, pair - pairs->listed.at);
        text_printf(&writer->out, "{\"from\": %s, \"to\": %s}", writer->quoted_ids[pair->from],
                    writer->quoted_ids[pair->to]);
    }
    text_append(&writer->out, pairs->listed.count ? "\n  ]" : "]");
}

static void put_uncovered(PlanWriter *writer) {
    const Job *job = writer->job;
    const Plan *plan = writer->plan;
    put_member(writer, "coverage",
               json_pack("{so so}", "share", number_to_json(plan->covered), "upper_bound",
                         number_to_json(plan->most_covered)));
    start_member(writer, "uncovered");
    text_append(&writer->out, "[");
    size_t count = 0;
    for (size_t index = 0; index < job->programs.count; index++)
        EACH (pair, plan->uncovered[index]) {
            start_line(writer, count++);
            text_printf(&writer->out, "{\"from\": %s, \"to\": %s, \"program\": %d}",
                        writer->quoted_ids[pair->from], writer->quoted_ids[pair->to],
                        job->programs.at[index].id);
        }
    text_printf(&writer->out, "%s],\n  \"uncovered_count\": %zu", count ? "\n  " : "", count);
}

static void put_replan(PlanWriter *writer) {
    const Job *job = writer->job;
    const Plan *plan = writer->plan;
    json_t *switches = json_array(), *kept = json_array();
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (plan->is_reprogrammed[node])
            json_array_append_new(switches, text_to_json(job->topology->nodes.at[node].id));
    EACH_BIT (index, plan->kept)
        json_array_append_new(kept, json_integer(job->programs.at[index].id));
    put_member(writer, "replan",
               json_pack("{so si so}", "reprogrammed", switches, "lower_bound",
                         plan->least_reprogrammed, "kept_programs", kept));
}

static void put_promises(PlanWriter *writer) {
    const Job *job = writer->job;
    if (job->survives)
        put_member(writer, "survives",
                   json_string(*job->survives == FAILURE_LINK ? "link" : "switch"));
    if (job->previous)
        put_replan(writer);
    if (job->is_best_effort)
        put_uncovered(writer);
}

static void put_ports(PlanWriter *writer, const char *key, const FabricPorts *ports) {
    text_printf(&writer->out, ", \"%s\": [", key);
    EACH (port, *ports)
        text_printf(&writer->out, "%s{\"port\":%d,\"peer\":%s,\"peer_port\":%d%s}",
                    port > ports->at ? ", " : "", port->port, writer->quoted_ids[port->peer],
                    port->peer_port, port->is_assigned ? ",\"assigned\":true" : "");
    text_append(&writer->out, "]");
}

static void put_hosts(PlanWriter *writer, const LabHosts *hosts) {
    text_append(&writer->out, ", \"hosts\": [");
    EACH (host, *hosts)
        text_printf(&writer->out, "%s{\"port\":%d,\"mac\":\"%s\",\"ip\":\"%s\"}",
                    host > hosts->at ? ", " : "", host->port, host->mac, host->ip);
    text_append(&writer->out, "]");
}

static void put_switch(PlanWriter *writer, size_t node, const SwitchFiles *files) {
    Text *out = &writer->out;
    text_append(out, writer->quoted_ids[node]);
    text_append(out, ": {\"segments\": ");
    text_append_json(out, segment_ids_to_json(&writer->job->segments, writer->plan->held[node]), 0);
    const char *label = writer->job->topology->nodes.at[node].label;
    if (label && *label) {
        text_append(out, ", \"label\": ");
        text_append_json(out, text_to_json(label), 0);
    }
    if (files && files[node].program) {
        text_printf(out, ", \"ingress\": %s, \"program\": \"%s\", \"entries\": \"%s\"",
                    writer->plan->is_ingress[node] ? "true" : "false", files[node].program,
                    files[node].entries);
        if (files[node].runtime_key)
            text_printf(out, ", \"%s\": \"%s\"", files[node].runtime_key,
                        files[node].runtime_entries);
        put_ports(writer, "ports", &writer->job->ports[node]);
        if (writer->job->gateways[node].count)
            put_ports(writer, "gateways", &writer->job->gateways[node]);
        if (writer->job->hosts && writer->job->hosts[node].count)
            put_hosts(writer, &writer->job->hosts[node]);
    }
    text_append(out, "}");
}

static void put_switches(PlanWriter *writer, const SwitchFiles *files) {
    size_t count = plan_has_placement(writer->plan) ? writer->job->topology->nodes.count : 0;
    start_member(writer, "switches");
    text_append(&writer->out, "{");
    for (size_t node = 0; node < count; node++) {
        start_line(writer, node);
        put_switch(writer, node, files);
    }
    text_append(&writer->out, count ? "\n  }" : "}");
}

static const char **quote_ids(Arena *arena, const Topology *topology) {
    const char **quoted = NEW_ARRAY(arena, const char *, topology->nodes.count);
    for (size_t node = 0; node < topology->nodes.count; node++) {
        Text text = {.arena = arena};
        text_append_json(&text, text_to_json(topology->nodes.at[node].id), 0);
        quoted[node] = text_string(&text);
    }
    return quoted;
}

Text plan_file_text(Arena *arena, const Outcome *outcome, const SwitchFiles *files) {
    const Plan *plan = outcome->plan;
    PlanWriter writer = {
        {.arena = arena}, outcome->job, plan, quote_ids(arena, outcome->job->topology)};
    text_printf(&writer.out, "{\n  \"format\": %d", PLAN_FORMAT);
    put_member(&writer, "status", json_string(plan_status_name(plan->status)));
    if (plan->reason)
        put_member(&writer, "reason", text_to_json(plan->reason));
    if (plan->status == PLAN_INFEASIBLE)
        put_conflict(&writer);
    if (plan_has_placement(plan))
        put_member(&writer, "cost", number_to_json(plan->cost));
    if (plan->status != PLAN_INFEASIBLE)
        put_member(&writer, "lower_bound", number_to_json(plan->lower_bound));
    put_metrics(&writer, outcome->generated);
    if (plan_has_placement(plan))
        put_hop_distribution(&writer);
    if (outcome->generated)
        put_deployment(&writer, outcome);
    if (outcome->verification)
        put_member(&writer, "verification", json_incref(outcome->verification));
    const char *key;
    json_t *member;
    json_object_foreach (outcome->members, key, member)
        put_member(&writer, key, json_incref(member));
    put_notes(&writer);
    put_programs(&writer);
    put_segments(&writer);
    put_switches(&writer, files);
    if (plan_has_placement(plan)) {
        put_promises(&writer);
        put_pairs(&writer, "exposed", &plan->exposed);
    }
    put_pairs(&writer, "unrouted", &plan->unrouted);
    text_append(&writer.out, "\n}\n");
    return writer.out;
}

bool plan_file_has_placement(File plan) {
    static const char none[] = "\n  \"switches\": {}";
    return !memmem(plan.bytes, plan.length, none, strlen(none));
}
