#include "p4lib/interpret/machine.h"

#include "p4lib/interpret/explore/trace.h"

enum { MAX_STEPS = 10000000, MAX_PASSES = 10000 };

void vm_fail(Machine *machine, const char *message) {
    const P4Program *program = machine->code->program;
    P4Range range = machine->site ? machine->site->statement->range : program->main->range;
    report_error(machine->diagnostics, p4_place(program, range), "%s", message);
    machine->is_halted = machine->has_failed = true;
}

bool vm_begin_pass(Machine *machine) {
    machine->site = NULL;
    machine->marked_code_drops = false;
    if (++machine->passes > MAX_PASSES && !machine->has_failed)
        vm_fail(machine, "one packet and its copies go through the switch more than 10,000 times");
    return !machine->has_failed;
}

static bool is_marked(const P4Run *run, const Site *site) {
    for (; run->marked && site; site = site->outer)
        if (run->marked[site->statement->range.first])
            return true;
    return false;
}

P4Event vm_locate(const P4Run *run, const Site *site, P4Event event) {
    if (site) {
        event.statement = site->statement;
        event.caller = site->caller;
    }
    event.is_marked = is_marked(run, site);
    return event;
}

void vm_report(const Machine *machine, const Site *site, P4Event event) {
    event = vm_locate(machine->run, site, event);
    machine->run->observe(machine->run->context, &event);
}

void vm_set_drop(Machine *machine, bool drops) {
    machine->marked_code_drops =
        drops && (machine->marked_code_drops || is_marked(machine->run, machine->site));
    if (drops && machine->run->observe)
        vm_report(machine, machine->site, (P4Event){.kind = P4_EVENT_DROP});
}

static void report_writes(Machine *machine, const Instruction *instruction) {
    Word offset = machine->memory[instruction->b];
    BitString *bytes = &machine->device->scratch;
    for (int i = 0; offset != NO_OFFSET && i < instruction->count; i++) {
        size_t at = instruction->to + offset + i;
        const Label *label = &machine->code->labels.at[at];
        if (!label->name)
            continue;
        bytes->bits = 0;
        bits_append(machine, bytes, &machine->memory[ZERO_AT], (8 - label->bits % 8) % 8);
        bits_append(machine, bytes, &machine->memory[at], label->bits);
        vm_report(machine, instruction->site,
                  (P4Event){P4_EVENT_WRITE, .name = label->name,
                            .value = {label->bits, bytes->bytes.at}});
    }
}

size_t vm_save(Machine *machine) {
    P4Switch *device = machine->device;
    Words *saved = &device->saved;
    size_t start = saved->count, words = machine->code->packet_words;
    while (saved->capacity < start + words)
        saved->at = vec_make_room(device->arena, saved->at, saved->capacity, &saved->capacity,
                                  sizeof(Word));
    memcpy(saved->at + start, machine->memory, words * sizeof(Word));
    saved->count += words;
    if (machine->trace)
        trace_save(machine->trace, words);
    return start;
}

void vm_restore(Machine *machine, size_t saved, int at, int words) {
    memcpy(machine->memory + at, machine->device->saved.at + saved + at, words * sizeof(Word));
    if (machine->trace)
        trace_restore(machine->trace, saved, at, words);
}

void vm_clear(Machine *machine, int at, int words) {
    memset(machine->memory + at, 0, words * sizeof(Word));
    if (machine->trace)
        trace_forget(machine->trace, at, words);
}

void vm_set(Machine *machine, Slot slot, Word value) {
    for (int i = 0; i < slot.words; i++)
        machine->memory[slot.at + i] = i ? 0 : value & word_mask(slot.bits);
}

// Tables.

P4Event vm_lookup_event(const Object *table, const Contents *contents, int entry) {
    const P4Command *command = entry < 0 ? NULL : contents->entries.at[entry].command;
    return (P4Event){P4_EVENT_LOOKUP, table->decl, .name = table->name, .arm = command ? -1 : entry,
                     .command = command};
}

static Choice choice_of(Machine *machine, const Instruction *lookup, const Entry *entry) {
    const Object *profile = lookup->object->table->profile;
    if (entry->member < 0 && entry->group < 0)
        return entry->choice;
    const Contents *shared = &machine->device->settings->contents[profile->index];
    if (entry->member >= 0)
        return shared->members.at[entry->member];
    const Ints *group = &shared->groups.at[entry->group];
    if (!group->count)
        return (Choice){0};
    Word hash = vm_hash(machine, &profile->hash, lookup->selectors, (P4Packet){0});
    return shared->members.at[group->at[hash % group->count]];
}

// Returns the number of the action to run.
static int look_up(Machine *machine, const Instruction *lookup) {
    const Object *object = lookup->object;
    const Table *table = object->table;
    const Contents *contents = &machine->device->settings->contents[object->index];
    Word *memory = machine->memory;
    int entry = contents_find(table, contents, memory + table->key_at, machine->device->key);
    Choice choice =
        choice_of(machine, lookup, entry < 0 ? &contents->otherwise : &contents->entries.at[entry]);
    int action = table_action_number(table, choice.action);
    for (size_t i = 0; action < (int)table->actions.count && i < choice.data.count; i++)
        memory[table->data_at + i] = choice.data.at[i];
    memory[lookup->to] = entry >= 0;
    memory[lookup->to + 1] = action;
    machine->entry = entry;
    if (table->counter)
        vm_count(machine, table->counter, entry);
    if (machine->trace)
        trace_lookup(machine->trace, machine, lookup, &choice);
    if (machine->run->observe && object->decl->kind == P4_DECL_TABLE)
        vm_report(machine, lookup->site, vm_lookup_event(object, contents, entry));
    return action;
}

// Instructions.

static inline void copy_words(Word *to, const Word *from, int count) {
    if (count == 1)
        *to = *from;
    else
        memmove(to, from, count * sizeof(Word));
}

static inline void compute(Word *memory, const Instruction *step) {
    Word *to = memory + step->to;
    const Word *a = memory + step->a, *b = memory + step->b;
    switch (step->opcode) {
    case OP_COPY:
        copy_words(to, a, step->count);
        break;
    case OP_LOAD:
        if (*b != NO_OFFSET) {
            copy_words(to, a + *b, step->count);
            break;
        }
        // fall through
    case OP_CLEAR:
        memset(to, 0, step->count * sizeof(Word));
        break;
    case OP_STORE:
        if (*b != NO_OFFSET)
            copy_words(to + *b, a, step->count);
        break;
    case OP_INDEX:
        *to = *a < (Word)step->count && *b != NO_OFFSET ? *b + *a * step->stride : NO_OFFSET;
        break;
    case OP_MOVE:
        words_move(to, step->to_low, a, step->from_low, step->count);
        break;
    default:
        words_operate(&step->operation, to, a, b);
    }
}

void vm_compute(Word *memory, const Instruction *instruction) {
    compute(memory, instruction);
}

static const Instruction *jump(Machine *machine, const Instruction *from) {
    const Instruction *to = machine->code->instructions.at + from->target;
    if (to <= from && machine->steps > MAX_STEPS) {
        machine->site = from->site;
        vm_fail(machine,
                "a loop or parser goes round for more than 10,000,000 steps for one packet");
        return NULL;
    }
    return to;
}

// Returns the next instruction, or NULL at the end.
static inline const Instruction *execute(Machine *machine, const Instruction *step) {
    const P4Run *run = machine->run;
    switch (step->opcode) {
    case OP_JUMP:
        return jump(machine, step);
    case OP_BRANCH:
        return machine->memory[step->a] == step->when ? jump(machine, step) : step + 1;
    case OP_STATEMENT:
        return run->skips_marked && run->marked && run->marked[step->a] ? jump(machine, step)
                                                                        : step + 1;
    case OP_WRITTEN:
        if (run->observe)
            report_writes(machine, step);
        return step + 1;
    case OP_EVENT:
        if (run->observe)
            vm_report(machine, step->site, *step->event);
        return step + 1;
    case OP_LOOKUP:
        return step + 1 + look_up(machine, step);
    case OP_CALL:
        machine->site = step->site;
        step->call->run(machine, step->call);
        return machine->is_halted ? NULL : step + 1;
    case OP_STOP:
        return NULL;
    default:
        compute(machine->memory, step);
        return step + 1;
    }
}

void vm_run(Machine *machine, int start) {
    machine->is_halted = machine->has_failed;
    const Instruction *step = machine->has_failed ? NULL : machine->code->instructions.at + start;
    while (step) {
        if (machine->trace)
            trace_step(machine->trace, machine, step);
        machine->steps++;
        step = execute(machine, step);
    }
}
