// Demands flow from a decision down to the leaves of its terms. Those on action data are then met
// by choosing an entry, latest table first, and that entry's keys make new demands.
#include "p4lib/interpret/explore/solve.h"

enum { MAX_DEPTH = 200, WORK_PER_ATTEMPT = 1000000, VALUE_TRIES = 8 };

static const Demand anything = {.high = UINT64_MAX};

static bool require(Solver *solver, Traced word, Demand demand);

static Demand with_bits(Word mask, Word value) {
    return (Demand){mask, value & mask, 0, UINT64_MAX};
}

static bool meets(Demand demand, Word value) {
    return (value & demand.mask) == demand.value && value >= demand.low && value <= demand.high;
}

static bool has_range(Demand demand) {
    return demand.low || demand.high != UINT64_MAX;
}

static bool toss(Solver *solver) {
    return random_next(&solver->random) & 1;
}

// The ends of a range come up often, as mistakes gather there.
static Word pick(Solver *solver, Demand demand, int bits) {
    Word high = MIN(demand.high, word_mask(bits)), span = high - demand.low + 1, value = 0;
    for (int i = 0; i < VALUE_TRIES && (!i || !meets(demand, value)); i++) {
        value = random_next(&solver->random);
        value = demand.low + (span ? value % span : value);
        if (has_range(demand) && toss(solver))
            value = toss(solver) ? demand.low : high;
        value = (value & ~demand.mask) | demand.value;
    }
    return value;
}

static Demand without_range(Solver *solver, Demand demand, Word current, int bits) {
    if (!has_range(demand))
        return demand;
    return with_bits(UINT64_MAX, meets(demand, current) ? current : pick(solver, demand, bits));
}

static bool undo_to(Solver *solver, size_t count) {
    for (; solver->changes.count > count; solver->changes.count--) {
        Undo undo = LAST(solver->changes);
        undo.term->demand = undo.demand;
        undo.term->demanded_in = undo.demanded_in;
    }
    return false;
}

static Demand demand_on(const Solver *solver, const Term *leaf) {
    return leaf->demanded_in == solver->attempt ? leaf->demand : anything;
}

// Table entries.

static const Contents *contents_of(const Solver *solver, const Decision *lookup) {
    return &solver->settings->contents[lookup->step->object->index];
}

static bool supplies(const Solver *solver, const Decision *lookup, const Choice *choice) {
    if (choice->action != lookup->action)
        return false;
    for (size_t i = 0; i < lookup->data_count; i++)
        if (!meets(demand_on(solver, &lookup->data[i]), choice->data.at[i]))
            return false;
    return true;
}

static bool is_supplied_already(const Solver *solver, const Decision *lookup) {
    for (size_t i = 0; i < lookup->data_count; i++)
        if (!meets(demand_on(solver, &lookup->data[i]), lookup->data[i].value))
            return false;
    return true;
}

static bool require_entry(Solver *solver, const Decision *lookup, const Entry *entry) {
    size_t before = solver->changes.count;
    EACH (key, lookup->step->object->table->keys)
        for (int i = key->offset; i < key->offset + words_for(key->bits); i++) {
            Demand demand = with_bits(entry->mask[i], entry->value[i]);
            if (entry->low && key->bits > WORD_BITS)
                demand = with_bits(UINT64_MAX, entry->low[i] | entry->value[i]);
            else if (entry->low && (entry->low[i] || entry->high[i] != word_mask(key->bits)))
                demand = (Demand){.low = entry->low[i], .high = entry->high[i]};
            if (!require(solver, lookup->inputs[i], demand))
                return undo_to(solver, before);
        }
    return true;
}

// Whether some entry has the action data demanded so far. With `takes`, the key must match it.
static bool find_supplier(Solver *solver, const Decision *lookup, bool takes) {
    const Contents *contents = contents_of(solver, lookup);
    size_t count = contents->entries.count;
    if (is_supplied_already(solver, lookup) &&
        (!takes || !lookup->outcome ||
         require_entry(solver, lookup, &contents->entries.at[lookup->outcome - 1])))
        return true;
    size_t start = count ? random_below(&solver->random, (int)count) : 0;
    for (size_t i = 0; i < count && solver->work++ < solver->work_limit; i++) {
        const Entry *entry = &contents->entries.at[(start + i) % count];
        if (supplies(solver, lookup, &entry->choice) &&
            (!takes || require_entry(solver, lookup, entry)))
            return true;
    }
    return false;
}

// Terms.

static bool require_leaf(Solver *solver, Term *leaf, Demand demand) {
    if (leaf->kind == TERM_DATA && solver->keeps_entries)
        return true;
    Demand old = demand_on(solver, leaf);
    Demand both = {old.mask | demand.mask, old.value | demand.value, MAX(old.low, demand.low),
                   MIN(old.high, demand.high)};
    Word most = (both.value | ~both.mask) & word_mask(leaf->bits);
    if ((old.value ^ demand.value) & old.mask & demand.mask || both.low > MIN(both.high, most) ||
        both.value > MIN(both.high, word_mask(leaf->bits)))
        return false;
    PUSH(solver->arena, &solver->changes, (Undo){leaf, leaf->demand, leaf->demanded_in});
    leaf->demand = both;
    leaf->demanded_in = solver->attempt;
    return leaf->kind != TERM_DATA ||
           find_supplier(solver, &solver->trace->decisions.at[leaf->decision], false);
}

static bool require_splice(Solver *solver, const Term *term, Demand demand) {
    Word field = word_mask(term->bits) << term->offset;
    bool is_top = !term->offset && !(term->left.value & ~field) && term->right.term &&
                  term->right.term->kind == TERM_PACKET &&
                  term->low + term->bits >= term->right.term->bits;
    if (is_top && has_range(demand) && !demand.mask && demand.low <= field)
        return require(
            solver, term->right,
            (Demand){.low = demand.low << term->low,
                     .high = MIN(demand.high, field) << term->low | word_mask(term->low)});
    int bits = term->left.term || term->left.value & ~field ? WORD_BITS : term->offset + term->bits;
    demand = without_range(solver, demand, term->value, bits);
    return require(solver, term->left, with_bits(demand.mask & ~field, demand.value)) &&
           require(solver, term->right,
                   with_bits((demand.mask & field) >> term->offset << term->low,
                             demand.value >> term->offset << term->low));
}

static bool require_difference(Solver *solver, Traced word, Word other, int bits) {
    Word differing = word.value ^ other;
    for (int i = 0, start = random_below(&solver->random, bits); i < bits; i++) {
        Word bit = (Word)1 << (start + i) % bits;
        if ((!differing || differing & bit) && require(solver, word, with_bits(bit, ~other)))
            return true;
    }
    return false;
}

static P4Operator opposite(P4Operator op, bool is_negated, bool is_mirrored) {
    static const P4Operator negations[] = {P4_OP_GREATER_EQUAL, P4_OP_GREATER,   P4_OP_LESS_EQUAL,
                                           P4_OP_LESS,          P4_OP_NOT_EQUAL, P4_OP_EQUAL};
    static const P4Operator mirrors[] = {P4_OP_GREATER,    P4_OP_GREATER_EQUAL, P4_OP_LESS,
                                         P4_OP_LESS_EQUAL, P4_OP_EQUAL,         P4_OP_NOT_EQUAL};
    op = is_negated ? negations[op - P4_OP_LESS] : op;
    return is_mirrored ? mirrors[op - P4_OP_LESS] : op;
}

static bool require_relation(Solver *solver, Operation relation, Traced word, Word other) {
    P4Operator op = relation.op;
    if (op == P4_OP_EQUAL)
        return require(solver, word, with_bits(UINT64_MAX, other));
    if (op == P4_OP_NOT_EQUAL)
        return require_difference(solver, word, other, relation.bits);
    // With the sign flipped, signed numbers are in the order of unsigned ones.
    Word sign = relation.is_signed && relation.bits ? (Word)1 << (relation.bits - 1) : 0;
    Word bound = other ^ sign, most = word_mask(relation.bits);
    if ((op == P4_OP_LESS && !bound) || (op == P4_OP_GREATER && bound == most))
        return false;
    Demand range = {.low = bound + (op == P4_OP_GREATER), .high = most};
    if (op == P4_OP_LESS || op == P4_OP_LESS_EQUAL)
        range = (Demand){.high = bound - (op == P4_OP_LESS)};
    if (sign)
        range =
            with_bits(UINT64_MAX,
                      without_range(solver, range, word.value ^ sign, relation.bits).value ^ sign);
    return require(solver, word, range);
}

// Meets the demand by changing one operand. The other stays, except in bits that both must change.
static bool require_operand(Solver *solver, const Term *term, Demand demand, bool is_right) {
    Operation operation = term->operation;
    Traced word = is_right ? term->right : term->left, other = is_right ? term->left : term->right;
    if (other.term) { // an earlier demand may already have moved it
        Demand settled = demand_on(solver, other.term);
        other.value = (other.value & ~settled.mask) | settled.value;
    }
    Word all = word_mask(operation.bits), mask = demand.mask & all;
    Word wanted = (term->value & ~mask) | demand.value;
    if (operation.op == P4_OP_BIT_AND || operation.op == P4_OP_BIT_OR) {
        Word flip = operation.op == P4_OP_BIT_OR ? all : 0, shared = (demand.value ^ flip) & mask;
        Word passing = (other.value ^ flip) | shared;
        return require(solver, other, with_bits(mask, passing ^ flip)) &&
               require(solver, word, with_bits(mask & passing, demand.value));
    }
    if (!require(solver, other, with_bits(UINT64_MAX, other.value)))
        return false;
    if (is_comparison(operation.op)) {
        operation.op = opposite(operation.op, !wanted, is_right);
        return require_relation(solver, operation, word, other.value);
    }
    int shift = (int)MIN(other.value, WORD_BITS - 1);
    switch (operation.op) {
    case P4_OP_BIT_XOR:
        return require(solver, word, with_bits(mask, wanted ^ other.value));
    case P4_OP_ADD:
    case P4_OP_ADD_SATURATING:
        return require(solver, word, with_bits(all, wanted - other.value));
    case P4_OP_SUBTRACT:
    case P4_OP_SUBTRACT_SATURATING:
        return require(solver, word,
                       with_bits(all, is_right ? other.value - wanted : wanted + other.value));
    case P4_OP_MULTIPLY:
        return other.value && require(solver, word, with_bits(all, wanted / other.value));
    case P4_OP_SHIFT_LEFT:
        return !is_right && require(solver, word, with_bits(mask >> shift, wanted >> shift));
    case P4_OP_SHIFT_RIGHT:
        return !is_right && require(solver, word, with_bits(mask << shift & all, wanted << shift));
    default:
        return false;
    }
}

static bool require_operation(Solver *solver, const Term *term, Demand demand) {
    int bits = is_comparison(term->operation.op) ? 1 : term->operation.bits;
    demand = without_range(solver, demand, term->value, bits);
    if (demand.value > word_mask(bits))
        return false;
    size_t before = solver->changes.count;
    bool is_right = toss(solver);
    for (int turn = 0; turn < 2; turn++, is_right = !is_right) {
        if ((is_right ? term->right : term->left).term &&
            require_operand(solver, term, demand, is_right))
            return true;
        undo_to(solver, before);
    }
    return meets(demand, term->value);
}

// On failure, the demands are as they were.
static bool require(Solver *solver, Traced word, Demand demand) {
    if (!demand.mask && !has_range(demand))
        return true;
    if (!word.term || word.term->kind == TERM_OPAQUE || solver->depth >= MAX_DEPTH ||
        solver->work++ >= solver->work_limit)
        return meets(demand, word.value);
    size_t before = solver->changes.count;
    solver->depth++;
    bool is_met = word.term->kind == TERM_SPLICE    ? require_splice(solver, word.term, demand)
                  : word.term->kind == TERM_OPERATE ? require_operation(solver, word.term, demand)
                                                    : require_leaf(solver, word.term, demand);
    solver->depth--;
    return is_met || undo_to(solver, before);
}

// Attempts.

static void begin(Solver *solver, Trace *trace) {
    solver->trace = trace;
    solver->attempt++;
    solver->work_limit = solver->work + WORK_PER_ATTEMPT;
    solver->keeps_entries = false;
    solver->changes.count = 0;
}

static bool has_demands(const Solver *solver, const Decision *decision) {
    for (size_t i = 0; i < decision->data_count; i++)
        if (decision->data[i].demanded_in == solver->attempt)
            return true;
    return false;
}

static void write_preset(const Term *leaf, Word value, Draft *packet) {
    size_t i = 0;
    while (i < packet->preset_count &&
           (packet->presets[i].name != leaf->name || packet->presets[i].word != leaf->offset))
        i++;
    if (i == MOST_PRESETS)
        return;
    packet->presets[i] = (P4Preset){leaf->name, leaf->offset, value & word_mask(leaf->bits)};
    packet->preset_count = MAX(packet->preset_count, i + 1);
}

static void write_leaf(Solver *solver, const Term *leaf, bool is_kept, Draft *packet) {
    Demand demand = leaf->demand;
    if (leaf->kind == TERM_LENGTH) {
        demand.low = MAX(demand.low, SHORTEST_PACKET);
        demand.high = MIN(demand.high, LONGEST_PACKET);
    }
    Word value =
        is_kept && meets(demand, leaf->value) ? leaf->value : pick(solver, demand, leaf->bits);
    if (leaf->kind == TERM_PACKET)
        words_to_bytes(packet->bytes, leaf->offset, &value, leaf->bits);
    else if (leaf->kind == TERM_LENGTH && meets(demand, value))
        packet->length = value;
    else if (leaf->kind == TERM_STATE && value != leaf->value)
        write_preset(leaf, value, packet);
}

// Meets the demands on the decisions before `end`, and keeps their branches where it can.
static bool finish(Solver *solver, size_t end, Draft *packet) {
    const Decision *decisions = solver->trace->decisions.at;
    for (size_t i = end; i-- > 0;)
        if (has_demands(solver, &decisions[i]) && !find_supplier(solver, &decisions[i], true))
            return false;
    size_t wanted = solver->changes.count;
    solver->keeps_entries = true;
    for (size_t i = 0; i < end; i++)
        if (decisions[i].step->opcode == OP_BRANCH)
            require(solver, decisions[i].inputs[0], with_bits(1, decisions[i].outcome));
    // Leaves can overlap, so those that the attempt is about go last.
    for (size_t i = solver->changes.count; i-- > 0;)
        if (solver->changes.at[i].demanded_in != solver->attempt)
            write_leaf(solver, solver->changes.at[i].term, i >= wanted, packet);
    return wanted;
}

bool solve_outcome(Solver *solver, Trace *trace, size_t decision, int outcome, Draft *packet) {
    const Decision *target = &trace->decisions.at[decision];
    begin(solver, trace);
    bool is_possible =
        target->step->opcode == OP_BRANCH
            ? require(solver, target->inputs[0], with_bits(1, outcome))
            : outcome && require_entry(solver, target,
                                       &contents_of(solver, target)->entries.at[outcome - 1]);
    return is_possible && finish(solver, decision, packet);
}

// A random leaf under one of the decision's inputs, or NULL.
static Term *random_leaf(Solver *solver, const Decision *decision) {
    Term *term = NULL;
    int start = random_below(&solver->random, decision->input_count);
    for (int i = 0; i < decision->input_count && !term; i++)
        term = decision->inputs[(start + i) % decision->input_count].term;
    while (term && (term->left.term || term->right.term))
        term = !term->left.term || (term->right.term && toss(solver)) ? term->right.term
                                                                      : term->left.term;
    return term;
}

bool solve_shake(Solver *solver, Trace *trace, size_t decision, Draft *packet) {
    Term *leaf = random_leaf(solver, &trace->decisions.at[decision]);
    if (leaf && leaf->kind == TERM_DATA) {
        size_t count = contents_of(solver, &trace->decisions.at[leaf->decision])->entries.count;
        int outcome = random_below(&solver->random, (int)count + 1);
        return outcome ? solve_outcome(solver, trace, leaf->decision, outcome, packet)
                       : solve_shake(solver, trace, leaf->decision, packet);
    }
    begin(solver, trace);
    // Small numbers come up often, as lengths and counts are small.
    int bits = leaf && toss(solver) ? 1 + random_below(&solver->random, leaf->bits) : WORD_BITS;
    return leaf && require_leaf(solver, leaf, (Demand){.high = word_mask(bits)}) &&
           finish(solver, decision, packet);
}

void solve_refresh(Solver *solver, Trace *trace, Draft *packet) {
    for (size_t i = 0; i < packet->length; i++)
        packet->bytes[i] = random_next(&solver->random);
    VEC(Term *) waiting = {0};
    EACH (decision, trace->decisions)
        for (int i = 0; i < decision->input_count; i++)
            PUSH(trace->arena, &waiting, decision->inputs[i].term);
    while (waiting.count) {
        Term *term = waiting.at[--waiting.count];
        if (!term || term->is_visited)
            continue;
        term->is_visited = true;
        if (term->kind == TERM_PACKET)
            words_to_bytes(packet->bytes, term->offset, &term->value, term->bits);
        PUSH(trace->arena, &waiting, term->left.term);
        PUSH(trace->arena, &waiting, term->right.term);
    }
}
