// Follows a v1model program from its parser to its deparser.
#include <limits.h>
#include <strings.h>

#include "slicer/walker.h"

int trace_standard_leaf(const Trace *trace, const char *field) {
    return location_field(trace->standard, field)->first_leaf;
}

bool trace_can_follow(const Trace *trace, int earlier, int later) {
    for (int arm = trace->steps.at[earlier].arm; arm != NONE; arm = trace->arms.at[arm].parent)
        if (trace->arms.at[arm].end_step <= later && later < trace->arms.at[arm].choice_end_step)
            return false;
    return earlier < later;
}

bool extent_has(const Trace *trace, const Extent *extent, StepKind kind) {
    for (int i = extent->first_step; i < extent->end_step; i++)
        if (trace->steps.at[i].kind == kind)
            return true;
    return false;
}

static bool find_blocks(Trace *trace, Place fallback, Diagnostics *diagnostics) {
    const P4Decl *main = trace->program->main;
    if (!main)
        return FAIL(diagnostics, fallback, "this program has segments but no 'main'");
    Place place = p4_place(trace->program, main->range);
    const P4Exprs *arguments = &main->value->arguments;
    if (!string_equal(main->value->decl->name, "V1Switch") || arguments->count != STAGE_COUNT)
        return FAIL(diagnostics, place,
                    "p4span distributes v1model programs, whose main is a V1Switch, not a %s",
                    main->value->decl->name);
    static const size_t parameter_counts[STAGE_COUNT] = {4, 2, 3, 3, 2, 2};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const P4Decl *block = arguments->at[stage] ? p4_block_of(arguments->at[stage]) : NULL;
        if (!block || !block->has_body || block->parameters.count != parameter_counts[stage] ||
            (block->kind == P4_DECL_PARSER) != (stage == STAGE_PARSER))
            return FAIL(diagnostics, place, "argument %d does not fit V1Switch", stage + 1);
        trace->blocks[stage] = block;
    }
    if (trace->blocks[STAGE_INGRESS] == trace->blocks[STAGE_EGRESS])
        return FAIL(diagnostics, place, "ingress and egress must be two different controls");
    return true;
}

static bool create_roots(Arena *arena, Trace *trace, Diagnostics *diagnostics) {
    static const char *const needed[] = {"ingress_port", "egress_spec",   "egress_port",
                                         "mcast_grp",    "packet_length", "checksum_error"};
    Location **roots[] = {&trace->headers, &trace->metadata, &trace->standard};
    const Storage storage[] = {STORAGE_PACKET, STORAGE_PRIVATE, STORAGE_STANDARD};
    const P4Decl *ingress = trace->blocks[STAGE_INGRESS];
    Place place = p4_place(trace->program, ingress->range);
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const P4Decl *parameter = ingress->parameters.at[i];
        if (parameter->type->kind != P4_TYPE_STRUCT)
            return FAIL(diagnostics, p4_place(trace->program, parameter->range),
                        "'%s' must be a struct", parameter->name);
        *roots[i] =
            location_create(arena, &trace->leaves, parameter->name, parameter->type, storage[i]);
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!location_field(trace->standard, needed[i]))
            return FAIL(diagnostics, place, "the last parameter must be standard_metadata_t");
    if (trace->headers->type->decl == trace->metadata->type->decl)
        return FAIL(diagnostics, place, "headers and metadata must be two different structs");
    trace->unparsed = location_create(arena, &trace->leaves, "the packet", NULL, STORAGE_PRIVATE);
    return true;
}

static void walk_stage(Walker *walker, Stage stage) {
    Trace *trace = walker->trace;
    const P4Decl *block = trace->blocks[stage];
    const Binding *globals = walker->scope;
    Location *const roots[] = {trace->headers, trace->metadata, trace->standard};
    size_t first = stage == STAGE_PARSER || stage == STAGE_DEPARSER; // after the packet
    walker_bind(walker, block, NULL, false);
    for (size_t i = 0; i < COUNT_OF(roots) && first + i < block->parameters.count; i++)
        walker_bind(walker, block->parameters.at[first + i], roots[i], stage != STAGE_DEPARSER);
    walker->stage = stage;
    walker->exit_flag = walker_variable(walker, "exit", NULL)->first_leaf;
    walker->frame = (Frame){.decl = block, .instance = -1 - (int)stage};
    walker->skipped_by = (Ints){0};
    walker->exit_port = NULL;
    walker->drop = walker->parse_node = NONE;
    if (stage == STAGE_PARSER)
        walker_parse_node(walker, (PacketUse){.kind = PARSE_JOIN});
    walk_block_body(walker, block);
    walker->scope = globals;
}

static bool scan_names(Walker *walker) {
    EACH (token, walker->trace->program->tokens) {
        if (token->in_library)
            continue;
        walker->names_multicast |= string_equal(token->text, "mcast_grp");
        if (strncasecmp(token->text, "p4span", strlen("p4span")) == 0)
            return FAIL(walker->diagnostics, token->place,
                        "names that start with 'p4span' are kept for generated code");
    }
    return true;
}

static bool check_regions_run(const Walker *walker) {
    EACH (marked, walker->markers->regions)
        if (!walker->region_seen[marked - walker->markers->regions.at])
            return FAIL(walker->diagnostics, marked->place,
                        "a region must hold whole statements of one block, in a control that the "
                        "program applies");
    return true;
}

bool trace_program(Arena *arena, const P4Program *program, const Markers *markers, Trace *trace,
                   Diagnostics *diagnostics) {
    *trace = (Trace){.program = program};
    Walker walker = {.arena = arena,
                     .diagnostics = diagnostics,
                     .markers = markers,
                     .trace = trace,
                     .guard = NONE,
                     .region = NONE,
                     .enclosure = NONE,
                     .region_seen = NEW_ARRAY(arena, bool, markers->regions.count)};
    if (!find_blocks(trace, markers->segments.at[0].place, diagnostics) ||
        !create_roots(arena, trace, diagnostics) || !scan_names(&walker))
        return false;
    EACH (marked, markers->regions)
        map_set(arena, &walker.region_by_token, &marked->range.first, sizeof(int),
                (int)(marked - markers->regions.at));
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_INSTANCE)
            walk_instance(&walker, *decl);
    PUSH(arena, &trace->arms, (Arm){NONE, INT_MAX, INT_MAX});
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        walk_stage(&walker, stage);
    return !diagnostics->error && check_regions_run(&walker);
}
