// Calls and constructions: choosing the overload, pairing arguments with parameters, and inference.
#include "p4lib/check/check.h"

typedef struct {
    P4Expr *expr;
    P4Exprs written;
    int name_token;
    bool is_partial;
    const P4Type *object; // whose type arguments the parameters' types use, or NULL
    P4Substitution inferred;
} Call;

static int index_of_parameter(P4Decls parameters, const char *name) {
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.at[i]->name == name)
            return (int)i;
    return -1;
}

static const char *count_mismatch(P4Parser *parser, const Call *call, P4Decls parameters) {
    return string_format(parser->arena, "takes %zu argument%s, not %zu", parameters.count,
                         parameters.count == 1 ? "" : "s", call->written.count);
}

// Sets the call's `arguments`. Returns why they do not fit the parameters, or NULL.
static const char *pair_arguments(P4Parser *parser, const Call *call, P4Decls parameters) {
    if (call->written.count > parameters.count)
        return count_mismatch(parser, call, parameters);
    P4Expr **paired = NEW_ARRAY(parser->arena, P4Expr *, parameters.count);
    call->expr->arguments = (P4Exprs){paired, parameters.count, parameters.count};
    for (size_t i = 0; i < call->written.count; i++) {
        const char *label = call->written.at[i]->label;
        int index = label ? index_of_parameter(parameters, label) : (int)i;
        if (index < 0)
            return string_format(parser->arena, "has no parameter '%s'", label);
        if (paired[index])
            return string_format(parser->arena, "is given '%s' twice", parameters.at[index]->name);
        paired[index] = call->written.at[i];
    }
    for (size_t i = 0; i < parameters.count; i++) {
        const P4Decl *parameter = parameters.at[i];
        if (paired[i] || (call->is_partial && parameter->direction == P4_DIRECTIONLESS))
            continue;
        if (!p4_is_optional(parameter))
            return string_format(parser->arena, "%s: '%s' is missing",
                                 count_mismatch(parser, call, parameters), parameter->name);
        paired[i] = parameter->value;
    }
    return NULL;
}

static P4Decls parameters_for(const Call *call, const P4Decl *decl) {
    bool is_block = decl->kind == P4_DECL_PARSER || decl->kind == P4_DECL_CONTROL;
    return is_block && call->expr->kind == P4_EXPR_CONSTRUCT ? decl->constructor_parameters
                                                             : decl->parameters;
}

static void require_arguments(P4Parser *parser, const Call *call, const P4Decl *decl) {
    const char *problem = pair_arguments(parser, call, parameters_for(call, decl));
    if (problem)
        P4_FAIL_AT(parser, call->name_token, "'%s' %s", decl->name, problem);
}

static _Noreturn void fail_ambiguous(P4Parser *parser, const Call *call, const P4Decl *first,
                                     const P4Decl *second) {
    P4_FAIL_AT(parser, call->name_token,
               "'%s' is declared twice with parameters that fit: at %s and %s", first->name,
               place_name(parser->arena, parser->tokens[first->name_token].place),
               place_name(parser->arena, parser->tokens[second->name_token].place));
}

// The overload that the arguments fit. One that needs no defaults wins.
static const P4Decl *choose_overload(P4Parser *parser, const Call *call, const P4Decl *latest) {
    const P4Decl *chosen = NULL, *nearest = latest;
    for (const P4Decl *decl = latest; latest->overload && decl; decl = decl->overload) {
        bool is_exact = parameters_for(call, decl).count == call->written.count;
        bool fits = !pair_arguments(parser, call, parameters_for(call, decl));
        if (fits && is_exact && chosen && chosen->has_body &&
            parameters_for(call, chosen).count == call->written.count)
            fail_ambiguous(parser, call, decl, chosen);
        if (fits && (!chosen || is_exact))
            chosen = decl;
        if (is_exact)
            nearest = decl;
    }
    chosen = chosen ? chosen : nearest;
    require_arguments(parser, call, chosen);
    return chosen;
}

static void check_arguments(P4Parser *parser, Call *call, P4Decls parameters) {
    P4Expr **arguments = call->expr->arguments.at;
    for (size_t i = 0; i < parameters.count; i++)
        if (arguments[i])
            p4_infer(parser, &call->inferred,
                     p4_type_within(parser, call->object, parameters.at[i]->type),
                     arguments[i]->type);
    for (size_t i = 0; i < parameters.count; i++) {
        const P4Decl *parameter = parameters.at[i];
        if (!arguments[i] || arguments[i] == parameter->value)
            continue;
        const P4Type *type = p4_type_within(parser, call->object, parameter->type);
        p4_check_value(parser, arguments[i], p4_substitute(parser, type, &call->inferred));
        bool is_written = parameter->direction == P4_OUT || parameter->direction == P4_INOUT;
        if (is_written && arguments[i]->kind != P4_EXPR_DONT_CARE)
            p4_check_writable(parser, arguments[i]);
    }
}

static bool is_block(const P4Type *type) {
    return type->kind == P4_TYPE_PARSER || type->kind == P4_TYPE_CONTROL;
}

void p4_check_call(P4Parser *parser, P4Expr *expr, P4Types type_arguments, bool is_partial) {
    P4Expr *callee = expr->operands.at[0];
    Call call = {.expr = expr,
                 .written = {.at = expr->operands.at + 1, .count = expr->operands.count - 1},
                 .name_token = callee->range.last,
                 .is_partial = is_partial,
                 .object = callee->kind == P4_EXPR_MEMBER ? callee->operands.at[0]->type : NULL};
    if (callee->type->kind != P4_TYPE_CALLABLE || (!callee->decl && !call.object))
        P4_FAIL_AT(parser, callee->range.first, "this is %s, so it cannot be called",
                   p4_type_name(parser->arena, callee->type));
    if (callee->decl) {
        expr->decl = callee->decl = choose_overload(parser, &call, callee->decl);
        if (p4_is_name(parser->tokens[call.name_token].kind))
            parser->tokens[call.name_token].refers = expr->decl;
        if (callee->type->decl != expr->decl)
            callee->type = p4_new_type(parser, (P4Type){P4_TYPE_CALLABLE, .decl = expr->decl});
        P4Decls variables = expr->decl->type_parameters;
        if (type_arguments.count && type_arguments.count != variables.count)
            P4_FAIL_AT(parser, call.name_token, "'%s' takes %zu type argument%s, not %zu",
                       callee->name, variables.count, variables.count == 1 ? "" : "s",
                       type_arguments.count);
        call.inferred = p4_substitution(parser, variables, type_arguments);
        check_arguments(parser, &call, expr->decl->parameters);
        expr->type = p4_substitute(parser, p4_type_within(parser, call.object, expr->decl->type),
                                   &call.inferred);
    } else if (is_block(call.object) && string_equal(callee->name, "apply")) {
        expr->decl = call.object->decl;
        require_arguments(parser, &call, expr->decl);
        check_arguments(parser, &call, expr->decl->parameters);
        expr->type = p4_plain_type(P4_TYPE_VOID);
    } else {
        p4_check_builtin_call(parser, expr);
    }
}

// What declares the parameters of the type's constructor, or NULL if it has none.
static const P4Decl *constructor_of(const P4Parser *parser, const P4Type *type) {
    if (type->kind == P4_TYPE_EXTERN)
        return p4_find_member(parser, type->decl, type->decl->name);
    return type->kind == P4_TYPE_PACKAGE || (is_block(type) && type->decl->has_body) ? type->decl
                                                                                     : NULL;
}

void p4_check_construction(P4Parser *parser, P4Expr *construction, const P4Type *type) {
    Call call = {construction, construction->operands, .name_token = construction->range.first};
    const P4Decl *constructor = constructor_of(parser, type);
    if (!constructor)
        P4_FAIL_AT(parser, call.name_token, "%s has no constructor",
                   p4_type_name(parser->arena, type));
    constructor = choose_overload(parser, &call, constructor);
    const P4Decl *decl = type->kind == P4_TYPE_EXTERN ? type->decl : constructor;
    if (decl != type->decl)
        parser->tokens[call.name_token].refers = decl;
    call.inferred = p4_substitution(parser, decl->type_parameters, type->arguments);
    check_arguments(parser, &call, parameters_for(&call, constructor));
    P4Types arguments = {0};
    EACH (parameter, decl->type_parameters)
        PUSH(parser->arena, &arguments,
             (P4Type *)p4_substitute(parser, (*parameter)->type, &call.inferred));
    construction->decl = decl;
    construction->type =
        arguments.count ? p4_specialise(parser, decl->type, arguments) : decl->type;
}
