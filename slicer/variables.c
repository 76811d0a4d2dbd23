// Decides which of the user's variables travel in the header, and where they are copied.
//
// Between two writes by code that does not roam, a leaf has one version, and at most one carried
// value stands for it. Unmarked code never uses a private leaf after a roaming segment has written
// it, so only a leaf's last version can have writers.
#include <stdlib.h>

#include "slicer/carried.h"

typedef struct {
    int unit;
    bool reads, writes, defines;
} Use;

typedef struct {
    int leaf;
    bool is_first;    // no roaming segment uses an earlier one
    bool is_pristine; // nothing but roaming segments has written it
    VEC(Use) uses;
    int value;
    int captured_at; // the latest site that does, or NONE
} Version;

typedef struct {
    Analysis *analysis;
    VEC(Version) versions;
    int *current;           // by leaf: its version, or NONE
    bool *is_set_by_parser; // by leaf
    bool *has_version;      // by leaf
    int *last_write;        // by leaf: so far, by a step that does not roam
    int *last_unmarked_use; // by leaf: of the unmarked steps after the parser
    int *last_use;          // by leaf: of all the steps that do not roam
} Carrier;

Strings cut_named_values(Arena *arena, const P4Program *program, const P4Type *type) {
    Strings names = {0};
    EACH (decl, program->declarations) {
        bool is_errors = type->kind == P4_TYPE_ERROR && (*decl)->kind == P4_DECL_ERRORS;
        if (is_errors || (type->kind == P4_TYPE_ENUM && !type->element && type->decl == *decl))
            EACH (member, (*decl)->members)
                PUSH(arena, &names,
                     string_format(arena, "%s.%s", is_errors ? "error" : (*decl)->name,
                                   (*member)->name));
    }
    return names;
}

static int compare_with_resident(const void *value, const void *resident) {
    return *(const int *)value - ((const Resident *)resident)->value;
}

const Resident *cut_resident(const Cut *cut, int value) {
    return cut->residents.count ? bsearch(&value, cut->residents.at, cut->residents.count,
                                          sizeof(Resident), compare_with_resident)
                                : NULL;
}

// 0 if it cannot travel.
static int carried_bits(const Analysis *analysis, const Location *location) {
    const Location *header = location_header(location);
    if (location->is_validity)
        return !header->parent || header->parent->type->kind != P4_TYPE_UNION;
    if (!location->type || location->type->kind == P4_TYPE_VARBIT ||
        location->type->kind == P4_TYPE_TUPLE)
        return 0;
    size_t names =
        cut_named_values(analysis->scratch, analysis->trace->program, location->type).count;
    if (!names)
        return MAX(0, p4_type_bits(location->type));
    int bits = 1;
    while (names > (size_t)1 << bits)
        bits++;
    return bits;
}

// Whether a later switch, running the unit, may have another value there than the first had.
static bool differs(const Analysis *analysis, int leaf, const Unit *unit) {
    const LeafFacts *facts = &analysis->leaves[leaf];
    const Extent *moves_after = analysis->sites.at[unit->site].moves_after;
    int step = unit->region.extent.first_step;
    if (analysis->wire->is_parsed[leaf])
        return analysis->reshaped_by || facts->last_unmarked_write != NONE ||
               facts->last_tied_write > step;
    return facts->varies_from < (moves_after ? moves_after->end_step : step);
}

static Use *add_use(Carrier *carrier, int leaf, int unit) {
    Arena *scratch = carrier->analysis->scratch;
    if (carrier->current[leaf] == NONE) {
        carrier->current[leaf] = (int)carrier->versions.count;
        PUSH(scratch, &carrier->versions,
             (Version){leaf,
                       !carrier->has_version[leaf],
                       carrier->last_write[leaf] == NONE,
                       {0},
                       NONE,
                       NONE});
        carrier->has_version[leaf] = true;
    }
    Version *version = &carrier->versions.at[carrier->current[leaf]];
    if (!version->uses.count || LAST(version->uses).unit != unit)
        PUSH(scratch, &version->uses, (Use){.unit = unit});
    return &LAST(version->uses);
}

static void add_uses(Carrier *carrier, int index) {
    const Analysis *analysis = carrier->analysis;
    const Unit *unit = &analysis->units.at[index];
    EACH (leaf, unit->region.exposed) {
        add_use(carrier, *leaf, index)->reads = true;
        // A header must be valid to hold a field.
        const Location *header = location_header(analysis->trace->leaves.at[*leaf]);
        if (header && differs(analysis, LAST(header->children)->first_leaf, unit))
            add_use(carrier, LAST(header->children)->first_leaf, index)->reads = true;
    }
    EACH (leaf, unit->region.writes)
        add_use(carrier, *leaf, index)->writes = true;
    EACH (leaf, unit->region.defined)
        add_use(carrier, *leaf, index)->defines = true;
}

static void note_use(Carrier *carrier, int leaf, int step) {
    const Analysis *analysis = carrier->analysis;
    carrier->last_use[leaf] = step;
    if (analysis->roles[step] != ROLE_TIED && analysis->trace->steps.at[step].stage != STAGE_PARSER)
        carrier->last_unmarked_use[leaf] = step;
}

static void find_versions(Carrier *carrier) {
    const Analysis *analysis = carrier->analysis;
    const Trace *trace = analysis->trace;
    size_t unit = 0;
    for (int index = 0; index < (int)trace->steps.count; index++) {
        for (; unit < analysis->units.count &&
               analysis->units.at[unit].region.extent.first_step == index;
             unit++)
            if (!analysis->units.at[unit].is_tied)
                add_uses(carrier, (int)unit);
        if (analysis->roles[index] == ROLE_ROAMING)
            continue;
        EACH (leaf, trace->steps.at[index].reads)
            note_use(carrier, *leaf, index);
        EACH (leaf, trace->steps.at[index].writes) {
            note_use(carrier, *leaf, index);
            carrier->last_write[*leaf] = index;
            carrier->is_set_by_parser[*leaf] |= trace->steps.at[index].stage == STAGE_PARSER;
            carrier->current[*leaf] = NONE;
        }
    }
}

static const char *how_to_hand_on(const Analysis *analysis, const Location *location, int bits) {
    if (!bits)
        return "to free the segment, have it read a copy in a bit<N> or bool variable";
    if (location->storage == STORAGE_STANDARD && analysis->trace->second)
        return "to free the segment, copy that to metadata in unmarked code, and read the copy";
    return "to free the segment, pass that to its control as inout, under a name that nothing "
           "hides";
}

// Adds a transfer unless code in that scope cannot make it, which ties the unit's segment.
static void add_transfer(Carrier *carrier, Version *version, const Unit *unit, Transfers *transfers,
                         const Binding *scope, bool to_write) {
    Analysis *analysis = carrier->analysis;
    const Location *location = analysis->trace->leaves.at[version->leaf];
    const Location *named = location->is_validity ? location->parent : location;
    const char *name = location_spell(analysis->arena, named, scope, to_write);
    int bits = carried_bits(analysis, location);
    if (version->value == NONE)
        version->value = add_value(
            analysis, (CarriedValue){.name = leaf_name(analysis, version->leaf), .bits = bits});
    if (!name || !bits)
        tie(analysis, unit->region.segment, unit->region.extent.stretch.range,
            string_format(analysis->arena, "it uses %s, which p4span cannot hand to a later switch",
                          leaf_name(analysis, version->leaf)),
            NULL, how_to_hand_on(analysis, location, bits));
    PUSH(analysis->arena, transfers,
         (Transfer){{name, named->type, location->is_validity}, version->value});
}

static void add_capture(Carrier *carrier, Version *version, const Use *use) {
    Analysis *analysis = carrier->analysis;
    const Unit *unit = &analysis->units.at[use->unit];
    Transfers *captures = &analysis->cut->sites.at[unit->site].captures;
    add_transfer(carrier, version, unit, captures, analysis->sites.at[unit->site].extent->scope,
                 false);
    captures->count -= version->captured_at == unit->site; // one serves all the site's units
    version->captured_at = unit->site;
    analysis->cut->values.at[version->value].from_first_switch = true;
}

// `is_final` says that only roaming segments read the leaf from here on.
static void add_load(Carrier *carrier, Version *version, const Use *use, bool is_final) {
    Analysis *analysis = carrier->analysis;
    const Unit *unit = &analysis->units.at[use->unit];
    const Extent *extent = &unit->region.extent;
    Part *part = &analysis->cut->parts.at[use->unit];
    add_transfer(carrier, version, unit, &part->loads, extent->scope, true);
    analysis->cut->values.at[version->value].readers |= bit(part->segment);
    if (analysis->trace->leaves.at[version->leaf]->storage != STORAGE_PRIVATE ||
        (!is_final && carrier->last_use[version->leaf] > extent->first_step))
        PUSH(analysis->arena, &part->saved, LAST(part->loads).variable);
}

static void add_store(Carrier *carrier, Version *version, const Use *use) {
    Analysis *analysis = carrier->analysis;
    const Unit *unit = &analysis->units.at[use->unit];
    add_transfer(carrier, version, unit, &analysis->cut->parts.at[use->unit].stores,
                 unit->region.scope_at_end, false);
    analysis->cut->values.at[version->value].writers |= bit(unit->region.segment);
}

// Whether the writer runs for every packet that the reader runs for.
static bool always_precedes(const Analysis *analysis, const Use *writer, const Use *reader) {
    const Region *earlier = &analysis->units.at[writer->unit].region;
    const Region *later = &analysis->units.at[reader->unit].region;
    return later->extent.first_step < analysis->trace->arms.at[earlier->extent.arm].end_step &&
           !earlier->skipped_by.count;
}

static void carry_version(Carrier *carrier, Version *version) {
    const Analysis *analysis = carrier->analysis;
    const Use *first_writer = NULL, *last_reader = NULL;
    EACH (use, version->uses) {
        first_writer = !first_writer && use->writes ? use : first_writer;
        last_reader = use->reads ? use : last_reader;
    }
    // What a segment writes to a header travels in the packet itself.
    bool is_handed_on = first_writer && last_reader && first_writer < last_reader &&
                        analysis->trace->leaves.at[version->leaf]->storage == STORAGE_PRIVATE;
    bool may_stay_unwritten = is_handed_on && !version->is_pristine &&
                              !always_precedes(analysis, first_writer, last_reader);
    for (const Use *use = version->uses.at; last_reader && use <= last_reader; use++) {
        bool needs_old_value = use->reads || (is_handed_on && !use->defines);
        bool follows_writer = is_handed_on && use > first_writer;
        bool needs_first_value = needs_old_value && !follows_writer &&
                                 differs(analysis, version->leaf, &analysis->units.at[use->unit]);
        if (needs_first_value || (may_stay_unwritten && needs_old_value && follows_writer))
            add_capture(carrier, version, use);
        if (needs_first_value || (needs_old_value && follows_writer))
            add_load(carrier, version, use, is_handed_on && use >= first_writer);
        if (is_handed_on && use->writes && use < last_reader)
            add_store(carrier, version, use);
    }
}

static bool is_summed(const Trace *trace, int leaf) {
    EACH (step, trace->steps) {
        if (step->kind != STEP_COPY || !step_touches(step, leaf))
            continue;
        for (int token = step->range.first; token <= step->range.last; token++)
            if (strpbrk(trace->program->tokens.at[token].text, "+-"))
                return true;
    }
    return false;
}

// The first switch is done with such a field before any roaming segment uses it, and the others
// leave it alone, so it has one version.
static void note_if_resident(Carrier *carrier, const Version *version) {
    Analysis *analysis = carrier->analysis;
    const Location *metadata = analysis->trace->metadata;
    const Location *location = analysis->trace->leaves.at[version->leaf];
    int first_use = analysis->units.at[version->uses.at[0].unit].region.extent.first_step;
    if (version->value == NONE || !location_contains(metadata, location) ||
        location_header(location) || p4_type_bits(location->type) <= 0 ||
        cut_named_values(analysis->scratch, analysis->trace->program, location->type).count ||
        carrier->last_unmarked_use[version->leaf] != NONE ||
        carrier->last_use[version->leaf] > first_use || !version->is_first)
        return;
    PUSH(analysis->arena, &analysis->cut->residents,
         (Resident){
             {location_path(analysis->arena, location, metadata), location->type, false},
             version->value,
             carrier->is_set_by_parser[version->leaf] ||
                 (p4_type_bits(location->type) % 8 && is_summed(analysis->trace, version->leaf))});
}

void carry_variables(Analysis *analysis) {
    size_t leaves = analysis->trace->leaves.count;
    Carrier carrier = {.analysis = analysis,
                       .current = ints_filled(analysis->scratch, leaves, NONE),
                       .last_write = ints_filled(analysis->scratch, leaves, NONE),
                       .is_set_by_parser = NEW_ARRAY(analysis->scratch, bool, leaves),
                       .has_version = NEW_ARRAY(analysis->scratch, bool, leaves),
                       .last_unmarked_use = ints_filled(analysis->scratch, leaves, NONE),
                       .last_use = ints_filled(analysis->scratch, leaves, NONE)};
    find_versions(&carrier);
    EACH (version, carrier.versions) {
        carry_version(&carrier, version);
        note_if_resident(&carrier, version);
    }
}
