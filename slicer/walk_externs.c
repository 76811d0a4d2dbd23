// What v1model's externs do to the data flow.
#include <fnmatch.h>

#include "slicer/walker.h"

typedef struct {
    const char *name; // a pattern for the names of extern functions and types
    StepKind kind;
    const char *refusal;
} Behaviour;

static const char RERUNS[] = "p4span cannot distribute a program that clones, resubmits or "
                             "recirculates packets: the copy would lose its place in the program";

static const Behaviour BEHAVIOURS[] = {
    {"hash", STEP_COMPUTE, NULL},
    {"Checksum16", STEP_COMPUTE, NULL},
    {"log_msg", STEP_COMPUTE, NULL},
    {"assert", STEP_COMPUTE, NULL},
    {"assume", STEP_COMPUTE, NULL},
    {"static_assert", STEP_COMPUTE, NULL},
    {"verify", STEP_CONDITION, NULL},
    {"random", STEP_RANDOM, NULL},
    {"mark_to_drop", STEP_DROP, NULL},
    {"counter", STEP_REPORT, NULL},
    {"direct_counter", STEP_REPORT, NULL},
    {"digest", STEP_REPORT, NULL},
    {"verify_checksum*", STEP_VERIFY_CHECKSUM, NULL},
    {"update_checksum*", STEP_UPDATE_CHECKSUM, NULL},
    {"clone*", STEP_UNKNOWN, RERUNS},
    {"resubmit*", STEP_UNKNOWN, RERUNS},
    {"recirculate*", STEP_UNKNOWN, RERUNS},
    {"truncate", STEP_UNKNOWN,
     "p4span cannot distribute a program that truncates packets: the length would count the "
     "header between switches"},
};

static Behaviour find_behaviour(const P4Program *program, const P4Decl *method) {
    const P4Decl *named = method->parent ? method->parent : method;
    if (program->tokens.at[named->name_token].in_library)
        for (size_t i = 0; i < COUNT_OF(BEHAVIOURS); i++)
            if (fnmatch(BEHAVIOURS[i].name, named->name, 0) == 0)
                return BEHAVIOURS[i];
    return (Behaviour){.kind = method->parent ? STEP_STATE : STEP_UNKNOWN};
}

void walk_drop(Walker *walker, P4Range range) {
    walker->drop = walker_step(walker, STEP_DROP, range, (Ints){0});
}

// The control plane sets a custom CRC switch by switch.
static bool names_switch_algorithm(const P4Expr *argument) {
    if (!argument || !argument->type || !argument->type->decl ||
        !string_equal(argument->type->decl->name, "HashAlgorithm"))
        return false;
    return argument->kind != P4_EXPR_TYPE_MEMBER || strstr(argument->name, "custom") ||
           string_equal(argument->name, "random");
}

static int walk_arguments(Walker *walker, const P4Expr *call, StepKind kind, size_t first) {
    Ints reads = {0};
    VEC(Access) targets = {0};
    bool varies = kind == STEP_STATE || kind == STEP_RANDOM || kind == STEP_UNKNOWN;
    for (size_t i = first; i < call->arguments.count; i++) {
        const P4Expr *argument = call->arguments.at[i];
        P4Direction direction = call->decl->parameters.at[i]->direction;
        bool is_output = direction == P4_OUT || direction == P4_INOUT;
        varies |= names_switch_algorithm(argument);
        if (argument && is_output)
            PUSH(walker->arena, &targets, walk_value(walker, argument, &reads));
        if (!is_output || (direction == P4_INOUT && kind != STEP_UPDATE_CHECKSUM))
            walk_reads(walker, argument, &reads);
    }
    int step = walker_step(walker, kind, call->range, reads);
    walker->trace->steps.at[step].varies = varies;
    walker->trace->steps.at[step].call = call;
    EACH (target, targets)
        walker_write(walker, step, *target);
    return step;
}

// The first argument says whether to do it, which ties a segment where the summed fields do not.
static void walk_checksum(Walker *walker, const P4Expr *call, StepKind kind) {
    Ints condition = {0};
    walk_reads(walker, call->arguments.at[0], &condition);
    Choice choice =
        choice_begin(walker, walker_step(walker, STEP_CONDITION, call->range, condition));
    walk_arguments(walker, call, kind, 1);
    choice_next(walker, &choice);
    choice_end(walker, &choice);
}

static void walk_plain_call(Walker *walker, const P4Expr *call, StepKind kind, Ints *reads) {
    const P4Decl *type = call->decl->parent;
    const Location *state =
        type ? walk_access(walker, call->operands.at[0]->operands.at[0], reads).location : NULL;
    if (kind == STEP_STATE && !state)
        walker_refuse(walker, call->range,
                      "p4span cannot tell which instance this is: declare it with a name");
    int step = walk_arguments(walker, call, kind, 0);
    LAST(walker->trace->steps).state = state;
    LAST(walker->trace->steps).updates_state =
        kind == STEP_STATE && type &&
        !(string_equal(type->name, "register") && string_equal(call->decl->name, "read"));
    Location *result = walker_variable(walker, call->decl->name, NULL);
    walker_write(walker, step, (Access){result, false});
    walker_add_leaves(walker, result, reads);
}

void walk_extern(Walker *walker, const P4Expr *call, Ints *reads) {
    const P4Decl *type = call->decl->parent;
    if (type && (string_equal(type->name, "packet_in") || string_equal(type->name, "packet_out"))) {
        walk_packet_method(walker, call, reads);
        return;
    }
    Behaviour behaviour = find_behaviour(walker->trace->program, call->decl);
    if (behaviour.refusal) {
        walker_refuse(walker, call->range, behaviour.refusal);
    } else if (behaviour.kind == STEP_DROP) {
        walk_drop(walker, call->range);
    } else if (behaviour.kind == STEP_VERIFY_CHECKSUM || behaviour.kind == STEP_UPDATE_CHECKSUM) {
        walk_checksum(walker, call, behaviour.kind);
    } else {
        walk_plain_call(walker, call, behaviour.kind, reads);
    }
}
