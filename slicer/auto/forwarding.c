// Tells a control's forwarding, which every switch must do, from the service around it.
#include "slicer/auto/cutter.h"
#include "slicer/ip.h"
#include "slicer/wire.h"

// P4 has no notion of a TTL, so it is known by its name, or by where it lies in an IP header.
static bool is_ttl(const Location *location) {
    if (location->storage != STORAGE_PACKET)
        return false;
    for (size_t i = 0; i < COUNT_OF(IP_VERSIONS); i++)
        if (p4_type_bits(location->parent->type) == IP_VERSIONS[i].bytes * 8 &&
            location_field_at(location->parent, IP_VERSIONS[i].ttl.offset,
                              IP_VERSIONS[i].ttl.bits) == location)
            return true;
    return p4_names_ttl(location->step + 1);
}

// Whether the step lowers a TTL, or drops the packet on a test of one.
static bool ages_packet(const Trace *trace, const Step *step) {
    bool is_expiry = step->kind == STEP_DROP && step->guard != NONE &&
                     trace->steps.at[step->guard].kind == STEP_CONDITION;
    EACH (leaf, (is_expiry ? &trace->steps.at[step->guard] : step)->reads)
        if (is_ttl(trace->leaves.at[*leaf]) && (is_expiry || ints_contain(&step->writes, *leaf)))
            return true;
    return false;
}

static bool forwards(const Trace *trace, const Region *region, const bool *steers) {
    EACH (leaf, region->writes)
        if (steers[*leaf])
            return true;
    for (int i = region->extent.first_step; i < region->extent.end_step; i++)
        if (ages_packet(trace, &trace->steps.at[i]))
            return true;
    return false;
}

// By leaf: whether it says where the packet goes next, as ports and MAC addresses do.
static bool *find_steering(Arena *arena, const Trace *trace, const Wire *wire) {
    const Architecture *architecture = trace->architecture;
    bool *steers = NEW_ARRAY(arena, bool, trace->leaves.count);
    const char *const fields[] = {architecture->chosen_port, architecture->group_fields[0],
                                  architecture->group_fields[1], architecture->bypass_field};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (trace_standard_leaf(trace, fields[i]) != NONE)
            steers[trace_standard_leaf(trace, fields[i])] = true;
    EACH (field, wire->ethernet.field->type->fields)
        if (field != wire->ethernet.type)
            steers[location_field(wire->ethernet_header, field->name)->first_leaf] = true;
    return steers;
}

static void add_inputs(const Trace *trace, const Region *region, bool *steers) {
    EACH (leaf, region->exposed)
        steers[*leaf] = true;
    for (int guard = trace->steps.at[region->extent.first_step].guard; guard != NONE;
         guard = trace->steps.at[guard].guard)
        EACH (leaf, trace->steps.at[guard].reads)
            steers[*leaf] = true;
}

// The next switch forwards by what this one writes. A label's swap belongs on every hop and an
// address's translation on one, and the code does not say which this is.
static bool check_keeps_steering(Arena *arena, const Trace *trace, const Piece *piece,
                                 const bool *steers, Diagnostics *diagnostics) {
    EACH (leaf, piece->region->writes)
        if (steers[*leaf] && trace->leaves.at[*leaf]->storage == STORAGE_PACKET)
            return FAIL(
                diagnostics, p4_place(trace->program, piece->range),
                "this writes %s, which forwarding uses, so it may belong on every switch: put "
                "// @!auto!@ and // @!end!@ around the code that runs once instead",
                location_path(arena, trace->leaves.at[*leaf], NULL));
    return true;
}

bool cutter_leave_forwarding(Arena *arena, Cutter *cutter, const P4Decl *control,
                             Diagnostics *diagnostics) {
    const Trace *trace = &cutter->trace;
    Wire wire;
    if (!wire_describe(arena, trace, &wire, diagnostics))
        return false;
    bool *steers = find_steering(arena, trace, &wire);
    for (size_t i = cutter->pieces.count; i-- > 0;) {
        Piece *piece = &cutter->pieces.at[i];
        if (!range_contains(control->range, piece->range) ||
            !forwards(trace, piece->region, steers))
            continue;
        add_inputs(trace, piece->region, steers);
        piece->region = NULL;
    }
    size_t kept = 0;
    EACH (piece, cutter->pieces) {
        if (piece->region && range_contains(control->range, piece->range) &&
            !check_keeps_steering(arena, trace, piece, steers, diagnostics))
            return false;
        if (piece->region)
            cutter->pieces.at[kept++] = *piece;
        else
            PUSH(arena, &cutter->forwarding_lines,
                 place_name(arena, p4_place(trace->program, piece->range)));
    }
    cutter->pieces.count = kept;
    return kept || FAIL(diagnostics, cutter->request.control_named_at,
                        "all of '%s' goes into forwarding, which every switch must do, so nothing "
                        "is left to slice",
                        control->name);
}
