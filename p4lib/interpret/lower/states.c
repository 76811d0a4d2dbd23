// Parser states and their transitions.
#include "p4lib/interpret/lower/lower.h"

static void require(Lowering *lowering, P4Operator op, Operand left, Operand right, int mark) {
    lower_jump_if(lowering, lower_operation(lowering, op, left, right), false, mark, true);
}

static bool is_value_set(const P4Expr *key) {
    return key->kind == P4_EXPR_NAME && key->decl->kind == P4_DECL_VALUE_SET;
}

static void require_membership(Lowering *lowering, const P4Expr *key, const Operand *subjects,
                               size_t count, int mark) {
    const Object *set = lower_name(lowering, key->decl).object;
    lower_jump_if(lowering, lower_membership(lowering, set, subjects, count), false, mark, true);
}

void lower_mismatch(Lowering *lowering, Operand subject, const P4Expr *key, int mark) {
    P4Expr *const *operands = key->operands.at;
    bool is_set = key->kind == P4_EXPR_BINARY && key->type->kind == P4_TYPE_SET;
    if (key->kind == P4_EXPR_DONT_CARE)
        return;
    if (is_value_set(key)) {
        require_membership(lowering, key, &subject, 1, mark);
    } else if (key->kind == P4_EXPR_LIST && type_part_count(subject.type) == key->operands.count) {
        for (size_t i = 0; i < key->operands.count; i++)
            lower_mismatch(lowering, operand_part(lowering, subject, i), operands[i], mark);
    } else if (key->kind == P4_EXPR_LIST && key->operands.count == 1) {
        lower_mismatch(lowering, subject, operands[0], mark);
    } else if (!is_set) {
        require(lowering, P4_OP_EQUAL, subject, lower_value(lowering, key, subject.type), mark);
    } else {
        Operand first = lower_value(lowering, operands[0], subject.type);
        Operand second = lower_value(lowering, operands[1], subject.type);
        if (key->op == P4_OP_MASK) {
            require(lowering, P4_OP_EQUAL,
                    lower_operation(lowering, P4_OP_BIT_AND, subject, second),
                    lower_operation(lowering, P4_OP_BIT_AND, first, second), mark);
        } else {
            require(lowering, P4_OP_GREATER_EQUAL, subject, first, mark);
            require(lowering, P4_OP_LESS_EQUAL, subject, second, mark);
        }
    }
}

typedef struct {
    Map marks; // of the states met so far
    VEC(const P4Decl *) met;
} States;

static int mark_of(Lowering *lowering, States *states, const P4Decl *state) {
    int mark = map_get(&states->marks, &state, sizeof state);
    if (mark < 0) {
        mark = lower_mark(lowering);
        map_set(lowering->scratch, &states->marks, &state, sizeof state, mark);
        PUSH(lowering->scratch, &states->met, state);
    }
    return mark;
}

static void transition(Lowering *lowering, States *states, const P4Transition *select) {
    size_t count = select->subjects.count;
    Operand *subjects = NEW_ARRAY(lowering->scratch, Operand, count);
    for (size_t i = 0; i < count; i++)
        subjects[i] = lower_value(lowering, select->subjects.at[i], NULL);
    EACH (option, select->cases) {
        int next = lower_mark(lowering);
        if (option->keys.count == 1 && is_value_set(option->keys.at[0]))
            require_membership(lowering, option->keys.at[0], subjects, count, next);
        else
            for (size_t i = 0; i < MIN(count, option->keys.count); i++)
                lower_mismatch(lowering, subjects[i], option->keys.at[i], next);
        lower_jump(lowering, mark_of(lowering, states, option->state));
        lower_place_mark(lowering, next);
    }
    lower_reject(lowering, "NoMatch");
}

void lower_states(Lowering *lowering, const P4Decl *parser) {
    States states = {0};
    EACH (member, parser->members)
        if ((*member)->kind == P4_DECL_STATE && string_equal((*member)->name, "start"))
            mark_of(lowering, &states, *member);
    for (size_t i = 0; i < states.met.count; i++) {
        const P4Decl *state = states.met.at[i];
        lower_place_mark(lowering, mark_of(lowering, &states, state));
        if (state->has_body) {
            lower_event(lowering, (P4Event){P4_EVENT_STATE, .decl = state});
            lower_statement(lowering, state->body);
            transition(lowering, &states, state->transition);
        } else if (string_equal(state->name, "accept")) {
            lower_jump(lowering, lowering->frame->end);
        } else {
            lower_reject(lowering, "NoError");
        }
    }
}
