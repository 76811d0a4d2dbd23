#include "p4lib/interpret/explore/trace.h"

// A run that loops for long is traced only this far.
enum { MAX_TRACED_STEPS = 200000 };

static Term *new_term(Trace *trace, Term term) {
    return arena_copy(trace->arena, &term, sizeof term);
}

static Traced traced(const Trace *trace, const Machine *machine, int at) {
    return (Traced){trace->terms[at], machine->memory[at]};
}

void trace_forget(Trace *trace, int at, int words) {
    memset(trace->terms + at, 0, words * sizeof(Term *));
}

void trace_save(Trace *trace, size_t words) {
    for (size_t at = 0; at < words; at++)
        PUSH(trace->arena, &trace->saved, trace->terms[at]);
}

void trace_restore(Trace *trace, size_t saved, int at, int words) {
    memcpy(trace->terms + at, trace->saved.at + saved + at, words * sizeof(Term *));
}

void trace_shortage(Trace *trace, size_t bytes) {
    trace->missing_bytes = MAX(trace->missing_bytes, bytes);
}

void trace_length(Trace *trace, int at, int also_at) {
    trace->terms[at] = trace->terms[also_at] =
        new_term(trace, (Term){TERM_LENGTH, trace->packet.length, .bits = 32});
}

// A later parser reads bytes that a deparser wrote. They count as the packet's where they are
// equal.
void trace_input(Trace *trace, const Machine *machine, int at, size_t cursor, int bits) {
    for (; bits > 0; at++) {
        int count = MIN(bits, WORD_BITS);
        bits -= count;
        int64_t offset = (int64_t)(cursor + bits) - (int64_t)machine->prefix_bytes * 8;
        Word original = ~machine->memory[at];
        if (offset >= 0 && offset + count <= (int64_t)trace->packet.length * 8)
            words_from_bytes(&original, trace->packet.bytes, offset, count);
        trace->terms[at] =
            original == machine->memory[at]
                ? new_term(trace, (Term){TERM_PACKET, original, count, .offset = (int)offset})
                : NULL;
    }
}

void trace_state(Trace *trace, const Machine *machine, const Object *object, int word, int at,
                 int bits) {
    trace->has_read_state = true;
    if (trace->frees_state)
        trace->terms[at] = new_term(
            trace, (Term){TERM_STATE, machine->memory[at], bits, word, .name = object->name});
}

static Decision *decide(Trace *trace, const Machine *machine, const Instruction *step, int outcome,
                        int at, int words) {
    Decision decision = {step, outcome, NEW_ARRAY(trace->arena, Traced, words),
                         .input_count = words, .follows_state = trace->has_read_state};
    for (int i = 0; i < words; i++)
        decision.inputs[i] = traced(trace, machine, at + i);
    PUSH(trace->arena, &trace->decisions, decision);
    return &LAST(trace->decisions);
}

void trace_lookup(Trace *trace, const Machine *machine, const Instruction *step,
                  const Choice *choice) {
    const Table *table = step->object->table;
    if (trace->steps > MAX_TRACED_STEPS)
        return;
    Decision *decision =
        decide(trace, machine, step, machine->entry + 1, table->key_at, table->key_words);
    decision->action = choice->action;
    if (machine->memory[step->to + 1] == table->actions.count)
        return;
    decision->data_count = choice->data.count;
    decision->data = NEW_ARRAY(trace->arena, Term, choice->data.count);
    for (size_t i = 0; i < choice->data.count; i++) {
        decision->data[i] = (Term){TERM_DATA, choice->data.at[i], WORD_BITS, (int)i,
                                   .decision = (int)trace->decisions.count - 1};
        trace->terms[table->data_at + i] = &decision->data[i];
    }
}

static Term *depend(Trace *trace, Term *so_far, int at, int words) {
    for (int i = 0; i < words; i++)
        if (trace->terms[at + i])
            so_far = new_term(trace, (Term){TERM_OPAQUE, .left.term = so_far,
                                            .right.term = trace->terms[at + i]});
    return so_far;
}

static void set_all(Trace *trace, int at, int words, Term *term) {
    for (int i = 0; i < words; i++)
        trace->terms[at + i] = term;
}

static void trace_call(Trace *trace, const Call *call) {
    Term *inputs = NULL;
    bool has_outputs = call->result.words;
    for (size_t i = 0; i < MAX_EXTERN_ARGUMENTS; i++)
        has_outputs |= call->arguments[i].is_written;
    if (!has_outputs)
        return;
    EACH (piece, call->data)
        inputs = depend(trace, inputs, piece->at, words_for(piece->bits));
    for (size_t i = 0; i < MAX_EXTERN_ARGUMENTS; i++)
        inputs = depend(trace, inputs, call->arguments[i].at, call->arguments[i].words);
    for (size_t i = 0; i < MAX_EXTERN_ARGUMENTS; i++)
        if (call->arguments[i].is_written)
            set_all(trace, call->arguments[i].at, call->arguments[i].words, inputs);
    set_all(trace, call->result.at, call->result.words, inputs);
}

static void trace_move(Trace *trace, const Machine *machine, const Instruction *step) {
    Traced word = {0};
    for (int done = 0, count; done < step->count; done += count) {
        int to = step->to_low + done, from = step->from_low + done;
        int at = step->to + to / WORD_BITS;
        count = MIN(step->count - done, WORD_BITS - MAX(to % WORD_BITS, from % WORD_BITS));
        if (!done || to % WORD_BITS == 0)
            word = traced(trace, machine, at);
        Term splice = {TERM_SPLICE,
                       word.value,
                       count,
                       to % WORD_BITS,
                       from % WORD_BITS,
                       .left = word,
                       .right = traced(trace, machine, step->a + from / WORD_BITS)};
        words_move(&splice.value, splice.offset, &splice.right.value, splice.low, count);
        word =
            (Traced){word.term || splice.right.term ? new_term(trace, splice) : NULL, splice.value};
        trace->terms[at] = word.term;
    }
}

static Traced operate(Trace *trace, Operation operation, Traced left, Traced right) {
    Term term = {TERM_OPERATE, .operation = operation, .left = left, .right = right};
    words_operate(&operation, &term.value, &left.value, &right.value);
    return (Traced){left.term || right.term ? new_term(trace, term) : NULL, term.value};
}

// Wide values are followed through the operators that work word by word.
static void trace_operation(Trace *trace, const Machine *machine, const Instruction *step) {
    Operation operation = step->operation, truth = {P4_OP_BIT_AND, 1, 1, false};
    P4Operator op = operation.op;
    int words = words_for(operation.bits), right_words = words_for(operation.right_bits);
    bool is_equality = op == P4_OP_EQUAL || op == P4_OP_NOT_EQUAL;
    bool is_bitwise = op == P4_OP_BIT_AND || op == P4_OP_BIT_OR || op == P4_OP_BIT_XOR;
    if (words + right_words > 2 && !is_equality && !is_bitwise) {
        Term *inputs = depend(trace, depend(trace, NULL, step->a, words), step->b, right_words);
        set_all(trace, step->to, is_comparison(op) ? 1 : words, inputs);
        return;
    }
    truth.op = op == P4_OP_EQUAL ? P4_OP_BIT_AND : P4_OP_BIT_OR;
    Traced result = {0};
    for (int i = 0; i < words; i++) {
        operation.bits = MIN(WORD_BITS, step->operation.bits - i * WORD_BITS);
        operation.right_bits = MIN(WORD_BITS, operation.right_bits);
        Traced part = operate(trace, operation, traced(trace, machine, step->a + i),
                              traced(trace, machine, step->b + i));
        result = i && is_equality ? operate(trace, truth, result, part) : part;
        trace->terms[step->to + (is_equality ? 0 : i)] = result.term;
    }
}

static void copy_terms(Trace *trace, size_t to, size_t from, int count) {
    memmove(trace->terms + to, trace->terms + from, count * sizeof(Term *));
}

void trace_step(Trace *trace, const Machine *machine, const Instruction *step) {
    if (++trace->steps > MAX_TRACED_STEPS)
        return;
    Word offset = machine->memory[step->b];
    switch (step->opcode) {
    case OP_COPY:
        copy_terms(trace, step->to, step->a, step->count);
        break;
    case OP_LOAD:
        if (offset != NO_OFFSET) {
            copy_terms(trace, step->to, step->a + offset, step->count);
            break;
        }
        // fall through
    case OP_CLEAR:
        trace_forget(trace, step->to, step->count);
        break;
    case OP_STORE:
        if (offset != NO_OFFSET)
            copy_terms(trace, step->to + offset, step->a, step->count);
        break;
    case OP_MOVE:
        trace_move(trace, machine, step);
        break;
    case OP_OPERATE:
        trace_operation(trace, machine, step);
        break;
    case OP_BRANCH:
        if (step->is_choice)
            decide(trace, machine, step, (int)machine->memory[step->a], step->a, 1);
        break;
    case OP_CALL:
        trace_call(trace, step->call);
        break;
    default:
        break;
    }
}
