// What expressions read, and which locations they name.
#include "slicer/walker.h"

bool is_variable(const P4Expr *expr) {
    switch (expr->kind) {
    case P4_EXPR_NAME:
        return true;
    case P4_EXPR_MEMBER:
    case P4_EXPR_INDEX:
    case P4_EXPR_SLICE:
    case P4_EXPR_PLUS_SLICE:
        return is_variable(expr->operands.at[0]);
    default:
        return false;
    }
}

// Fields are in the order of the text.
static Location *select_field(const Location *parent, const P4Decl *field) {
    size_t low = 0, high = parent->type && field ? parent->type->fields.count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const P4Decl *found = parent->type->fields.at[middle].decl;
        if (found == field)
            return middle < parent->children.count ? parent->children.at[middle] : NULL;
        if (found && found->name_token < field->name_token)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static Location *select_child(const Location *parent, const P4Expr *expr) {
    int64_t index;
    if (expr->kind == P4_EXPR_MEMBER) {
        // A parameter that shares its argument may have been declared with another type.
        Location *field = select_field(parent, expr->decl);
        return field ? field : location_field(parent, expr->name);
    }
    if (expr->kind == P4_EXPR_INDEX && p4_constant(expr->operands.at[1], &index) && index >= 0 &&
        (size_t)index < parent->children.count)
        return parent->children.at[index];
    return NULL;
}

Access walk_access(Walker *walker, const P4Expr *expr, Ints *reads) {
    if (expr->kind == P4_EXPR_NAME)
        return (Access){walker_find(walker, expr->decl), false};
    if (!is_variable(expr)) {
        walk_reads(walker, expr, reads);
        return (Access){0};
    }
    Access whole = walk_access(walker, expr->operands.at[0], reads);
    for (size_t i = 1; i < expr->operands.count; i++)
        walk_reads(walker, expr->operands.at[i], reads);
    if (!whole.location || whole.is_partial)
        return whole;
    Location *child = select_child(whole.location, expr);
    return child ? (Access){child, false} : (Access){whole.location, true};
}

Access walk_value(Walker *walker, const P4Expr *expr, Ints *reads) {
    Access access = walk_access(walker, expr, reads);
    const P4Type *type = access.location ? access.location->type : NULL;
    if (type && type->kind == P4_TYPE_STRUCT) {
        PUSH(walker->arena, &walker->trace->struct_uses, expr);
        PUSH(walker->arena, &walker->trace->structs_used, access.location);
    }
    return access;
}

bool has_effects(const P4Expr *expr) {
    if (expr->kind == P4_EXPR_CALL && expr->decl)
        return true;
    EACH (operand, expr->operands)
        if (has_effects(*operand))
            return true;
    return false;
}

// `a && b`, `a || b` and `a ? b : c` may leave out the calls in their later operands.
static void walk_short_circuit(Walker *walker, const P4Expr *expr, Ints *reads) {
    Ints first = {0};
    walk_reads(walker, expr->operands.at[0], &first);
    EACH (leaf, first)
        PUSH(walker->arena, reads, *leaf);
    for (size_t i = 1; i < expr->operands.count; i++) {
        const P4Expr *operand = expr->operands.at[i];
        if (!has_effects(operand)) {
            walk_reads(walker, operand, reads);
            continue;
        }
        Choice choice =
            choice_begin(walker, walker_step(walker, STEP_CONDITION, expr->range, first));
        walk_reads(walker, operand, reads);
        choice_next(walker, &choice);
        choice_end(walker, &choice);
    }
}

void walk_reads(Walker *walker, const P4Expr *expr, Ints *reads) {
    if (!expr || !walker_continues(walker, expr->range, 1))
        return;
    bool is_logic = expr->kind == P4_EXPR_BINARY && (expr->op == P4_OP_AND || expr->op == P4_OP_OR);
    if (is_variable(expr)) {
        walker_add_leaves(walker, walk_value(walker, expr, reads).location, reads);
    } else if (expr->kind == P4_EXPR_CALL) {
        walk_call(walker, expr, reads);
    } else if (is_logic || expr->kind == P4_EXPR_CONDITIONAL) {
        walk_short_circuit(walker, expr, reads);
    } else {
        EACH (operand, expr->operands)
            walk_reads(walker, *operand, reads);
        if (expr->kind == P4_EXPR_MEMBER)
            narrow_lookahead(walker, expr);
    }
}
