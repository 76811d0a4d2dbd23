#include "compose/facts.h"

enum { UNKNOWN = -1, MAX_SUBJECT_BITS = 126 };

typedef struct {
    Window window;
    P4Integer value, mask;
} Term;

struct Pattern {
    VEC(Term) terms;
    bool has_more; // it also asks for something that the terms do not say
    const Pattern *earlier;
};

static void add_term(Arena *arena, Pattern *pattern, Window window, const P4Expr *key) {
    if (key->kind == P4_EXPR_DONT_CARE)
        return;
    bool is_masked = key->kind == P4_EXPR_BINARY && key->op == P4_OP_MASK;
    const P4Expr *value = is_masked ? key->operands.at[0] : key;
    const P4Expr *mask = is_masked ? key->operands.at[1] : key;
    if (!window.bits || window.bits > MAX_SUBJECT_BITS || !value->is_constant ||
        !mask->is_constant) {
        pattern->has_more = true;
        return;
    }
    Term term = {window, value->constant, is_masked ? mask->constant : -1};
    // A cast may have made the subject wider than its window.
    pattern->has_more |= (term.value & term.mask) >> window.bits != 0;
    PUSH(arena, &pattern->terms, term);
}

Pattern *pattern_of_case(Arena *arena, const Window *subjects, size_t count,
                         const P4SelectCase *item) {
    Pattern *pattern = NEW(arena, Pattern);
    for (size_t i = 0; i < item->keys.count; i++)
        add_term(arena, pattern, item->keys.count == count ? subjects[i] : (Window){0},
                 item->keys.at[i]);
    return pattern;
}

// What the term asks of the packet's bit at that position.
static int term_bit(const Term *term, int position) {
    int shift = term->window.start + term->window.bits - 1 - position;
    if (shift < 0 || shift >= term->window.bits || !(term->mask >> shift & 1))
        return UNKNOWN;
    return (int)(term->value >> shift & 1);
}

static int known_bit(const Pattern *matched, int position) {
    for (; matched; matched = matched->earlier)
        EACH (term, matched->terms)
            if (term_bit(term, position) != UNKNOWN)
                return term_bit(term, position);
    return UNKNOWN;
}

static Verdict compare(const Pattern *matched, const Pattern *pattern) {
    Verdict verdict = pattern->has_more ? MATCH_MAYBE : MATCH_ALWAYS;
    EACH (term, pattern->terms) {
        for (int at = term->window.start; at < term->window.start + term->window.bits; at++) {
            int wanted = term_bit(term, at), known = known_bit(matched, at);
            if (wanted != UNKNOWN && known == !wanted)
                return MATCH_NEVER;
            if (wanted != UNKNOWN && known == UNKNOWN)
                verdict = MATCH_MAYBE;
        }
    }
    return verdict;
}

Verdict facts_judge(Facts facts, const Pattern *pattern) {
    Verdict verdict = compare(facts.matched, pattern);
    Pattern supposed = *pattern;
    supposed.earlier = facts.matched;
    for (const Pattern *missed = facts.missed; missed && verdict == MATCH_MAYBE;
         missed = missed->earlier)
        if (compare(&supposed, missed) == MATCH_ALWAYS)
            verdict = MATCH_NEVER;
    return verdict;
}

Facts facts_add(Arena *arena, Facts facts, const Pattern *pattern, bool matches) {
    const Pattern **list = matches ? &facts.matched : &facts.missed;
    Pattern *copy = arena_copy(arena, pattern, sizeof *pattern);
    copy->earlier = *list;
    *list = copy;
    return facts;
}
