#include "job/stored_plan.h"

#include <limits.h>

#include "job/bundle.h"
#include "job/read/model.h"

typedef struct {
    Reader fields; // of a job that has only the plan's document
    StoredPlan *plan;
} PlanReader;

static bool require(const PlanReader *reader, Field field, json_type type) {
    return field_require(&reader->fields, field, "is this a plan.json that p4span wrote?") &&
           (json_typeof(field.value) == type ||
            field_mismatch(&reader->fields, field, type == JSON_ARRAY ? "a list" : "an object"));
}

static bool read_number(const PlanReader *reader, json_t *object, const char *key, int *number) {
    Field field = field_of(object, key);
    return field_require(&reader->fields, field, "is this a plan.json that p4span wrote?") &&
           field_integer(&reader->fields, field, 0, INT_MAX, number);
}

static bool read_set(const PlanReader *reader, Field field, Bits *set) {
    for (size_t i = 0; i < field_count(field); i++) {
        int id = 0;
        if (!field_integer(&reader->fields, field_item(field, i), 0, INT_MAX, &id))
            return false;
        int index = segments_find(&reader->plan->segments, id);
        if (index < 0)
            return FIELD_FAIL(&reader->fields, field_item(field, i),
                              "the plan's \"segments\" has no segment %d", id);
        *set |= bit(index);
    }
    return true;
}

static bool read_segment(const PlanReader *reader, json_t *object, Segment *segment) {
    return read_set(reader, field_of(object, "after"), &segment->after) &&
           read_set(reader, field_of(object, "together"), &segment->together) &&
           field_resources(&reader->fields, field_of(object, "needs"), &segment->needs) &&
           field_scope(&reader->fields, field_of(object, "scope"), &segment->scope) &&
           field_boolean(&reader->fields, field_of(object, "first_switch_only"),
                         &segment->first_switch_only);
}

static bool read_stored_segments(const PlanReader *reader) {
    Field list = field_top(&reader->fields, "segments");
    Segments *segments = &reader->plan->segments;
    if (!require(reader, list, JSON_ARRAY))
        return false;
    if (field_count(list) > MAX_SEGMENTS)
        return FIELD_FAIL(&reader->fields, list, "a plan has at most %d segments", MAX_SEGMENTS);
    for (size_t i = 0; i < field_count(list); i++) {
        Field item = field_item(list, i);
        Segment segment = {0};
        if (!require(reader, item, JSON_OBJECT) ||
            !read_number(reader, item.value, "id", &segment.id))
            return false;
        if (i && segment.id <= LAST(*segments).id)
            return FIELD_FAIL(&reader->fields, item, "a plan lists its segments in order of id");
        PUSH(reader->fields.arena, segments, segment);
    }
    for (size_t i = 0; i < segments->count; i++)
        if (!read_segment(reader, field_item(list, i).value, &segments->at[i]))
            return false;
    return true;
}

static bool read_port(const PlanReader *reader, Field field, StoredPort *port) {
    Field peer = field_of(field.value, "peer");
    return require(reader, field, JSON_OBJECT) &&
           read_number(reader, field.value, "port", &port->port) &&
           read_number(reader, field.value, "peer_port", &port->peer_port) &&
           field_require(&reader->fields, peer, "it names the switch at the link's other end") &&
           field_string(&reader->fields, peer, &port->peer);
}

static bool read_ports(const PlanReader *reader, Field ports, StoredPorts *into) {
    into->count = into->capacity = field_count(ports);
    into->at = NEW_ARRAY(reader->fields.arena, StoredPort, into->count);
    for (size_t i = 0; i < into->count; i++)
        if (!read_port(reader, field_item(ports, i), &into->at[i]))
            return false;
    return true;
}

static bool read_switch(const PlanReader *reader, Field field, StoredSwitch *into) {
    Field held = field_of(field.value, "segments");
    bool is_ingress = false;
    if (!require(reader, field, JSON_OBJECT) || !require(reader, held, JSON_ARRAY) ||
        !read_set(reader, held, &into->held) ||
        !field_boolean(&reader->fields, field_of(field.value, "ingress"), &is_ingress) ||
        !field_string(&reader->fields, field_of(field.value, "label"), &into->label) ||
        !field_string(&reader->fields, field_of(field.value, "program"), &into->program) ||
        !field_string(&reader->fields, field_of(field.value, "entries"), &into->entries))
        return false;
    into->admits = is_ingress && !field_top(&reader->fields, "programs").value;
    return read_ports(reader, field_of(field.value, "ports"), &into->ports) &&
           read_ports(reader, field_of(field.value, "gateways"), &into->gateways);
}

static bool read_stored_switches(const PlanReader *reader) {
    Field switches = field_top(&reader->fields, "switches");
    StoredPlan *plan = reader->plan;
    if (!require(reader, switches, JSON_OBJECT))
        return false;
    if (!json_object_size(switches.value))
        return FIELD_FAIL(&reader->fields, field_top(&reader->fields, "status"),
                          "this plan has no placement, so nothing can have been deployed from it");
    const char *id;
    json_t *object;
    json_object_foreach (switches.value, id, object) {
        StoredSwitch stored = {.id = id};
        if (!read_switch(reader, (Field){object, switches.value, id}, &stored))
            return false;
        map_intern_name(reader->fields.arena, &plan->switch_by_id, id, (int)plan->switches.count);
        PUSH(reader->fields.arena, &plan->switches, stored);
    }
    return true;
}

static bool read_model_version(const PlanReader *reader, json_t *program, ModelVersion *model) {
    return field_integer(&reader->fields, field_of(program, "model_version"), 0, INT_MAX,
                         &model->number) &&
           field_boolean(&reader->fields, field_of(program, "standby"), &model->is_standby);
}

static bool read_auto_cuts(const PlanReader *reader, Field field, AutoCuts *cuts) {
    if (!field.value)
        return true;
    Field starts = field_of(field.value, "starts");
    if (!require(reader, field, JSON_OBJECT) || !require(reader, starts, JSON_ARRAY) ||
        !read_number(reader, field.value, "pieces", &cuts->pieces))
        return false;
    if (field_count(starts) > reader->plan->segments.count)
        return FIELD_FAIL(&reader->fields, starts, "the plan has more cuts than segments");
    cuts->starts = (Ints){0};
    for (size_t i = 0; i < field_count(starts); i++) {
        int start = 0;
        if (!field_integer(&reader->fields, field_item(starts, i), i ? LAST(cuts->starts) + 1 : 0,
                           i ? cuts->pieces - 1 : 0, &start))
            return false;
        PUSH(reader->fields.arena, &cuts->starts, start);
    }
    return true;
}

static bool read_program(const PlanReader *reader, Field field) {
    StoredPlan *plan = reader->plan;
    Field ingress = field_of(field.value, "ingress");
    int id = 1;
    if (!require(reader, field, JSON_OBJECT) ||
        !field_integer(&reader->fields, field_of(field.value, "id"), 1, MAX_PROGRAMS, &id) ||
        !read_set(reader, field_of(field.value, "segments"), &plan->program_segments[id - 1]) ||
        !read_model_version(reader, field.value, &plan->models[id - 1]) ||
        !field_integer(&reader->fields, field_of(field.value, "model_stages"), 1, MAX_MODEL_STAGES,
                       &plan->model_stages[id - 1]) ||
        !read_auto_cuts(reader, field_of(field.value, "auto_cuts"), &plan->auto_cuts[id - 1]))
        return false;
    for (size_t i = 0; i < field_count(ingress); i++) {
        const char *name = json_string_value(field_item(ingress, i).value);
        int index = name ? map_get_name(&plan->switch_by_id, name) : -1;
        if (index >= 0)
            plan->switches.at[index].admits |= 1 << (id - 1);
    }
    return true;
}

// Without the list, there is one program.
static bool read_stored_programs(const PlanReader *reader) {
    StoredPlan *plan = reader->plan;
    Field list = field_top(&reader->fields, "programs");
    plan->states_ingress = list.value || plan->has_code;
    if (!list.value)
        plan->program_segments[0] = bits_below((int)plan->segments.count);
    for (size_t i = 0; i < field_count(list); i++)
        if (!read_program(reader, field_item(list, i)))
            return false;
    return true;
}

static bool read_header_field(const PlanReader *reader, Field field, StoredField *into) {
    Field name = field_of(field.value, "name");
    return require(reader, field, JSON_OBJECT) &&
           field_require(&reader->fields, name, "it names the carried value") &&
           field_string(&reader->fields, name, &into->name) &&
           read_number(reader, field.value, "offset", &into->offset) &&
           read_number(reader, field.value, "bits", &into->bits) &&
           field_boolean(&reader->fields, field_of(field.value, "from_first_switch"),
                         &into->from_first_switch) &&
           read_set(reader, field_of(field.value, "writers"), &into->writers) &&
           read_set(reader, field_of(field.value, "readers"), &into->readers);
}

static bool read_header(const PlanReader *reader, Field field, StoredHeader *header) {
    if (!require(reader, field, JSON_OBJECT) ||
        !read_number(reader, field.value, "bytes", &header->bytes) ||
        !read_number(reader, field.value, "bitmap_words", &header->bitmap_words) ||
        !read_number(reader, field.value, "metadata_words", &header->metadata_words))
        return false;
    Field fields = field_of(field.value, "fields");
    for (size_t i = 0; i < field_count(fields); i++) {
        PUSH(reader->fields.arena, &header->fields, (StoredField){0});
        if (!read_header_field(reader, field_item(fields, i), &LAST(header->fields)))
            return false;
    }
    return true;
}

static bool read_deployment(const PlanReader *reader) {
    StoredPlan *plan = reader->plan;
    Field header = field_top(&reader->fields, "header");
    plan->has_code = header.value;
    return field_integer(&reader->fields, field_top(&reader->fields, "cpu_port"), 0, INT_MAX,
                         &plan->cpu_port) &&
           (!plan->has_code || read_header(reader, header, &plan->header));
}

static bool read_format(const PlanReader *reader) {
    const JsonDocument *document = reader->plan->document;
    int format = 0;
    if (!json_is_object(document->root))
        return FAIL(reader->fields.diagnostics, json_place(document, document->root),
                    "a plan is a JSON object, not a list");
    return read_number(reader, document->root, "format", &format) &&
           (format <= PLAN_FORMAT ||
            FIELD_FAIL(&reader->fields, field_top(&reader->fields, "format"),
                       "a later release of p4span wrote this plan"));
}

// The list of exposed pairs is most of a large plan's text, and only tells of the network as it
// was. Where it has the lines that p4span gave it, those are emptied before the parser sees them.
static const Source *without_exposed(Arena *arena, const Source *source) {
    const char *opening = "\n  \"exposed\": [\n", *start = strstr(source->text, opening);
    if (!start)
        return source;
    Text text = {.arena = arena};
    const char *line = start + strlen(opening);
    text_append_bytes(&text, source->text, line - source->text);
    for (; string_starts_with(line, "    {\"from\": ") && strchr(line, '\n');
         line = strchr(line, '\n') + 1)
        text_append(&text, "\n");
    if (!string_starts_with(line, "  ]"))
        return source;
    text_append_bytes(&text, line, source->text + source->length - line);
    return source_create(arena, source->name, text.bytes, text.length);
}

const JsonDocument *stored_plan_parse(Arena *arena, const Source *source,
                                      Diagnostics *diagnostics) {
    return json_document_parse(arena, without_exposed(arena, source), diagnostics);
}

const StoredPlan *stored_plan_read(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    const JsonDocument *document = stored_plan_parse(arena, source, diagnostics);
    if (!document)
        return NULL;
    StoredPlan *plan = NEW(arena, StoredPlan);
    *plan = (StoredPlan){.document = document, .cpu_port = NO_STORED_NUMBER};
    PlanReader reader = {{arena, diagnostics, .job = &(Job){.document = document}}, plan};
    bool is_read = read_format(&reader) && read_stored_segments(&reader) &&
                   read_stored_switches(&reader) && read_deployment(&reader) &&
                   read_stored_programs(&reader);
    return is_read ? plan : NULL;
}

const StoredSwitch *stored_switch(const StoredPlan *plan, const char *id) {
    int index = map_get_name(&plan->switch_by_id, id);
    return index < 0 ? NULL : &plan->switches.at[index];
}

bool stored_has_port(const StoredSwitch *stored, int number) {
    EACH (port, stored->ports)
        if (port->port == number)
            return true;
    return false;
}

static bool needs_no_more(const Resources *needs, const Resources *others) {
    EACH (need, *needs)
        if (!amount_fits(need->amount, resources_amount(others, need->name)))
            return false;
    return true;
}

bool stored_needs_equal(const Resources *stored, const Resources *needs) {
    return needs_no_more(stored, needs) && needs_no_more(needs, stored);
}

Bits plan_match_segments(const PlanMatch *match, Bits stored) {
    Bits set = 0;
    EACH_BIT (index, stored)
        set |= match->segment_of[index] < 0 ? 0 : bit(match->segment_of[index]);
    return set;
}

PlanMatch stored_plan_match(Arena *arena, const StoredPlan *plan, const Topology *topology,
                            const Segments *segments) {
    PlanMatch match = {NEW_ARRAY(arena, const StoredSwitch *, topology->nodes.count),
                       NEW_ARRAY(arena, Bits, topology->nodes.count),
                       NEW_ARRAY(arena, int, plan->segments.count)};
    for (size_t index = 0; index < plan->segments.count; index++)
        match.segment_of[index] = segments_find(segments, plan->segments.at[index].id);
    for (size_t node = 0; node < topology->nodes.count; node++) {
        match.switches[node] = stored_switch(plan, topology->nodes.at[node].id);
        if (match.switches[node])
            match.held[node] = plan_match_segments(&match, match.switches[node]->held);
    }
    return match;
}
