// Follows a parser's states into a graph of what it takes from the packet.
#include "slicer/walker.h"

typedef struct {
    Map node_by_state;
    VEC(const P4Decl *) pending;
    int accept;
} States;

static int detached_node(Walker *walker) {
    int current = walker->parse_node;
    walker->parse_node = NONE;
    int node = walker_parse_node(walker, (PacketUse){.kind = PARSE_JOIN});
    walker->parse_node = current;
    return node;
}

static int node_of(Walker *walker, States *states, const P4Decl *state) {
    if (string_equal(state->name, "accept"))
        return states->accept;
    int node = map_get(&states->node_by_state, &state, sizeof state);
    if (node < 0) {
        node = detached_node(walker);
        map_set(walker->arena, &states->node_by_state, &state, sizeof state, node);
        PUSH(walker->arena, &states->pending, state);
    }
    return node;
}

static bool has_extracted(const Trace *trace) {
    EACH (use, trace->parse)
        if (use->kind == PARSE_EXTRACT)
            return true;
    return false;
}

// `select(ingress_port) { CPU_PORT: ...; default: ...; }` before anything is extracted.
static bool singles_out_cpu(const Trace *trace, const P4Transition *transition, const Ints *reads) {
    int64_t port;
    return transition->subjects.count == 1 && is_variable(transition->subjects.at[0]) &&
           reads->count == 1 && reads->at[0] == trace_standard_leaf(trace, "ingress_port") &&
           transition->cases.count == 2 && p4_constant(transition->cases.at[0].keys.at[0], &port) &&
           transition->cases.at[1].keys.at[0]->kind == P4_EXPR_DONT_CARE && !trace->cpu_port &&
           !has_extracted(trace);
}

// The case of `select(resubmit_flag)` for a packet that was not resubmitted, or NONE.
static int first_pass_case(const Trace *trace, const P4Transition *transition, const Ints *reads) {
    if (transition->subjects.count != 1 || !is_variable(transition->subjects.at[0]) ||
        reads->count != 1 ||
        reads->at[0] != trace_standard_leaf(trace, trace->architecture->resubmit_field))
        return NONE;
    EACH (item, transition->cases) {
        int64_t key = 0;
        if (item->keys.at[0]->kind != P4_EXPR_DONT_CARE && !p4_constant(item->keys.at[0], &key))
            return NONE;
        if (key == 0)
            return (int)(item - transition->cases.at);
    }
    return NONE;
}

static bool uses_value_set(const P4Transition *transition) {
    EACH (item, transition->cases)
        EACH (key, item->keys)
            if ((*key)->decl && (*key)->decl->kind == P4_DECL_VALUE_SET)
                return true;
    return false;
}

static void walk_transition(Walker *walker, States *states, const P4Transition *transition) {
    Trace *trace = walker->trace;
    Ints reads = {0};
    EACH (subject, transition->subjects)
        walk_reads(walker, *subject, &reads);
    int only = first_pass_case(trace, transition, &reads);
    if (only != NONE) {
        int target = node_of(walker, states, transition->cases.at[only].state);
        PUSH(walker->arena, &trace->parse.at[walker->parse_node].next, target);
        return;
    }
    bool skips_first = singles_out_cpu(trace, transition, &reads);
    if (skips_first) {
        trace->cpu_port = transition->cases.at[0].keys.at[0];
    } else if (transition->subjects.count) {
        const P4Expr *subject = transition->subjects.at[0];
        bool is_one_field = transition->subjects.count == 1 && subject->kind == P4_EXPR_MEMBER &&
                            is_variable(subject) && reads.count == 1;
        trace->parse.at[walker->parse_node].select = transition;
        trace->parse.at[walker->parse_node].selects_on = is_one_field ? reads.at[0] : NONE;
        EACH (item, transition->cases)
            EACH (key, item->keys)
                walk_reads(walker, *key, &reads);
        int step = walker_step(walker, STEP_CONDITION, subject->range, reads);
        trace->steps.at[step].varies = uses_value_set(transition);
    }
    for (size_t i = skips_first; i < transition->cases.count; i++) {
        int target = node_of(walker, states, transition->cases.at[i].state);
        PUSH(walker->arena, &trace->parse.at[walker->parse_node].next, target);
    }
}

void walk_states(Walker *walker, const P4Decl *parser) {
    States states = {.accept = detached_node(walker)};
    int start = node_of(walker, &states, p4_start_state(parser));
    PUSH(walker->arena, &walker->trace->parse.at[walker->parse_node].next, start);
    for (size_t i = 0; i < states.pending.count; i++) {
        const P4Decl *state = states.pending.at[i];
        const Binding *outer = walker->scope;
        walker->parse_node = node_of(walker, &states, state);
        // The transition sees the state's variables, so the body is not followed as a block.
        for (size_t j = 0; state->body && j < state->body->block.count; j++)
            walk_statement(walker, state->body->block.at[j]);
        if (state->transition)
            walk_transition(walker, &states, state->transition);
        walker->scope = outer;
    }
    walker->parse_node = states.accept;
}

static PacketUse describe_use(Walker *walker, ParseKind kind, const P4Expr *call) {
    const P4Stmt *statement = walker->statement;
    bool is_whole = statement && statement->kind == P4_STMT_CALL && statement->call == call;
    return (PacketUse){.kind = kind,
                       .call = call,
                       .statement = is_whole && walker->guard == NONE ? statement : NULL,
                       .scope = walker->scope};
}

// Bytes that the parser keeps outside the program's headers are a value like any other.
static void read_packet_bytes(Walker *walker, P4Range range, Location *target) {
    Ints bytes = {0};
    walker_add_leaves(walker, walker->trace->unparsed, &bytes);
    walker_write(walker, walker_step(walker, STEP_COMPUTE, range, bytes), (Access){target, true});
}

static void walk_extract(Walker *walker, const P4Expr *call, Ints *steering) {
    PacketUse use = describe_use(walker, PARSE_EXTRACT, call);
    Location *header = walk_access(walker, call->arguments.at[0], steering).location;
    if (call->arguments.count > 1)
        walk_reads(walker, call->arguments.at[1], steering);
    if (header && header->storage == STORAGE_STANDARD) {
        PUSH(walker->arena, &walker->trace->preludes, (P4Stmt *)walker->own_statement);
        return;
    }
    if (header && header->storage == STORAGE_PACKET) {
        use.header = header;
    } else {
        use.kind = PARSE_DISCARD;
        read_packet_bytes(walker, call->range, header);
    }
    walker_parse_node(walker, use);
}

void narrow_lookahead(Walker *walker, const P4Expr *member) {
    PacketUse *use =
        walker->parse_node == NONE ? NULL : &walker->trace->parse.at[walker->parse_node];
    if (!use || use->kind != PARSE_LOOKAHEAD || use->call != member->operands.at[0])
        return;
    int bits = 0;
    EACH (field, use->call->type->fields) {
        bits += p4_type_bits(field->type);
        if (string_equal(field->name, member->name))
            use->bits = bits;
    }
}

static bool skips_port_metadata(const Trace *trace, const P4Expr *amount) {
    int64_t bits;
    return trace->blocks.at[STAGE_INGRESS] && p4_constant(amount, &bits) &&
           bits == trace->architecture->port_metadata_bits && !has_extracted(trace);
}

void walk_packet_method(Walker *walker, const P4Expr *call, Ints *reads) {
    const char *method = call->decl->name;
    Ints steering = {0};
    if (string_equal(method, "emit")) {
        PacketUse use = describe_use(walker, PARSE_JOIN, call);
        use.header = walk_access(walker, call->arguments.at[0], &steering).location;
        PUSH(walker->arena, &walker->trace->emits, use);
    } else if (string_equal(method, "extract")) {
        walk_extract(walker, call, &steering);
    } else if (string_equal(method, "lookahead")) {
        PacketUse use = describe_use(walker, PARSE_LOOKAHEAD, call);
        use.bits = p4_type_bits(call->type);
        walker_parse_node(walker, use);
        walker_add_leaves(walker, walker->trace->unparsed, reads);
    } else if (string_equal(method, "advance")) {
        walk_reads(walker, call->arguments.at[0], &steering);
        if (!skips_port_metadata(walker->trace, call->arguments.at[0]))
            walker_parse_node(walker, describe_use(walker, PARSE_DISCARD, call));
    } else {
        walker_refuse(walker, call->range,
                      "this would count the header between switches: read the standard "
                      "metadata's packet_length instead");
    }
    if (steering.count)
        walker_step(walker, STEP_CONDITION, call->range, steering);
}
