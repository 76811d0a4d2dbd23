// Follows a program from its parser to its deparser.
#include <limits.h>
#include <strings.h>

#include "slicer/walker.h"

Step *trace_add_unmarked(Arena *arena, Trace *trace, P4Range range) {
    PUSH(arena, &trace->steps,
         (Step){.kind = STEP_COMPUTE,
                .stage = STAGE_DEPARSER,
                .range = range,
                .guard = NONE,
                .region = NONE,
                .enclosure = NONE,
                .parse_node = NONE,
                .varies = true});
    return &LAST(trace->steps);
}

int trace_standard_leaf(const Trace *trace, const char *field) {
    EACH (root, trace->standard) {
        const Location *found = field ? location_field(*root, field) : NULL;
        if (found)
            return found->first_leaf;
    }
    return NONE;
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

// The blocks' parameters of one type stand for one thing.
static Location *standard_root(Arena *arena, Trace *trace, const P4Decl *parameter) {
    EACH (root, trace->standard)
        if ((*root)->type->decl == parameter->type->decl)
            return *root;
    PUSH(
        arena, &trace->standard,
        location_create(arena, &trace->leaves, parameter->name, parameter->type, STORAGE_STANDARD));
    return LAST(trace->standard);
}

static bool create_roots(Arena *arena, Trace *trace, Diagnostics *diagnostics) {
    Location **roots[] = {&trace->headers, &trace->metadata};
    const Storage storage[] = {STORAGE_PACKET, STORAGE_PRIVATE};
    const P4Decl *ingress = trace->blocks.at[STAGE_INGRESS],
                 *egress = trace->blocks.at[STAGE_EGRESS];
    const P4Decl *control = ingress ? ingress : egress;
    if (ingress == egress)
        return FAIL(diagnostics, p4_place(trace->program, trace->program->main->range),
                    "ingress and egress must be two different controls");
    Place place = p4_place(trace->program, control->range);
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const P4Decl *parameter = control->parameters.at[i];
        if (parameter->type->kind != P4_TYPE_STRUCT)
            return FAIL(diagnostics, p4_place(trace->program, parameter->range),
                        "'%s' must be a struct", parameter->name);
        *roots[i] =
            location_create(arena, &trace->leaves, parameter->name, parameter->type, storage[i]);
    }
    if (trace->headers->type->decl == trace->metadata->type->decl)
        return FAIL(diagnostics, place, "headers and metadata must be two different structs");
    for (size_t i = COUNT_OF(roots); i < control->parameters.count; i++)
        standard_root(arena, trace, control->parameters.at[i]);
    if (trace->leaves.count > MAX_LEAVES)
        return FAIL(diagnostics, place, "the headers and metadata of '%s' have more than %d fields",
                    control->name, MAX_LEAVES);
    if (ingress && trace_standard_leaf(trace, trace->architecture->chosen_port) == NONE)
        return FAIL(diagnostics, place,
                    "'%s' must take all the architecture's metadata as parameters", control->name);
    trace->unparsed = location_create(arena, &trace->leaves, "the packet", NULL, STORAGE_PRIVATE);
    trace->beyond = location_create(arena, &trace->leaves, "egress", NULL, STORAGE_STATE);
    return true;
}

static void walk_stage(Walker *walker, Stage stage) {
    Trace *trace = walker->trace;
    const P4Decl *block = trace->blocks.at[stage];
    const Binding *globals = walker->scope;
    Location *const roots[] = {trace->headers, trace->metadata};
    size_t first = stage == STAGE_PARSER || stage == STAGE_DEPARSER; // after the packet
    walker_bind(walker, block, NULL, false);
    for (size_t i = first; i < block->parameters.count; i++) {
        const P4Decl *parameter = block->parameters.at[i];
        Location *root = i - first < COUNT_OF(roots)
                             ? roots[i - first]
                             : standard_root(walker->arena, trace, parameter);
        walker_bind(walker, parameter, root, parameter->direction != P4_IN);
    }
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

static bool check_names(const P4Program *program, Diagnostics *diagnostics) {
    EACH (token, program->tokens)
        if (!token->in_library && strncasecmp(token->text, "p4span", strlen("p4span")) == 0)
            return FAIL(diagnostics, token->place,
                        "names that start with 'p4span' are kept for generated code");
    return true;
}

static bool groups_may_override_drops(const Trace *trace) {
    const Architecture *architecture = trace->architecture;
    EACH (token, trace->program->tokens)
        if (architecture->groups_override_drops && !token->in_library &&
            string_equal(token->text, architecture->group_fields[0]))
            return true;
    return false;
}

// `shared` has what the passes have in common.
static bool walk_pass(const Walker *shared, Trace *trace) {
    Walker walker = *shared;
    walker.trace = trace;
    const P4Decl *egress = trace->blocks.at[STAGE_EGRESS];
    trace->last = egress ? egress : trace->blocks.at[STAGE_INGRESS];
    if (!create_roots(walker.arena, trace, walker.diagnostics))
        return false;
    EACH (decl, trace->program->declarations)
        if ((*decl)->kind == P4_DECL_INSTANCE)
            walk_instance(&walker, *decl);
    PUSH(walker.arena, &trace->arms, (Arm){NONE, INT_MAX, INT_MAX});
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        if (trace->blocks.at[stage])
            walk_stage(&walker, stage);
    return !walker.diagnostics->error;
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
    *trace = (Trace){.program = program,
                     .architecture =
                         architecture_of(program, markers->segments.at[0].place, diagnostics)};
    Trace *second = arena_copy(arena, trace, sizeof *trace);
    if (!trace->architecture ||
        !trace->architecture->find_blocks(program, &trace->blocks, &second->blocks, diagnostics) ||
        !check_names(program, diagnostics))
        return false;
    Walker walker = {.arena = arena,
                     .diagnostics = diagnostics,
                     .markers = markers,
                     .guard = NONE,
                     .region = NONE,
                     .enclosure = NONE,
                     .region_seen = NEW_ARRAY(arena, bool, markers->regions.count),
                     .groups_may_override_drops = groups_may_override_drops(trace)};
    EACH (marked, markers->regions)
        map_set(arena, &walker.region_by_token, &marked->range.first, sizeof(int),
                (int)(marked - markers->regions.at));
    trace->second = second->blocks.at[STAGE_PARSER] ? second : NULL;
    return walk_pass(&walker, trace) && (!trace->second || walk_pass(&walker, second)) &&
           check_regions_run(&walker);
}
