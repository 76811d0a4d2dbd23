#include "job/verification.h"

#include "job/bundle.h"
#include "job/covered.h"
#include "job/rollout/release.h"
#include "job/to_json.h"

// The file that `entry[key]` of plan.json names.
static const Source *read_named(BundleReader *reader, const json_t *entry, const char *key) {
    const char *name = json_string_value(json_object_get(entry, key));
    if (!name || name[0] == '/' || string_starts_with(path_simplify(reader->arena, name), "../")) {
        report_error(reader->diagnostics, json_place(reader->plan, entry),
                     "this switch needs \"%s\", the name of a file in the bundle", key);
        return NULL;
    }
    int next = (int)reader->sources.count;
    int index = map_intern_name(reader->arena, &reader->source_index, name, next);
    if (index == next)
        PUSH(reader->arena, &reader->sources,
             files_read(reader->arena, reader->files, name, (Place){0}, reader->diagnostics));
    return reader->sources.at[index];
}

bool bundle_read_switch(BundleReader *reader, const char *id, SwitchUnderTest *into) {
    const json_t *entry = json_object_get(json_object_get(reader->plan->root, "switches"), id);
    if (!json_is_object(entry))
        return FAIL(reader->diagnostics,
                    json_key_place(reader->plan, reader->plan->root, "switches"),
                    "the bundle has nothing for the job's switch '%s'; plan the job again", id);
    into->program = read_named(reader, entry, "program");
    into->commands = into->program ? read_named(reader, entry, "entries") : NULL;
    return into->commands;
}

static bool plan_says(const BundleReader *reader, const char *key, const char *word) {
    const char *value = json_string_value(json_object_get(reader->plan->root, key));
    return value && string_equal(value, word);
}

static bool read_plan(BundleReader *reader) {
    const Source *source =
        files_read(reader->arena, reader->files, PLAN_FILE, (Place){0}, reader->diagnostics);
    reader->plan = source ? json_document_parse(reader->arena, source, reader->diagnostics) : NULL;
    if (!reader->plan)
        return false;
    const json_t *root = reader->plan->root;
    if (json_number_value(json_object_get(root, "format")) > PLAN_FORMAT)
        return FAIL(reader->diagnostics, json_key_place(reader->plan, root, "format"),
                    "a later release of p4span wrote this plan");
    const json_t *mtu = json_object_get(root, "fabric_mtu");
    if (!mtu)
        return FAIL(reader->diagnostics, (Place){source, WHOLE_FILE},
                    "this plan comes with no programs, so there is nothing to run");
    return json_is_number(mtu) ||
           FAIL(reader->diagnostics, json_key_place(reader->plan, root, "fabric_mtu"),
                "\"fabric_mtu\" must be a number");
}

// The job decides, and where it leaves the choice to p4span, the plan.
static Bits required_segments(const BundleReader *reader, const Job *job) {
    Bits planned = plan_required_segments(reader->plan->root, &job->segments), required = 0;
    EACH (program, job->programs) {
        if (program->unfinished == UNFINISHED_UNSTATED)
            required |= program->segments & planned;
        else if (program->unfinished == UNFINISHED_DROP)
            required |= program->segments;
    }
    return required;
}

static void waive_other_programs(Arena *arena, const Job *job, SwitchUnderTest *switches) {
    size_t count = job->topology->nodes.count;
    Bits *admitted = NEW_ARRAY(arena, Bits, count);
    EACH (program, job->programs)
        EACH (flow, program->traffic.flows)
            EACH (node, flow->from)
                admitted[*node] |= program->segments;
    for (size_t node = 0; node < count; node++)
        if (admitted[node])
            switches[node].waived = bits_below((int)job->segments.count) & ~admitted[node];
}

static const SwitchUnderTest *read_switches(BundleReader *reader, const Job *job) {
    SwitchUnderTest *switches =
        NEW_ARRAY(reader->arena, SwitchUnderTest, job->topology->nodes.count);
    Bits required = required_segments(reader, job);
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        const Software *software = job->software[node];
        if (!software)
            continue;
        switches[node] = (SwitchUnderTest){.original = software->slicing->program,
                                           .entries = &software->entries,
                                           .forwarding = &job->forwarding[node],
                                           .required = required};
        if (!bundle_read_switch(reader, job->topology->nodes.at[node].id, &switches[node]))
            return NULL;
    }
    waive_other_programs(reader->arena, job, switches);
    return switches;
}

NetworkUnderTest *verification_prepare(Arena *arena, const Job *job, const Files *bundle,
                                       Diagnostics *diagnostics) {
    if (!job->slicing) {
        report_error(diagnostics, job_key_place(job, "segments"),
                     "this job has no \"program\", so there is nothing to run");
        return NULL;
    }
    BundleReader reader = {.arena = arena, .diagnostics = diagnostics, .files = bundle};
    const SwitchUnderTest *switches = read_plan(&reader) ? read_switches(&reader, job) : NULL;
    if (!switches)
        return NULL;
    NetworkUnderTest *network = NEW(arena, NetworkUnderTest);
    double mtu = json_number_value(json_object_get(reader.plan->root, "fabric_mtu"));
    *network = (NetworkUnderTest){
        .topology = job->topology,
        .traffic = &job->traffic,
        .segments = &job->segments,
        .switches = switches,
        .cpu_port = job->cpu_port,
        .header_bytes = (int)MAX(MIN(mtu, UINT16_MAX), HOST_MTU) - HOST_MTU,
        .has_lab_routes = !json_object_get(job->document->root, "forwarding"),
        .is_inside_ip = plan_says(&reader, "encapsulation", "ip"),
    };
    const Job *covered = job_covered_by(arena, job, reader.plan->root);
    EACH (program, covered->programs)
        PUSH(arena, &network->programs,
             (ProgramUnderTest){program->id, program->segments, &program->traffic});
    for (int index = 0; index < (int)job->segments.count; index++)
        if (job->slicing->facts[index].state.count)
            network->stateful |= bit(index);
    return network;
}

const Verification *verify_bundle(Arena *arena, const Job *job, const FileList *bundle,
                                  const VerifyOptions *options, Diagnostics *diagnostics) {
    Files files = {0};
    EACH (file, *bundle)
        files_supply(arena, &files, *file);
    const NetworkUnderTest *network = verification_prepare(arena, job, &files, diagnostics);
    return network ? verify_network(arena, network, options, diagnostics) : NULL;
}

static const char *unreached(Arena *arena, const Verification *verification) {
    size_t reached = 0, total = 0;
    for (GoalKind kind = 0; kind < GOAL_KINDS; kind++) {
        reached += verification->coverage[kind].reached;
        total += verification->coverage[kind].total;
    }
    if (reached == total)
        return "";
    return string_format(
        arena,
        " No packet reached %zu of the program's %zu parser states, branches and table entries.",
        total - reached, total);
}

static const char *summarise(Arena *arena, const Verification *verification) {
    if (verification->failure)
        return string_format(arena, "Failed: %s.", verification->failure);
    return string_format(
        arena,
        "Hosts see the same as under the original program, for %zu packets on %zu sequence%s of "
        "switch programs%s.%s",
        verification->sent, verification->sequences, verification->sequences == 1 ? "" : "s",
        verification->has_forwarding ? "" : ", steered for want of forwarding entries",
        unreached(arena, verification));
}

static json_t *coverage_to_json(const Coverage *coverage) {
    return json_pack("{sI sI}", "reached", (json_int_t)coverage->reached, "total",
                     (json_int_t)coverage->total);
}

json_t *verification_to_json(Arena *arena, const Verification *verification) {
    const Coverage *coverage = verification->coverage;
    json_t *object = json_pack(
        "{so sb sI sI sI sb s{so so so}}", "summary", text_to_json(summarise(arena, verification)),
        "passed", !verification->failure, "sequences", (json_int_t)verification->sequences,
        "packets", (json_int_t)verification->sent, "delivered", (json_int_t)verification->delivered,
        "follows_forwarding", verification->has_forwarding, "coverage", "parser_states",
        coverage_to_json(&coverage[GOAL_STATE]), "branches",
        coverage_to_json(&coverage[GOAL_BRANCH]), "table_entries",
        coverage_to_json(&coverage[GOAL_ENTRY]));
    if (verification->failure) {
        json_t *details = json_array();
        EACH (line, verification->details)
            json_array_append_new(details, text_to_json(*line));
        json_object_set_new(object, "details", details);
    }
    return json_owned_by(arena, object);
}

void verification_report(const Verification *verification, Diagnostics *diagnostics) {
    report_fault(diagnostics, "verification failed: %s", verification->failure);
    EACH (line, verification->details)
        report_note(diagnostics, (Place){0}, "%s", *line);
}
