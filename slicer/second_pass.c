#include "slicer/second_pass.h"

typedef struct {
    const Step *reads, *writes, *drops, *updates_state; // the first that does, or NULL
} Effects;

#define REFUSE(trace, diagnostics, range, ...)                                                     \
    FAIL(diagnostics, p4_place((trace)->program, range), __VA_ARGS__)

static bool has_packet_leaf(const Trace *trace, const Ints *leaves) {
    EACH (leaf, *leaves)
        if (trace->leaves.at[*leaf]->storage == STORAGE_PACKET ||
            *leaf == trace->unparsed->first_leaf)
            return true;
    return false;
}

// A parser's choices matter only to an egress that goes on to do something.
static Effects find_effects(const Trace *trace) {
    Effects effects = {0};
    const Step *parser_reads = NULL;
    for (size_t i = trace->steps.count; i-- > 0;) {
        const Step *step = &trace->steps.at[i];
        bool only_steers = step->stage == STAGE_PARSER && step->kind == STEP_CONDITION;
        if (has_packet_leaf(trace, &step->reads))
            *(only_steers ? &parser_reads : &effects.reads) = step;
        effects.writes = has_packet_leaf(trace, &step->writes) ? step : effects.writes;
        effects.drops = step->kind == STEP_DROP ? step : effects.drops;
        effects.updates_state = step->updates_state ? step : effects.updates_state;
    }
    if (!effects.reads && (effects.writes || effects.drops))
        effects.reads = parser_reads;
    return effects;
}

// The two parsers may see the same bytes as different fields, so any field stands for all.
static void add_summary(Arena *arena, const Trace *second, const Effects *effects, bool reshapes,
                        Trace *first) {
    const Step *cause = effects->writes ? effects->writes : effects->reads;
    Step *step = trace_add_unmarked(arena, first, (cause ? cause->range : second->last->range));
    for (int i = 0; i < first->headers->leaf_count; i++) {
        if (effects->reads)
            PUSH(arena, &step->reads, first->headers->first_leaf + i);
        if (effects->writes || reshapes)
            PUSH(arena, &step->writes, first->headers->first_leaf + i);
    }
    if (effects->updates_state) {
        step->kind = effects->drops ? STEP_DROP : STEP_COMPUTE;
        step->state = first->beyond;
        step->updates_state = true;
    }
}

static bool takes_from_frame(const Trace *trace) {
    EACH (use, trace->parse)
        if (use->kind != PARSE_JOIN)
            return true;
    return false;
}

static bool check_supported(const Trace *second, Diagnostics *diagnostics) {
    int length = trace_standard_leaf(second, "pkt_length");
    EACH (step, second->steps)
        if (ints_contain(&step->reads, length))
            return REFUSE(second, diagnostics, step->range,
                          "pkt_length would count p4span's header on later switches");
    if (second->preludes.count > 1)
        return REFUSE(second, diagnostics, second->preludes.at[1]->range,
                      "the egress parser must extract its intrinsic metadata in one place");
    return true;
}

// Whether every packet leaves egress as it came, and unrecorded.
static bool does_nothing(const Trace *second, const Wire *wire, const Effects *effects) {
    EACH (step, second->steps)
        if (step->stage != STAGE_PARSER)
            return false;
    return !wire->mismatch && !effects->writes;
}

static bool check_bypass(const Trace *first, bool is_idle, SecondPass *pass,
                         Diagnostics *diagnostics) {
    int bypass = trace_standard_leaf(first, first->architecture->bypass_field);
    EACH (step, first->steps) {
        if (!ints_contain(&step->writes, bypass))
            continue;
        pass->is_bypassed = true;
        if (!is_idle)
            return REFUSE(first, diagnostics, step->range,
                          "p4span takes its header off in egress, so only an egress that does "
                          "nothing can be bypassed: test a field there instead");
    }
    if (!pass->prelude && !pass->is_bypassed)
        return REFUSE(first, diagnostics, pass->parser->range,
                      "the egress parser must extract its intrinsic metadata, or that would be "
                      "sent in front of every frame");
    return true;
}

const SecondPass *second_pass_describe(Arena *arena, const Trace *second, Trace *first,
                                       Wire *first_wire, Diagnostics *diagnostics) {
    SecondPass *pass = NEW(arena, SecondPass);
    *pass = (SecondPass){.parser = second->blocks.at[STAGE_PARSER],
                         .control = second->last,
                         .deparser = second->blocks.at[STAGE_DEPARSER],
                         .metadata = second->metadata->type->decl,
                         .prelude = second->preludes.count ? second->preludes.at[0] : NULL,
                         .exits = second->exits};
    Effects effects = find_effects(second);
    Wire wire = {0};
    if (!check_supported(second, diagnostics) ||
        (takes_from_frame(second) && !wire_describe(arena, second, &wire, diagnostics)) ||
        !check_bypass(first, does_nothing(second, &wire, &effects), pass, diagnostics))
        return NULL;
    const Step *unframing = wire.ethernet.field ? wire.unframing : effects.writes;
    if (!unframing)
        unframing = first_wire->unframing;
    if (unframing) {
        report_error(diagnostics, p4_place(first->program, unframing->range),
                     "after this, the packet may not start with its Ethernet header, so p4span's "
                     "has no place: on Tofino, put new headers after that one");
        return NULL;
    }
    pass->ethernet = wire.ethernet;
    EACH (port, wire.cpu_ports)
        PUSH(arena, &first_wire->cpu_ports, *port);
    add_summary(arena, second, &effects, wire.mismatch, first);
    return pass;
}
