// Calls of externs, and those of the core library.
#include "p4lib/interpret/lower/lower.h"
#include "p4lib/interpret/machine.h"

void lower_emit_call(Lowering *lowering, Call call) {
    lower_emit(lowering,
               (Instruction){OP_CALL, .call = arena_copy(lowering->arena, &call, sizeof call)});
}

static void reject_with(Lowering *lowering, Operand error) {
    lower_unwind(lowering);
    lower_emit_call(lowering, (Call){vm_reject, .arguments = {operand_slot(lowering, error)}});
}

void lower_reject(Lowering *lowering, const char *error) {
    reject_with(lowering, lower_number(lowering, type_of_bits(lowering, 32),
                                       vm_error_number(lowering->code, error)));
}

static Operand verify(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    int passed = lower_mark(lowering);
    lower_condition(lowering, call->arguments.at[0], true, passed);
    reject_with(lowering, lower_value(lowering, call->arguments.at[1], NULL));
    lower_place_mark(lowering, passed);
    return (Operand){.type = call->type};
}

static Operand read_packet(Lowering *lowering, const P4Type *type, Call call) {
    Operand value = lower_temporary(lowering, type);
    operand_flatten(lowering, value, &call.data);
    EACH (piece, call.data)
        lowering->code->image.at[piece->valid_at] = true;
    if (type->kind == P4_TYPE_HEADER)
        lowering->code->image.at[value.at] = true;
    lower_emit_call(lowering, call);
    return value;
}

static Operand lookahead(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    return read_packet(lowering, lower_type(lowering, call->type), (Call){.run = vm_lookahead});
}

static void advance_stack(Lowering *lowering, const P4Expr *target) {
    for (; target->kind == P4_EXPR_MEMBER; target = target->operands.at[0])
        if (target->operands.at[0]->type->kind == P4_TYPE_STACK &&
            string_equal(target->name, "next")) {
            Operand head = operand_head(lowering, lower_place(lowering, target->operands.at[0]));
            lower_store(lowering, head,
                        lower_operation(lowering, P4_OP_ADD, lower_read(lowering, head),
                                        lower_number(lowering, head.type, 1)));
        }
}

static Operand extract(Lowering *lowering, const P4Expr *expr, Object *object) {
    (void)object;
    const P4Expr *target = expr->arguments.at[0];
    Operand place = target->kind == P4_EXPR_DONT_CARE
                        ? lower_temporary(lowering, lower_type(lowering, target->type))
                        : lower_place(lowering, target);
    Call call = {.run = vm_extract};
    if (expr->arguments.count > 1)
        call.arguments[0] = operand_slot(
            lowering, lower_value(lowering, expr->arguments.at[1], type_of_bits(lowering, 32)));
    lower_assign(lowering, place, read_packet(lowering, place.type, call));
    advance_stack(lowering, target);
    return (Operand){.type = expr->type};
}

static const Extern core_externs[] = {
    {"packet_in", "extract", .lower = extract},  {"packet_in", "lookahead", .lower = lookahead},
    {"packet_in", "advance", .run = vm_advance}, {"packet_in", "length", .run = vm_length},
    {"packet_out", "emit", vm_emit, .data = 1},  {NULL, "verify", .lower = verify},
    {NULL, "static_assert", .run = NULL},        {0}};

static const Extern *find_extern(const Extern *row, const P4Decl *method) {
    const char *owner = method->parent ? method->parent->name : "";
    for (; row->name; row++)
        if (string_equal(row->name, method->name) &&
            string_equal(row->owner ? row->owner : "", owner))
            return row;
    return NULL;
}

// Lists are opened up in place, so that each field keeps the validity of its header.
static void gather(Lowering *lowering, const P4Expr *expr, Pieces *pieces) {
    if (expr->kind != P4_EXPR_LIST && expr->kind != P4_EXPR_RECORD)
        operand_flatten(lowering, lower_value(lowering, expr, NULL), pieces);
    else
        EACH (part, expr->operands)
            gather(lowering, *part, pieces);
}

// NULL leaves the argument as it is.
static const P4Type *parameter_type(Lowering *lowering, const Object *object,
                                    const P4Decl *parameter, const P4Expr *argument) {
    const P4Type *type = parameter->type;
    if (!type->is_open)
        return type;
    for (size_t i = 0; object && i < object->type->arguments.count; i++)
        if (object->type->decl->type_parameters.at[i] == type->decl &&
            object->type->arguments.at[i]->kind != P4_TYPE_ANY)
            return object->type->arguments.at[i];
    return argument->type->kind == P4_TYPE_INTEGER ? type_of_bits(lowering, WORD_BITS) : NULL;
}

static Operand call_extern(Lowering *lowering, const Extern *row, const P4Expr *expr,
                           const Object *object) {
    Call call = {row->run, expr, .object = object};
    CopyOut copies[MAX_EXTERN_ARGUMENTS] = {0};
    for (size_t i = 0; i < MIN(expr->arguments.count, MAX_EXTERN_ARGUMENTS); i++) {
        const P4Expr *argument = expr->arguments.at[i];
        const P4Decl *parameter = expr->decl->parameters.at[i];
        if (!argument || argument->kind == P4_EXPR_DONT_CARE)
            continue;
        if ((int)i + 1 == row->data) {
            gather(lowering, argument, &call.data);
        } else if (parameter->direction == P4_OUT || parameter->direction == P4_INOUT) {
            Operand place = lower_place(lowering, argument);
            copies[i] = (CopyOut){place, lower_snapshot(lowering, lower_read(lowering, place))};
            call.arguments[i] = operand_slot(lowering, copies[i].parameter);
            call.arguments[i].is_written = true;
        } else {
            const P4Type *type = parameter_type(lowering, object, parameter, argument);
            call.arguments[i] = operand_slot(lowering, lower_value(lowering, argument, type));
        }
    }
    Operand result = lower_temporary(lowering, lower_type(lowering, expr->type));
    call.result = operand_slot(lowering, result);
    call.result.is_written = true;
    lowering->token = expr->range.first;
    if (row->prepare)
        row->prepare(lowering, &call);
    if (call.run)
        lower_emit_call(lowering, call);
    for (size_t i = 0; i < MAX_EXTERN_ARGUMENTS; i++)
        if (copies[i].argument.type)
            lower_assign(lowering, copies[i].argument, copies[i].parameter);
    return result;
}

Operand lower_extern(Lowering *lowering, const P4Expr *expr) {
    const P4Decl *method = expr->decl;
    const P4Expr *callee = expr->operands.at[0];
    Object *object =
        method->parent ? lower_value(lowering, callee->operands.at[0], NULL).object : NULL;
    const Extern *row = object || !method->parent
                            ? find_extern(lowering->code->architecture->externs, method)
                            : NULL;
    row = row ? row : find_extern(core_externs, method);
    lowering->token = expr->range.first;
    if (!row)
        lower_lacks(lowering, "the extern '%s%s%s'", method->parent ? method->parent->name : "",
                    method->parent ? "." : "", method->name);
    return row->lower ? row->lower(lowering, expr, object)
                      : call_extern(lowering, row, expr, object);
}

// The name of the enum member that a constant is.
static const char *member_name(Lowering *lowering, Operand constant) {
    const P4Type *type = constant.type;
    if (!type || type->kind != P4_TYPE_ENUM || type->element)
        lower_lacks(lowering, "this form of the extern");
    return type->decl->members.at[*operand_words(lowering, constant)]->name;
}

Hash lower_hash(Lowering *lowering, Operand algorithm) {
    const char *name = member_name(lowering, algorithm);
    for (const NamedHash *row = lowering->code->architecture->hashes; row->name; row++)
        if (string_equal(row->name, name))
            return row->hash;
    lower_lacks(lowering, "the hash algorithm '%s'", name);
}

static void give_cells(Lowering *lowering, Object *object, Word size, Operand initial) {
    operand_words(lowering, initial);
    object->size = size;
    object->initial = operand_slot(lowering, initial);
}

// A direct counter or meter has no size, and a cell for each entry of its table.
static Word size_of(Lowering *lowering, const Object *object) {
    const Operand *first = object->arguments.at;
    bool has_size = first && first->type && first->type->kind != P4_TYPE_ENUM;
    return has_size ? *operand_words(lowering, *first) : INT32_MAX;
}

static Operand zeros(Lowering *lowering, int words) {
    return lower_number(lowering, type_of_bits(lowering, words * WORD_BITS), 0);
}

void construct_register(Lowering *lowering, Object *object) {
    if (!object->type->arguments.count)
        lower_lacks(lowering, "registers that have no type");
    Operand initial = lower_temporary(lowering, object->type->arguments.at[0]);
    initial.is_constant = true;
    if (object->arguments.count > 1)
        initial = lower_convert(lowering, object->arguments.at[1], initial.type);
    give_cells(lowering, object, size_of(lowering, object), initial);
    if (p4_type_bits(initial.type) >= 0)
        operand_flatten(lowering, initial, &object->fields);
}

void construct_counter(Lowering *lowering, Object *object) {
    give_cells(lowering, object, size_of(lowering, object), zeros(lowering, COUNTER_WORDS));
}

void construct_meter(Lowering *lowering, Object *object) {
    give_cells(lowering, object, size_of(lowering, object), zeros(lowering, METER_WORDS));
    EACH (argument, object->arguments)
        if (argument->type && argument->type->kind == P4_TYPE_ENUM)
            object->by_packet = !strcasecmp(member_name(lowering, *argument), "packets");
}

void prepare_random(Lowering *lowering, Call *call) {
    for (int i = call->expr->range.first; i <= call->expr->range.last; i++)
        for (const char *letter = lowering->code->program->tokens.at[i].text; *letter; letter++)
            call->salt = random_mix(call->salt + *letter);
}
