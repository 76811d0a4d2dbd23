#include "slicer/facts.h"

static void add_name(Arena *arena, Strings *names, Map *seen, const char *name) {
    if (map_intern_name(arena, seen, name, (int)names->count) == (int)names->count)
        PUSH(arena, names, name);
}

// Leaves out the temporaries that the analysis made up and the segment's own variables.
static void add_leaves(const Analysis *analysis, const Region *region, const Ints *leaves,
                       Strings *names, Map *seen) {
    EACH (leaf, *leaves)
        if (*leaf < region->extent.first_own_leaf)
            add_name(analysis->arena, names, seen, leaf_name(analysis, *leaf));
}

static void describe_segment(Analysis *analysis, int segment) {
    const Trace *trace = analysis->trace;
    SegmentFacts *facts = &analysis->slicing->facts[segment];
    Map reads = {0}, writes = {0}, tables = {0}, state = {0};
    EACH (unit, analysis->units) {
        const Region *region = &unit->region;
        if (region->segment != segment)
            continue;
        add_leaves(analysis, region, &region->exposed, &facts->reads, &reads);
        add_leaves(analysis, region, &region->writes, &facts->writes, &writes);
        for (int i = region->extent.first_step; i < region->extent.end_step; i++) {
            const Step *step = &trace->steps.at[i];
            if (step->table)
                add_name(analysis->arena, &facts->tables, &tables, step->table->name);
            if (step->state)
                add_name(analysis->arena, &facts->state, &state, step->state->step);
        }
    }
}

static void note_effects(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Slicing *slicing = analysis->slicing;
    Cut *cut = analysis->cut;
    int length = trace_standard_leaf(trace, "packet_length");
    EACH (step, trace->steps) {
        cut->reads_packet_length |= ints_contain(&step->reads, length);
        if (step->region == NONE)
            continue;
        Bits segment = bit(trace->regions.at[step->region].segment);
        slicing->dropping |= step->kind == STEP_DROP ? segment : 0;
        EACH (leaf, step->writes)
            slicing->changing |= trace->leaves.at[*leaf]->storage != STORAGE_PRIVATE ? segment : 0;
        const P4Decl *object = step->state ? step->state->decl : step->table;
        if (object && analysis->roles[step - trace->steps.at] == ROLE_ROAMING)
            PUSH(analysis->arena, &cut->roaming, object);
    }
}

static void list_small_fields(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Bits *writers = NEW_ARRAY(analysis->scratch, Bits, trace->leaves.count);
    EACH (region, trace->regions)
        EACH (leaf, region->writes)
            writers[*leaf] |= bit(region->segment);
    bool *is_chosen = NEW_ARRAY(analysis->scratch, bool, trace->leaves.count);
    EACH (step, trace->steps)
        if (step->region != NONE &&
            step->guard >= trace->regions.at[step->region].extent.first_step)
            EACH (leaf, step->writes)
                is_chosen[*leaf] = true;
    for (int i = 0; i < trace->metadata->leaf_count; i++) {
        const Location *field = trace->leaves.at[trace->metadata->first_leaf + i];
        if (writers[field->first_leaf] && !location_header(field) &&
            field->type->kind == P4_TYPE_BIT &&
            (field->type->size % 8 || (field->type->size < 32 && is_chosen[field->first_leaf])))
            PUSH(analysis->arena, &analysis->cut->small_fields,
                 (SmallField){location_path(analysis->arena, field, trace->metadata),
                              writers[field->first_leaf]});
    }
}

void facts_collect(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Slicing *slicing = analysis->slicing;
    Cut *cut = analysis->cut;
    cut->ingress = trace->blocks.at[STAGE_INGRESS];
    cut->egress = trace->blocks.at[STAGE_EGRESS];
    cut->deparser = trace->blocks.at[STAGE_DEPARSER];
    cut->ip = analysis->ip;
    cut->second = analysis->second;
    cut->metadata = trace->metadata->type->decl;
    cut->ethernet = analysis->wire->ethernet;
    cut->cpu_ports = analysis->wire->cpu_ports;
    cut->exits = trace->exits;
    cut->descents = trace->descents;
    note_effects(analysis);
    list_small_fields(analysis);
    EACH (value, cut->values)
        if (value->readers && !stays_in_segment(value))
            PUSH(analysis->arena, &slicing->carried, *value);
    for (int index = 0; index < (int)slicing->segments.count; index++) {
        slicing->segments.at[index].first_switch_only = bits_has(analysis->tied, index);
        describe_segment(analysis, index);
    }
    slicing->cut = cut;
}
