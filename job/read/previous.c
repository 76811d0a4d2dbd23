#include "job/read/previous.h"

#include "job/bundle.h"
#include "job/read/kept_ports.h"

bool read_previous(const Reader *reader, Topology *topology) {
    Job *job = reader->job;
    Field field = field_top(reader, "previous");
    if (!field.value)
        return true;
    const char *name = NULL;
    if (!field_string(reader, field, &name))
        return false;
    const char *in_bundle = path_join(reader->arena, name, PLAN_FILE);
    const Source *source = field_file_named(
        reader, field, files_have(reader->arena, &job->files, in_bundle) ? in_bundle : name);
    if (!source)
        return false;
    job->previous = stored_plan_read(reader->arena, source, reader->diagnostics);
    if (!job->previous)
        return false;
    bool is_known = false;
    EACH (node, topology->nodes)
        is_known |= stored_switch(job->previous, node->id) != NULL;
    if (!is_known)
        return FIELD_FAIL(reader, field,
                          "'%s' is a plan for another network: it has none of this one's switches",
                          source->name);
    keep_ports(reader->arena, job->previous, topology);
    return true;
}

const Ints *earlier_cuts(const Reader *reader, int pieces) {
    const StoredPlan *plan = earlier_plan(reader->job);
    const AutoCuts *cuts = plan ? &plan->auto_cuts[reader->program->id - 1] : NULL;
    return cuts && cuts->pieces == pieces && cuts->starts.count ? &cuts->starts : NULL;
}

static ProgramSet id_bit(int id) {
    return 1 << (id - 1);
}

// By node, as a StoredSwitch's `admits`.
static ProgramSet *present_ingress(Arena *arena, const Job *job) {
    ProgramSet *ingress = NEW_ARRAY(arena, ProgramSet, job->topology->nodes.count);
    EACH (program, job->programs)
        EACH (flow, program->traffic.flows)
            EACH (node, flow->from)
                ingress[*node] |= id_bit(program->id);
    return ingress;
}

// Whether the plan has the program's segments, as they are now, and no others of its own.
static bool has_same_segments(const Job *job, const PlanMatch *match, const JobProgram *program) {
    Bits found = 0;
    EACH (old, job->previous->segments) {
        if (old->id / SEGMENT_IDS_PER_PROGRAM != program->id - 1)
            continue;
        int index = match->segment_of[old - job->previous->segments.at];
        if (index < 0)
            return false;
        const Segment *now = &job->segments.at[index];
        if (now->scope != old->scope ||
            (now->after ^ plan_match_segments(match, old->after)) & program->segments ||
            !stored_needs_equal(&old->needs, &now->needs))
            return false;
        found |= bit(index);
    }
    return found == program->segments;
}

const Previous *job_previous(Arena *arena, const Job *job) {
    if (!job->previous)
        return NULL;
    const Topology *topology = job->topology;
    PlanMatch match = stored_plan_match(arena, job->previous, topology, &job->segments);
    const ProgramSet *now = present_ingress(arena, job);
    bool *is_reprogrammed = NEW_ARRAY(arena, bool, topology->nodes.count);
    ProgramSet moved = 0; // by id
    for (size_t node = 0; node < topology->nodes.count; node++) {
        const StoredSwitch *stored = match.switches[node];
        if (topology->nodes.at[node].is_passive) {
            match.held[node] = 0;
            continue;
        }
        ProgramSet before = stored ? stored->admits : 0;
        ProgramSet differences = job->previous->states_ingress ? before ^ now[node] : 0;
        is_reprogrammed[node] =
            !stored || differences || bits_count(stored->held) != bits_count(match.held[node]);
        moved |= differences;
    }
    Previous previous = {.held = match.held, .is_reprogrammed = is_reprogrammed};
    EACH (program, job->programs)
        if (job->programs.count > 1 && !(moved & id_bit(program->id)) &&
            has_same_segments(job, &match, program))
            previous.unchanged |= 1 << (program - job->programs.at);
    return arena_copy(arena, &previous, sizeof previous);
}
