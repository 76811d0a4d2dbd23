// Records steps, and keeps track of what is sure at each point of the walk.
#include "slicer/walker.h"

// Calls are opened up each time, so a short program can have a very long trace.
enum { MAX_WORK = 20 * 1000 * 1000 };

// Finding a name takes time in proportion to those in scope.
enum { MAX_NAMES = 5000 };

void walker_refuse(Walker *walker, P4Range range, const char *message) {
    report_error(walker->diagnostics, p4_place(walker->trace->program, range), "%s", message);
}

bool walker_continues(Walker *walker, P4Range range, size_t work) {
    walker->work += work;
    bool is_long = walker->work > MAX_WORK;
    if (is_long || walker->trace->leaves.count > MAX_LEAVES)
        report_error(walker->diagnostics, p4_place(walker->trace->program, range),
                     "with every call written out, the program has more than %d %s by here",
                     is_long ? MAX_WORK : MAX_LEAVES, is_long ? "steps" : "fields");
    return !walker->diagnostics->error;
}

Location *walker_variable(Walker *walker, const char *name, const P4Type *type) {
    return location_create(walker->arena, &walker->trace->leaves, name, type, STORAGE_PRIVATE);
}

void walker_bind(Walker *walker, const P4Decl *decl, Location *location, bool is_writable) {
    Binding *binding = NEW(walker->arena, Binding);
    *binding = (Binding){decl, location, is_writable, walker->scope ? walker->scope->depth + 1 : 1,
                         walker->scope};
    if (binding->depth > MAX_NAMES)
        report_error(walker->diagnostics, p4_place(walker->trace->program, decl->range),
                     "more than %d variables, parameters and instances are in scope here",
                     MAX_NAMES);
    walker->scope = binding;
}

Location *walker_find(const Walker *walker, const P4Decl *decl) {
    for (const Binding *binding = walker->scope; binding; binding = binding->outer)
        if (binding->decl == decl)
            return binding->location;
    return NULL;
}

void walker_add_leaves(Walker *walker, const Location *location, Ints *leaves) {
    if (!location || walker->work > MAX_WORK)
        return;
    walker->work += (size_t)location->leaf_count;
    for (int i = 0; i < location->leaf_count; i++)
        PUSH(walker->arena, leaves, location->first_leaf + i);
}

static bool *defined_mark(Walker *walker, int leaf) {
    while (walker->is_defined.count <= (size_t)leaf)
        PUSH(walker->arena, &walker->is_defined, false);
    return &walker->is_defined.at[leaf];
}

static void define(Walker *walker, int leaf) {
    if (!*defined_mark(walker, leaf))
        PUSH(walker->arena, &walker->defined, leaf);
    *defined_mark(walker, leaf) = true;
}

void walker_forget_since(Walker *walker, size_t defined_count) {
    while (walker->defined.count > defined_count)
        *defined_mark(walker, walker->defined.at[--walker->defined.count]) = false;
}

int walker_step(Walker *walker, StepKind kind, P4Range range, Ints reads) {
    Trace *trace = walker->trace;
    ints_sort_unique(&reads);
    walker->work += sizeof(Step) / sizeof(int);
    PUSH(walker->arena, &trace->steps,
         (Step){.kind = kind,
                .stage = walker->stage,
                .range = range,
                .reads = reads,
                .skipped_by = walker->skipped_by,
                .guard = walker->guard,
                .region = walker->region,
                .enclosure = NONE,
                .arm = walker->arm,
                .exit_port = walker->exit_port,
                .parse_node = walker->parse_node});
    if (walker->region != NONE)
        EACH (leaf, reads)
            if (!*defined_mark(walker, *leaf))
                PUSH(walker->arena, &trace->regions.at[walker->region].exposed, *leaf);
    return (int)trace->steps.count - 1;
}

void walker_write(Walker *walker, int step, Access target) {
    Trace *trace = walker->trace;
    if (!target.location)
        return;
    walker_add_leaves(walker, target.location, &trace->steps.at[step].writes);
    if (target.location->storage == STORAGE_STANDARD) {
        walker->drop = NONE;
        walker->exit_port = NULL;
    }
    if (walker->region == NONE)
        return;
    walker_add_leaves(walker, target.location, &trace->regions.at[walker->region].writes);
    if (!target.is_partial && !walker->unsure && !trace->regions.at[walker->region].jumps.count)
        for (int i = 0; i < target.location->leaf_count; i++)
            define(walker, target.location->first_leaf + i);
}

static void link_parse_nodes(Walker *walker, int from, int to) {
    if (from != NONE && to != NONE)
        PUSH(walker->arena, &walker->trace->parse.at[from].next, to);
}

int walker_parse_node(Walker *walker, PacketUse use) {
    int node = (int)walker->trace->parse.count;
    PUSH(walker->arena, &walker->trace->parse, use);
    link_parse_nodes(walker, walker->parse_node, node);
    return walker->parse_node = node;
}

static void start_branch(Walker *walker, Choice *choice) {
    walker->guard = choice->guard;
    walker->arm = (int)walker->trace->arms.count;
    PUSH(walker->arena, &walker->trace->arms, (Arm){.parent = choice->outer_arm});
    PUSH(walker->arena, &choice->arms, walker->arm);
    walker->drop = choice->drop_before;
    walker->exit_port = choice->port_before;
    walker->parse_node = choice->parse_before;
}

static void end_branch(Walker *walker, Choice *choice) {
    Ints *common = &choice->defined_by_all;
    if (choice->arms.count == 1) {
        for (size_t i = choice->defined_before; i < walker->defined.count; i++)
            PUSH(walker->arena, common, walker->defined.at[i]);
        choice->drop_by_all = walker->drop;
    }
    size_t kept = 0;
    EACH (leaf, *common)
        if (*defined_mark(walker, *leaf))
            common->at[kept++] = *leaf;
    common->count = kept;
    if (walker->drop == NONE)
        choice->drop_by_all = NONE;
    walker_forget_since(walker, choice->defined_before);
    walker->trace->arms.at[walker->arm].end_step = (int)walker->trace->steps.count;
    link_parse_nodes(walker, walker->parse_node, choice->parse_after);
}

Choice choice_begin(Walker *walker, int guard) {
    Choice choice = {.guard = guard,
                     .outer_guard = walker->guard,
                     .outer_arm = walker->arm,
                     .defined_before = walker->defined.count,
                     .drop_before = walker->drop,
                     .port_before = walker->exit_port,
                     .parse_before = walker->parse_node,
                     .parse_after = NONE};
    if (walker->parse_node != NONE) {
        walker->parse_node = NONE;
        choice.parse_after = walker_parse_node(walker, (PacketUse){.kind = PARSE_JOIN});
    }
    start_branch(walker, &choice);
    return choice;
}

void choice_next(Walker *walker, Choice *choice) {
    end_branch(walker, choice);
    start_branch(walker, choice);
}

void choice_end(Walker *walker, Choice *choice) {
    end_branch(walker, choice);
    EACH (arm, choice->arms)
        walker->trace->arms.at[*arm].choice_end_step = (int)walker->trace->steps.count;
    EACH (leaf, choice->defined_by_all)
        define(walker, *leaf);
    walker->drop = choice->drop_by_all;
    walker->exit_port = choice->port_before;
    walker->guard = choice->outer_guard;
    walker->arm = choice->outer_arm;
    walker->parse_node = choice->parse_after;
}
