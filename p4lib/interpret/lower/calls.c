// Calls of actions, functions, controls and parsers, which are all inlined.
#include "p4lib/interpret/lower/lower.h"

static const P4Type nothing = {.kind = P4_TYPE_VOID};

static bool is_block(const P4Decl *decl) {
    return decl->kind == P4_DECL_CONTROL || decl->kind == P4_DECL_PARSER;
}

static bool is_written(const P4Decl *parameter) {
    return parameter->direction == P4_OUT || parameter->direction == P4_INOUT;
}

static void enter(Lowering *lowering, Frame *frame, const P4Decl *decl, Object *instance) {
    *frame = (Frame){lowering->frame, decl, instance ? instance : lowering->frame->instance,
                     .result.type = &nothing, .end = lower_mark(lowering)};
    lowering->frame = frame;
    for (size_t i = 0; instance && i < instance->arguments.count; i++)
        if (instance->arguments.at[i].type)
            lower_bind(lowering, decl->constructor_parameters.at[i], instance->arguments.at[i]);
    for (size_t i = 0; instance && i < instance->type->arguments.count; i++)
        lower_infer(lowering, decl->type_parameters.at[i]->type, instance->type->arguments.at[i]);
}

static void copy_out(Lowering *lowering, const Frame *frame) {
    EACH (copy, frame->copies) {
        lower_store(lowering, copy->argument, copy->parameter);
        if (copy->argument.whole_bits || copy->argument.offset_at)
            lower_written(lowering, copy->argument);
    }
}

void lower_unwind(Lowering *lowering) {
    for (const Frame *frame = lowering->frame; frame; frame = frame->outer)
        copy_out(lowering, frame);
}

static void run_body_and_leave(Lowering *lowering) {
    const Frame *frame = lowering->frame;
    EACH (member, frame->decl->members)
        lower_declaration(lowering, *member);
    if (frame->decl->kind == P4_DECL_PARSER)
        lower_states(lowering, frame->decl);
    else
        lower_statement(lowering, frame->decl->body);
    lower_place_mark(lowering, frame->end);
    copy_out(lowering, frame);
    lowering->frame = frame->outer;
}

void lower_inline(Lowering *lowering, const P4Decl *decl, Object *instance, const Operand *places) {
    Frame frame;
    enter(lowering, &frame, decl, instance);
    for (size_t i = 0; i < decl->parameters.count; i++) {
        lower_infer(lowering, decl->parameters.at[i]->type, places[i].type);
        lower_bind(lowering, decl->parameters.at[i], places[i]);
    }
    run_body_and_leave(lowering);
}

int lower_block(Lowering *lowering, Object *block, const Operand *places, size_t count) {
    const P4Decl *decl = block->type->decl;
    if (decl->parameters.count > count || !decl->has_body)
        lower_lacks(lowering, "the parameters that '%s' has", decl->name);
    int start = (int)lowering->code->instructions.count;
    lower_inline(lowering, decl, block, places);
    lower_emit(lowering, (Instruction){.opcode = OP_STOP});
    return start;
}

static Operand evaluate(Lowering *lowering, const P4Expr *argument, const P4Decl *parameter,
                        bool may_change) {
    const P4Type *type = parameter->type->is_open ? NULL : parameter->type;
    if (argument->kind == P4_EXPR_DONT_CARE)
        return lower_temporary(lowering, type ? type : lower_type(lowering, argument->type));
    if (is_written(parameter))
        return lower_place(lowering, argument);
    Operand value = lower_value(lowering, argument, type);
    return may_change ? lower_snapshot(lowering, value) : value;
}

// Each parameter's argument, worked out in the order of the text, and the value to copy in.
static CopyOut *evaluate_all(Lowering *lowering, const P4Expr *call, const P4Decl *decl,
                             int data_at) {
    size_t count = decl->parameters.count, written = call->operands.count - 1;
    CopyOut *passed = NEW_ARRAY(lowering->scratch, CopyOut, count);
    bool may_change = false;
    for (size_t i = 1; i <= written; i++)
        may_change |= expr_has_call(call->operands.at[i]);
    for (size_t turn = 1; turn <= written + 1; turn++)
        for (size_t i = 0; i < count; i++) {
            const P4Decl *parameter = decl->parameters.at[i];
            const P4Expr *argument = i < call->arguments.count ? call->arguments.at[i] : NULL;
            if (passed[i].argument.type || (turn <= written && argument != call->operands.at[turn]))
                continue;
            if (data_at && parameter->direction == P4_DIRECTIONLESS)
                continue;
            Operand value = argument ? evaluate(lowering, argument, parameter, may_change)
                                     : lower_temporary(lowering, parameter->type);
            passed[i].argument = passed[i].parameter = value;
            if (parameter->direction == P4_INOUT && may_change)
                passed[i].parameter = lower_snapshot(lowering, lower_read(lowering, value));
        }
    for (size_t i = 0; i < count; i++)
        if (!passed[i].argument.type) {
            const P4Type *type = decl->parameters.at[i]->type;
            passed[i].argument = passed[i].parameter = (Operand){type, .at = data_at};
            data_at += type_words(lowering, type);
        }
    return passed;
}

// A block sees only its parameters, so it can work on an argument that no other overlaps.
static bool can_share(Lowering *lowering, const P4Decl *decl, const CopyOut *passed, size_t index) {
    Operand own = passed[index].argument;
    if (!is_block(decl) || own.offset_at || own.whole_bits || own.at != passed[index].parameter.at)
        return false;
    for (size_t i = 0; i < decl->parameters.count; i++) {
        Operand other = passed[i].argument;
        if (i == index || other.object)
            continue;
        int words =
            other.whole_bits ? words_for(other.whole_bits) : type_words(lowering, other.type);
        if (other.offset_at ||
            (own.at < other.at + words && other.at < own.at + type_words(lowering, own.type)))
            return false;
    }
    return true;
}

// Writes to the copy are reported under the argument's names.
static Operand copy_of(Lowering *lowering, Operand argument) {
    Operand copy = lower_temporary(lowering, argument.type);
    Label *labels = lowering->code->labels.at;
    if (!argument.offset_at && !argument.whole_bits)
        memcpy(&labels[copy.at], &labels[argument.at],
               type_words(lowering, copy.type) * sizeof(Label));
    return copy;
}

static void pass(Lowering *lowering, const P4Decl *decl, const CopyOut *passed, size_t index) {
    const P4Decl *parameter = decl->parameters.at[index];
    Operand argument = passed[index].argument, own = argument;
    if (argument.object) {
        lower_bind(lowering, parameter, argument);
        return;
    }
    bool is_shared = can_share(lowering, decl, passed, index);
    if (!is_written(parameter)) {
        own = lower_convert(lowering, argument, lower_type(lowering, parameter->type));
        own = is_shared ? own : lower_snapshot(lowering, own);
    } else if (!is_shared) {
        own = copy_of(lowering, argument);
        PUSH(lowering->scratch, &lowering->frame->copies, (CopyOut){argument, own});
        if (parameter->direction == P4_INOUT)
            lower_store(lowering, own, lower_read(lowering, passed[index].parameter));
    }
    if (parameter->direction == P4_OUT)
        lower_clear(lowering, own);
    lower_bind(lowering, parameter, own);
}

Operand lower_invoke(Lowering *lowering, const P4Expr *call, Object *instance, int data_at) {
    const P4Decl *decl = instance ? instance->type->decl : call->decl;
    const CopyOut *passed = evaluate_all(lowering, call, decl, data_at);
    const P4Type *result = lower_type(lowering, call->type);
    Frame frame;
    enter(lowering, &frame, decl, instance);
    if (decl->kind == P4_DECL_FUNCTION)
        lower_infer(lowering, decl->type, result);
    for (size_t i = 0; i < decl->parameters.count; i++)
        lower_infer(lowering, decl->parameters.at[i]->type, passed[i].argument.type);
    for (size_t i = 0; i < decl->parameters.count; i++)
        pass(lowering, decl, passed, i);
    if (decl->kind == P4_DECL_FUNCTION)
        frame.result = lower_temporary(lowering, lower_type(lowering, decl->type));
    run_body_and_leave(lowering);
    return frame.result;
}

Operand lower_call(Lowering *lowering, const P4Expr *call) {
    if (!call->decl)
        return lower_builtin(lowering, call);
    if (call->decl->kind == P4_DECL_METHOD)
        return lower_extern(lowering, call);
    if (call->decl->kind == P4_DECL_ACTION || call->decl->kind == P4_DECL_FUNCTION)
        return lower_invoke(lowering, call, NULL, ZERO_AT);
    Object *object = lower_value(lowering, call->operands.at[0]->operands.at[0], NULL).object;
    if (!object || (!object->table && !object->type->decl->has_body))
        lower_lacks(lowering, "apply() on what is not an instance");
    return object->table ? lower_apply(lowering, object)
                         : lower_invoke(lowering, call, object, ZERO_AT);
}
