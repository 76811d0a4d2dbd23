// Ties to the first switch the segments whose effects cannot wait for a later one.
#include "slicer/analysis.h"

// What unmarked code depends on. Each is a step, or NONE.
typedef struct {
    int *last_use; // by leaf
    int multicast;
    int stateful_output; // it changes a packet according to earlier packets
    int observed_update; // the last that updates state whose value a segment uses
    Ints forwarding;     // all the steps that read or write what a drop sets, marked ones too
    Ints *lookups;       // by the token of a table's name: all those that apply it
} Observers;

void tie(Analysis *analysis, int segment, P4Range range, const char *because, const P4Range *other,
         const char *remedy) {
    if (bits_has(analysis->tied, segment))
        return;
    const P4Program *program = analysis->trace->program;
    Diagnostics *notes = diagnostics_create(analysis->arena);
    report_error(notes, p4_place(program, range), "segment %d must run on the first switch: %s",
                 analysis->slicing->segments.at[segment].id, because);
    report_note(notes, other ? p4_place(program, *other) : (Place){0}, "%s", remedy);
    notes->error->severity = SEVERITY_NOTE;
    analysis->slicing->facts[segment].tie = notes->error;
    analysis->tied |= bit(segment);
}

static bool is_checksum(const Step *step) {
    return step->kind == STEP_VERIFY_CHECKSUM || step->kind == STEP_UPDATE_CHECKSUM;
}

static bool is_read_by_unmarked_code(const Analysis *analysis, const Ints *leaves) {
    const Trace *trace = analysis->trace;
    EACH (step, trace->steps)
        if (analysis->roles[step - trace->steps.at] == ROLE_UNMARKED && !is_checksum(step))
            EACH (leaf, *leaves)
                if (ints_contain(&step->reads, *leaf))
                    return true;
    return false;
}

static bool is_spelled_alike(const P4Program *program, const P4Expr *a, const P4Expr *b) {
    int last = a->range.last - a->range.first;
    bool is_alike = last == b->range.last - b->range.first;
    for (int i = 0; is_alike && i <= last; i++)
        is_alike = string_equal(program->tokens.at[a->range.first + i].text,
                                program->tokens.at[b->range.first + i].text);
    return is_alike;
}

// Whether every switch recomputes the checksum that this step verifies.
static bool is_recomputed(const Analysis *analysis, const Step *verify) {
    EACH (update, analysis->trace->steps) {
        bool matches = update->kind == STEP_UPDATE_CHECKSUM &&
                       !(analysis->step_taint[update->guard] & TAINT_VARIES) &&
                       string_equal(update->call->decl->name + strlen("update"),
                                    verify->call->decl->name + strlen("verify"));
        for (size_t i = 0; matches && i < verify->call->arguments.count; i++)
            matches = is_spelled_alike(analysis->trace->program, update->call->arguments.at[i],
                                       verify->call->arguments.at[i]);
        if (matches)
            return true;
    }
    return false;
}

// A checksum comes out the same at the host whichever switch changed the fields under it.
static bool is_blind_to_fields(const Analysis *analysis, const Step *step) {
    if (step->kind == STEP_UPDATE_CHECKSUM)
        return (step->guard == NONE || !(analysis->step_taint[step->guard] & TAINT_VARIES)) &&
               !is_read_by_unmarked_code(analysis, &step->writes);
    int error = trace_standard_leaf(analysis->trace, "checksum_error");
    return step->kind == STEP_VERIFY_CHECKSUM &&
           (!is_read_by_unmarked_code(analysis, &(Ints){&error, 1, 1}) ||
            is_recomputed(analysis, step));
}

static void observe_unmarked(const Analysis *analysis, Observers *observers, int index) {
    const Trace *trace = analysis->trace;
    const Step *step = &trace->steps.at[index];
    bool is_blind = is_blind_to_fields(analysis, step), is_visible = step->kind == STEP_DROP;
    EACH (leaf, step->reads) {
        if (!is_blind || !analysis->wire->is_parsed[*leaf])
            observers->last_use[*leaf] = index;
    }
    EACH (leaf, step->writes) {
        observers->last_use[*leaf] = index;
        is_visible |= trace->leaves.at[*leaf]->storage != STORAGE_PRIVATE;
    }
    EACH (flag, step->skipped_by)
        observers->last_use[*flag] = index;
    if (step->kind == STEP_STATE)
        observers->last_use[step->state->first_leaf] = index;
    if (is_visible && (analysis->step_taint[index] & TAINT_STATE))
        observers->stateful_output = index;
}

static Observers find_observers(const Analysis *analysis) {
    const Trace *trace = analysis->trace;
    const Architecture *architecture = trace->architecture;
    int dropping = trace_standard_leaf(trace, architecture->drop_field);
    int groups[MOST_FIELDS];
    for (size_t i = 0; i < MOST_FIELDS; i++)
        groups[i] = trace_standard_leaf(trace, architecture->group_fields[i]);
    Observers observers = {
        ints_filled(analysis->scratch, trace->leaves.count, NONE),       NONE, NONE, NONE, {0},
        NEW_ARRAY(analysis->scratch, Ints, trace->program->tokens.count)};
    int last_update = NONE;
    bool segments_see_state = false;
    for (int index = 0; index < (int)trace->steps.count; index++) {
        const Step *step = &trace->steps.at[index];
        if (analysis->roles[index] == ROLE_UNMARKED)
            observe_unmarked(analysis, &observers, index);
        if (step->kind == STEP_LOOKUP)
            PUSH(analysis->scratch, &observers.lookups[step->table->name_token], index);
        if (step->region == NONE && step->updates_state)
            last_update = index;
        segments_see_state |= step->region != NONE && (analysis->step_taint[index] & TAINT_STATE);
        for (size_t i = 0; i < MOST_FIELDS; i++)
            if (ints_contain(&step->writes, groups[i]))
                observers.multicast = index;
        if (step_touches(step, dropping) ||
            (architecture->groups_override_drops && step_touches(step, groups[0])))
            PUSH(analysis->scratch, &observers.forwarding, index);
    }
    for (size_t leaf = 0; leaf < trace->leaves.count; leaf++)
        if (analysis->wire->is_peeked[leaf] && observers.last_use[leaf] == NONE)
            observers.last_use[leaf] = observers.last_use[trace->unparsed->first_leaf];
    observers.observed_update = segments_see_state ? last_update : NONE;
    return observers;
}

static void tie_step(Analysis *analysis, const Step *step, const char *because, int other,
                     const char *remedy) {
    const Trace *trace = analysis->trace;
    tie(analysis, trace->regions.at[step->region].segment, step->range, because,
        other == NONE ? NULL : &trace->steps.at[other].range, remedy);
}

static void check_write(Analysis *analysis, const Observers *observers, int index, int leaf) {
    const Step *step = &analysis->trace->steps.at[index];
    Storage storage = analysis->trace->leaves.at[leaf]->storage;
    int use = observers->last_use[leaf];
    // Each switch starts its private values afresh, so only a later use can see the write.
    bool is_seen = use != NONE && (storage != STORAGE_PRIVATE || use > index);
    bool is_lost =
        storage == STORAGE_PACKET && (analysis->reshaped_by || !analysis->wire->is_parsed[leaf]);
    if (!is_seen && !is_lost && storage != STORAGE_STANDARD)
        return;
    const char *writes = string_format(analysis->arena, "it writes %s", leaf_name(analysis, leaf));
    if (step->kind == STEP_JUMP)
        tie_step(analysis, step, "it can skip unmarked code", use,
                 "to free the segment, move this code before it or into a segment");
    else if (is_seen && analysis->trace->steps.at[use].is_router)
        tie_step(analysis, step, writes, NONE,
                 "the routers between the switches use that; to free the rest, give this statement "
                 "a segment of its own");
    else if (is_seen)
        tie_step(analysis, step, writes, use,
                 "unmarked code uses that here; to free the segment, mark this code too or give "
                 "the segment a field of its own");
    else if (storage == STORAGE_STANDARD)
        tie_step(analysis, step, writes, NONE,
                 "that steers the switch that writes it; to free the rest, give this statement a "
                 "segment of its own");
    else
        tie(analysis, analysis->trace->regions.at[step->region].segment, step->range, writes,
            analysis->reshaped_by,
            "a later switch may not find the same headers in the packet; to free the segment, "
            "keep headers, and the fields that the parser selects on, as they arrive");
}

static void check_drop(Analysis *analysis, const Observers *observers, int index) {
    const Trace *trace = analysis->trace;
    const Step *drop = &trace->steps.at[index];
    int update = observers->observed_update;
    bool precedes_update =
        update > index &&
        (trace->steps.at[update].stage != drop->stage ||
         extent_has(trace, &trace->regions.at[drop->region].extent, STEP_FINAL_EXIT));
    if (precedes_update || observers->stateful_output != NONE)
        tie_step(analysis, drop, "it drops packets",
                 precedes_update ? update : observers->stateful_output,
                 "here unmarked code acts on state that those packets must not reach; to free the "
                 "segment, mark this code too");
    EACH (other, observers->forwarding) {
        const Step *step = &trace->steps.at[*other];
        bool follows = step->stage == drop->stage && trace_can_follow(trace, index, *other);
        if (!drop->is_final && (follows || step->region == drop->region))
            tie_step(analysis, drop, "its drop may be overridden", *other,
                     "this can undo or see it; to free the segment, forward before it or exit "
                     "after the drop");
    }
}

// BMv2 needs the same code to follow each application of a table, and guards would come between.
static void check_applied_once(Analysis *analysis, const Observers *observers, const Step *lookup) {
    EACH (index, observers->lookups[lookup->table->name_token]) {
        const Step *other = &analysis->trace->steps.at[*index];
        if (other->region != lookup->region && other->range.first != lookup->range.first)
            tie_step(analysis, lookup, "its table is also applied outside this region", *index,
                     "to free the segment, make one region of both");
    }
}

static bool counts_bytes(const Analysis *analysis, const P4Decl *decl) {
    if (!decl || decl->kind != P4_DECL_INSTANCE)
        return false;
    EACH (marker, analysis->markers->header_counts)
        if (marker->next_token == decl->range.first)
            return false;
    EACH (argument, decl->value->arguments)
        if (*argument && (*argument)->kind == P4_EXPR_TYPE_MEMBER &&
            strcasestr((*argument)->name, "bytes"))
            return true;
    return false;
}

// `used` is what the step or its table names; it may be NULL.
static void check_bytes(Analysis *analysis, const Step *step, const P4Decl *used) {
    if (counts_bytes(analysis, used))
        tie(analysis, analysis->trace->regions.at[step->region].segment, step->range,
            "a later switch would count the bytes of p4span's header too", &used->range,
            "to free the segment, count packets, or put // @!header-counts!@ before this if "
            "those bytes may count");
}

static void check_step(Analysis *analysis, const Observers *observers, int index) {
    const Step *step = &analysis->trace->steps.at[index];
    bool is_unrepeatable = step->kind == STEP_STATE || step->kind == STEP_RANDOM;
    EACH (leaf, step->writes)
        check_write(analysis, observers, index, *leaf);
    if (step->state)
        check_bytes(analysis, step, step->state->decl);
    if (step->table)
        EACH (property, step->table->table->properties)
            check_bytes(analysis, step, property->value ? property->value->decl : NULL);
    if (step->kind == STEP_DROP)
        check_drop(analysis, observers, index);
    if (step->kind == STEP_LOOKUP)
        check_applied_once(analysis, observers, step);
    if (step->kind == STEP_LOOKUP && (analysis->step_taint[index] & TAINT_PORT))
        tie_step(analysis, step, "its table is keyed on a port number", NONE,
                 "such entries belong to one switch; to free the segment, map ports to zones in "
                 "unmarked code and key on the zone");
    if (step->kind == STEP_STATE && observers->last_use[step->state->first_leaf] != NONE)
        tie_step(analysis, step, "it shares state with unmarked code",
                 observers->last_use[step->state->first_leaf],
                 "to free the segment, mark this code too");
    if (is_unrepeatable && observers->multicast != NONE)
        tie_step(analysis, step, "each copy of a multicast packet would repeat this",
                 observers->multicast, "the program multicasts here");
    if (step->kind == STEP_UNKNOWN)
        tie_step(analysis, step, "p4span does not know what this extern does", NONE,
                 "to free the rest, give this call a segment of its own");
}

void tie_by_effects(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Observers observers = find_observers(analysis);
    for (int index = 0; index < (int)trace->steps.count; index++)
        if (analysis->roles[index] == ROLE_ROAMING)
            check_step(analysis, &observers, index);
    EACH (region, trace->regions) {
        if (analysis->wire->unframing)
            tie(analysis, region->segment, region->extent.stretch.range,
                "p4span's header may have no place in the packet",
                &analysis->wire->unframing->range,
                "after this, the packet may not start with its Ethernet header; to free the "
                "segment, put new headers after that one");
        EACH (flag, region->skipped_by) {
            int jump = analysis->leaves[*flag].varying_writer;
            if (jump != NONE && jump < region->extent.first_step)
                tie(analysis, region->segment, region->extent.stretch.range,
                    "a later switch may leave the control before it", &trace->steps.at[jump].range,
                    "whether this runs differs by switch; to free the segment, drop before "
                    "leaving, or skip the rest with if and else instead");
        }
    }
}

void tie_predecessors(Analysis *analysis) {
    const Segments *segments = &analysis->slicing->segments;
    const Trace *trace = analysis->trace;
    EACH (later, trace->regions) {
        const Segment *tied = &segments->at[later->segment];
        if (!bits_has(analysis->tied, later->segment))
            continue;
        Bits needed =
            (segments_before(segments, later->segment) | tied->together) & ~analysis->tied;
        const char *because = string_format(
            analysis->arena, "segment %d runs there, and cannot run without it", tied->id);
        EACH (region, trace->regions)
            if (bits_has(needed, region->segment))
                tie(analysis, region->segment, region->extent.stretch.range, because,
                    &later->extent.stretch.range, "to free the segment, free this one");
    }
}
