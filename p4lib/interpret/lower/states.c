// Parser states and their transitions.
#include "p4lib/interpret/lower/lower.h"

static bool is_value_set(const P4Expr *key) {
    return key->kind == P4_EXPR_NAME && key->decl->kind == P4_DECL_VALUE_SET;
}

static Operand both(Lowering *lowering, Operand a, Operand b) {
    return a.is_constant && *operand_words(lowering, a)
               ? b
               : lower_operation(lowering, P4_OP_BIT_AND, a, b);
}

static Operand truth(Lowering *lowering) {
    return lower_number(lowering, type_of_bits(lowering, 1), true);
}

Operand lower_match(Lowering *lowering, Operand subject, const P4Expr *key) {
    P4Expr *const *operands = key->operands.at;
    size_t parts = type_part_count(subject.type);
    if (key->kind == P4_EXPR_DONT_CARE)
        return truth(lowering);
    if (is_value_set(key))
        return lower_membership(lowering, lower_name(lowering, key->decl).object, &subject, 1);
    if (key->kind == P4_EXPR_LIST && MAX(1, parts) == key->operands.count) {
        Operand all = truth(lowering);
        for (size_t i = 0; i < key->operands.count; i++)
            all = both(lowering, all,
                       lower_match(lowering, parts ? operand_part(lowering, subject, i) : subject,
                                   operands[i]));
        return all;
    }
    if (key->kind != P4_EXPR_BINARY || key->type->kind != P4_TYPE_SET)
        return lower_operation(lowering, P4_OP_EQUAL, subject,
                               lower_value(lowering, key, subject.type));
    Operand first = lower_value(lowering, operands[0], subject.type);
    Operand second = lower_value(lowering, operands[1], subject.type);
    if (key->op == P4_OP_RANGE) {
        Operand is_above = lower_operation(lowering, P4_OP_GREATER_EQUAL, subject, first);
        return both(lowering, is_above,
                    lower_operation(lowering, P4_OP_LESS_EQUAL, subject, second));
    }
    subject = lower_operation(lowering, P4_OP_BIT_AND, subject, second);
    return lower_operation(lowering, P4_OP_EQUAL, subject,
                           lower_operation(lowering, P4_OP_BIT_AND, first, second));
}

// A case is one condition, so that exploring can aim at all of its keys at once.
static Operand case_matches(Lowering *lowering, P4Exprs keys, const Operand *subjects,
                            size_t count) {
    if (keys.count == 1 && is_value_set(keys.at[0]))
        return lower_membership(lowering, lower_name(lowering, keys.at[0]->decl).object, subjects,
                                count);
    Operand all = truth(lowering);
    for (size_t i = 0; i < MIN(count, keys.count); i++)
        all = both(lowering, all, lower_match(lowering, subjects[i], keys.at[i]));
    return all;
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
    EACH (option, select->cases)
        lower_jump_if(lowering, case_matches(lowering, option->keys, subjects, count), true,
                      mark_of(lowering, states, option->state), true);
    lower_reject(lowering, lowering->code->architecture->no_match);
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
