// Fields, methods and the members that the language gives to headers, stacks and tables.
#include "p4lib/check/check.h"

#define KIND(name) (1U << P4_TYPE_##name)

typedef struct {
    const char *name;
    unsigned owners; // a bit for each kind of type that has it
    P4TypeKind result;
    size_t argument_count;
} Builtin;

static const Builtin *find_builtin(const P4Type *owner, const char *name) {
    static const Builtin methods[] = {
        {"isValid", KIND(HEADER) | KIND(UNION), P4_TYPE_BOOL, 0},
        {"setValid", KIND(HEADER), P4_TYPE_VOID, 0},
        {"setInvalid", KIND(HEADER) | KIND(UNION), P4_TYPE_VOID, 0},
        {"push_front", KIND(STACK), P4_TYPE_VOID, 1},
        {"pop_front", KIND(STACK), P4_TYPE_VOID, 1},
        {"apply", KIND(TABLE) | KIND(CONTROL) | KIND(PARSER), P4_TYPE_VOID, 0},
        {"minSizeInBits", ~KIND(EXTERN), P4_TYPE_INTEGER, 0},
        {"minSizeInBytes", ~KIND(EXTERN), P4_TYPE_INTEGER, 0},
        {"maxSizeInBits", ~KIND(EXTERN), P4_TYPE_INTEGER, 0},
        {"maxSizeInBytes", ~KIND(EXTERN), P4_TYPE_INTEGER, 0}};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if ((methods[i].owners >> owner->kind & 1) && string_equal(methods[i].name, name))
            return &methods[i];
    return NULL;
}

// The type of a built-in member that is not a method, or NULL.
static const P4Type *property_type(P4Parser *parser, const P4Type *owner, const char *name) {
    if (owner->kind == P4_TYPE_STACK) {
        if (string_equal(name, "next") || string_equal(name, "last"))
            return owner->element;
        if (string_equal(name, "size") || string_equal(name, "lastIndex") ||
            string_equal(name, "nextIndex"))
            return p4_new_type(parser, (P4Type){P4_TYPE_BIT, .size = 32});
    } else if (owner->kind == P4_TYPE_TABLE_RESULT) {
        if (string_equal(name, "hit") || string_equal(name, "miss"))
            return p4_plain_type(P4_TYPE_BOOL);
        if (string_equal(name, "action_run"))
            return p4_new_type(parser, (P4Type){P4_TYPE_ACTION_RUN, .decl = owner->decl});
    } else if (!owner->decl) {
        EACH (field, owner->fields)
            if (field->name == name)
                return field->type;
    }
    return owner->kind == P4_TYPE_ANY ? owner : NULL;
}

void p4_check_member(P4Parser *parser, P4Expr *member, bool is_called) {
    const P4Type *owner = member->operands.at[0]->type;
    const Builtin *builtin = is_called ? find_builtin(owner, member->name) : NULL;
    if (builtin) {
        member->type = p4_plain_type(P4_TYPE_CALLABLE);
        return;
    }
    bool has_members = owner->fields.count || owner->kind == P4_TYPE_EXTERN;
    const P4Decl *decl = has_members ? p4_find_member(parser, owner->decl, member->name) : NULL;
    if (!decl)
        member->type = property_type(parser, owner, member->name);
    else if (decl->kind == P4_DECL_METHOD)
        member->type = p4_new_type(parser, (P4Type){P4_TYPE_CALLABLE, .decl = decl});
    else
        member->type = p4_type_within(parser, owner, decl->type);
    member->decl = parser->tokens[member->range.last].refers = decl;
    if (member->type)
        return;
    if (find_builtin(owner, member->name))
        P4_FAIL_AT(parser, member->range.last, "'%s' is a method; call it with ()", member->name);
    p4_fail_no_member(parser, owner->decl, member->range.last, p4_type_name(parser->arena, owner),
                      is_called ? "method" : "field");
}

void p4_check_type_member(P4Parser *parser, P4Expr *member, const P4Type *type) {
    const void *space = type->kind == P4_TYPE_ERROR ? (const void *)type : type->decl;
    member->type = type;
    member->decl = p4_find_member(parser, space, member->name);
    if (!member->decl)
        p4_fail_no_member(parser, space, member->range.last, p4_type_name(parser->arena, type),
                          "member");
    parser->tokens[member->range.last].refers = member->decl;
}

void p4_check_builtin_call(P4Parser *parser, P4Expr *call) {
    const P4Expr *callee = call->operands.at[0];
    const P4Type *owner = callee->operands.at[0]->type;
    const Builtin *builtin = find_builtin(owner, callee->name);
    if (call->operands.count - 1 != builtin->argument_count)
        P4_FAIL_AT(parser, callee->range.last, "'%s' takes %s", callee->name,
                   builtin->argument_count ? "one argument" : "no arguments");
    call->type = p4_plain_type(builtin->result);
    if (builtin->result == P4_TYPE_INTEGER) {
        int bits = p4_size_in_bits(owner, string_starts_with(callee->name, "max"));
        call->is_constant = bits >= 0;
        call->constant = strstr(callee->name, "Bytes") ? ((int64_t)bits + 7) / 8 : bits;
    } else if (owner->kind == P4_TYPE_TABLE) {
        call->decl = owner->decl;
        call->type = p4_new_type(parser, (P4Type){P4_TYPE_TABLE_RESULT, .decl = owner->decl});
    }
}
