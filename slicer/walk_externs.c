// What the architectures' externs do to the data flow.
#include <fnmatch.h>
#include <strings.h>

#include "slicer/walker.h"

typedef struct {
    const char *name; // a pattern for the names of extern functions and types
    StepKind kind;
    const char *refusal;
} Behaviour;

static const char RERUNS[] =
    "p4span cannot distribute a program that clones, mirrors, resubmits or "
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
    // TNA
    {"Hash", STEP_COMPUTE, NULL},
    {"MathUnit", STEP_COMPUTE, NULL},
    {"Checksum", STEP_COMPUTE, NULL},
    {"Parser*", STEP_COMPUTE, NULL},
    {"min", STEP_COMPUTE, NULL},
    {"max", STEP_COMPUTE, NULL},
    {"funnel_shift_right", STEP_COMPUTE, NULL},
    {"sizeIn*", STEP_COMPUTE, NULL},
    {"is_validated", STEP_COMPUTE, NULL},
    {"Random", STEP_RANDOM, NULL},
    {"*Counter", STEP_REPORT, NULL},
    {"Digest", STEP_REPORT, NULL},
    {"Mirror", STEP_UNKNOWN, RERUNS},
    {"Resubmit", STEP_UNKNOWN, RERUNS},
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

// The control plane sets a custom CRC switch by switch, and the compiler draws a random one.
static bool names_switch_algorithm(const P4Expr *argument) {
    if (!argument || !argument->type || !argument->type->decl ||
        !string_starts_with(argument->type->decl->name, "HashAlgorithm"))
        return false;
    return argument->kind != P4_EXPR_TYPE_MEMBER || strstr(argument->name, "custom") ||
           strcasecmp(argument->name, "random") == 0;
}

static const P4Expr *first_constructor_argument(const Location *instance) {
    const P4Decl *decl = instance ? instance->decl : NULL;
    return decl && decl->value->arguments.count ? decl->value->arguments.at[0] : NULL;
}

// A RegisterAction's own code runs on the register that it was made with.
static Location *enter_register_action(Walker *walker, Location *instance, Ints *reads) {
    const P4Expr *argument = first_constructor_argument(instance);
    if (!argument || !instance->decl->members.count)
        return instance;
    for (int i = instance->decl->range.first; i <= instance->decl->range.last; i++) {
        const P4Token *token = &walker->trace->program->tokens.at[i];
        const Location *used = token->refers ? walker_find(walker, token->refers) : NULL;
        // The fields that it names, if it takes them from a struct.
        for (; used && string_equal(token[1].text, ".") && location_field(used, token[2].text);
             token += 2)
            used = location_field(used, token[2].text);
        if (used && used->storage != STORAGE_STATE)
            walker_add_leaves(walker, used, reads);
    }
    return walk_access(walker, argument, reads).location;
}

static int walk_arguments(Walker *walker, const P4Expr *call, StepKind kind, size_t first,
                          Ints reads) {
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
    walk_arguments(walker, call, kind, 1, (Ints){0});
    choice_next(walker, &choice);
    choice_end(walker, &choice);
}

bool walk_checksum_update(Walker *walker, const P4Stmt *assignment) {
    const P4Expr *call = assignment->assign.value;
    if (walker->stage != STAGE_DEPARSER || call->kind != P4_EXPR_CALL || !call->decl ||
        !call->decl->parent || !string_equal(call->decl->parent->name, "Checksum"))
        return false;
    Ints reads = {0};
    Access target = walk_value(walker, assignment->assign.target, &reads);
    walker_write(walker, walk_arguments(walker, call, STEP_UPDATE_CHECKSUM, 0, reads), target);
    return true;
}

static void walk_plain_call(Walker *walker, const P4Expr *call, StepKind kind, Ints *reads) {
    const P4Decl *type = call->decl->parent;
    Ints inputs = {0};
    Location *state =
        type ? walk_access(walker, call->operands.at[0]->operands.at[0], reads).location : NULL;
    if (kind == STEP_STATE)
        state = enter_register_action(walker, state, &inputs);
    if (kind == STEP_STATE && !state)
        walker_refuse(walker, call->range,
                      "p4span cannot tell which instance this is: declare it with a name");
    // A parser's checksum or counter holds what its earlier calls gave it.
    Access running = {kind == STEP_COMPUTE && walker->stage == STAGE_PARSER ? state : NULL, true};
    walker_add_leaves(walker, running.location, &inputs);
    int step = walk_arguments(walker, call, kind, 0, inputs);
    walker_write(walker, step, running);
    LAST(walker->trace->steps).state = state;
    LAST(walker->trace->steps).varies |= names_switch_algorithm(first_constructor_argument(state));
    LAST(walker->trace->steps).updates_state =
        kind == STEP_STATE && type &&
        !(strcasestr(type->name, "register") && string_equal(call->decl->name, "read"));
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
