// Making up packets. A packet that reaches new code becomes a base. Each visit to a base walks its
// decisions in order and turns each towards an outcome that no packet has had, so that one packet
// reaches a new entry in many tables at once. A second search may also change what registers and
// meters give.
#include "p4lib/interpret/explore/solve.h"

enum {
    MAX_TRIES = 24,       // for one outcome
    TRIES_PER_LOOKUP = 4, // in one visit
    IDLE_VISITS = 100,    // with nothing left to try, in case chance finds more
    BASE_WORK = 30000000, // and for each packet found:
    WORK_PER_PACKET = 50000,
    WORK_PER_RUN = 300,
    WASTE_SHARE = 8, // one table may waste this fraction of the work
    PAYLOAD_BYTES = 8,
    LARGE_TABLE = 100,
};

// What a branch or table can do.
typedef struct {
    uint8_t *tries;
    bool *is_reached;
    Ints open;      // the outcomes still worth trying, and some that no longer are
    Bits actions;   // that have run
    size_t wasted;  // work on tries that failed
    size_t counted; // the run in which its new outcome was last counted
} Outcomes;

typedef struct {
    Arena *arena;
    Draft packet;
    Trace trace;
    size_t gain; // the outcomes that it is the first to have
} Run;

typedef struct {
    Arena *arena, *scratch;
    const P4Switch *device;
    P4Run settings;
    P4Search wanted;
    Solver solver;
    Outcomes *outcomes; // for each instruction, and then for each object
    VEC(Draft *) bases;
    P4Probes *probes;
    size_t first; // of `probes`
    size_t runs, idle_visits;
    bool frees_state, has_use_for_state;
} Explorer;

// The text of the command that made the entry, if searches remember it; else NULL.
static const char *remembered_entry(const Explorer *explorer, const Instruction *step,
                                    int outcome) {
    if (!explorer->wanted.reached || step->opcode == OP_BRANCH || !outcome)
        return NULL;
    const Entries *entries = &explorer->device->settings->contents[step->object->index].entries;
    const P4Command *command = entries->at[outcome - 1].command;
    return command && entries->count >= LARGE_TABLE ? command->text : NULL;
}

static void open_outcomes(Explorer *explorer, const Instruction *step, Outcomes *outcomes) {
    int count =
        step->opcode == OP_BRANCH
            ? 2
            : (int)explorer->device->settings->contents[step->object->index].entries.count + 1;
    outcomes->tries = NEW_ARRAY(explorer->scratch, uint8_t, count);
    if (!outcomes->is_reached)
        outcomes->is_reached = NEW_ARRAY(explorer->scratch, bool, count);
    for (int i = 0; i < count; i++) {
        const char *entry = remembered_entry(explorer, step, i);
        if (entry && map_get(explorer->wanted.reached, &entry, sizeof entry) >= 0)
            outcomes->is_reached[i] = true;
        else
            PUSH(explorer->scratch, &outcomes->open, i);
    }
}

static Outcomes *outcomes_of(Explorer *explorer, const Decision *decision) {
    const Code *code = explorer->device->code;
    const Instruction *step = decision->step;
    Outcomes *outcomes =
        &explorer
             ->outcomes[step->opcode == OP_BRANCH ? (size_t)(step - code->instructions.at)
                                                  : code->instructions.count + step->object->index];
    if (!outcomes->tries)
        open_outcomes(explorer, step, outcomes);
    return outcomes;
}

static void count_gain(Explorer *explorer, Run *run) {
    run->gain = 0;
    explorer->runs++;
    EACH (decision, run->trace.decisions) {
        Outcomes *outcomes = outcomes_of(explorer, decision);
        if (!outcomes->is_reached[decision->outcome] && outcomes->counted != explorer->runs) {
            outcomes->counted = explorer->runs;
            run->gain++;
        }
    }
}

// NULL if the switch fails on the packet. It grows until the parser has enough.
static Run *run_packet(Explorer *explorer, const Draft *packet, Diagnostics *diagnostics) {
    Arena *arena = arena_child(explorer->scratch);
    size_t words = explorer->device->code->image.count;
    Run *run = NEW(arena, Run);
    *run = (Run){arena, .packet = *packet};
    P4Run settings = explorer->settings;
    settings.presets = (P4Presets){run->packet.presets, packet->preset_count, MOST_PRESETS};
    for (bool is_short = true; is_short;) {
        P4Packets out = {0};
        run->trace = (Trace){arena,
                             {explorer->wanted.port, run->packet.bytes, run->packet.length},
                             .terms = NEW_ARRAY(arena, Term *, words),
                             .frees_state = explorer->frees_state};
        bool has_run = switch_process(arena, p4_switch_copy(arena, explorer->device),
                                      run->trace.packet, &settings, &run->trace, &out,
                                      diagnostics ? diagnostics : diagnostics_create(arena));
        explorer->solver.work += WORK_PER_RUN + run->trace.steps + words / 8;
        if (!has_run) {
            arena_destroy(arena);
            return NULL;
        }
        size_t length = run->packet.length + run->trace.missing_bytes + PAYLOAD_BYTES;
        is_short = run->trace.missing_bytes && length <= LONGEST_PACKET;
        run->packet.length = is_short ? length : run->packet.length;
    }
    count_gain(explorer, run);
    return run;
}

static size_t found(const Explorer *explorer) {
    return explorer->probes->count - explorer->first;
}

static size_t work_allowed(const Explorer *explorer) {
    return BASE_WORK + found(explorer) * WORK_PER_PACKET;
}

static bool should_go_on(const Explorer *explorer) {
    return found(explorer) < explorer->wanted.most &&
           explorer->solver.work < work_allowed(explorer);
}

static void keep(Explorer *explorer, const Run *run) {
    bool has_new_code = !explorer->bases.count;
    if ((!run->gain && !has_new_code) || found(explorer) >= explorer->wanted.most)
        return;
    EACH (decision, run->trace.decisions) {
        Outcomes *outcomes = outcomes_of(explorer, decision);
        int action = decision->step->opcode == OP_BRANCH
                         ? 0
                         : table_action_number(decision->step->object->table, decision->action);
        Bits code = bit((2 * action + !decision->outcome) % BITS_CAPACITY);
        has_new_code |= !(outcomes->actions & code);
        outcomes->actions |= code;
        outcomes->is_reached[decision->outcome] = true;
        explorer->has_use_for_state |= decision->follows_state;
        const char *entry = remembered_entry(explorer, decision->step, decision->outcome);
        if (entry)
            map_intern(explorer->arena, explorer->wanted.reached, &entry, sizeof entry, 0);
    }
    const Draft *draft = &run->packet;
    P4Probe probe = {.packet = {explorer->wanted.port,
                                arena_copy(explorer->arena, draft->bytes, draft->length),
                                draft->length}};
    for (size_t i = 0; i < draft->preset_count; i++)
        PUSH(explorer->arena, &probe.presets, draft->presets[i]);
    PUSH(explorer->arena, explorer->probes, probe);
    if (has_new_code)
        PUSH(explorer->scratch, &explorer->bases,
             arena_copy(explorer->scratch, &run->packet, sizeof(Draft)));
    explorer->idle_visits = 0;
}

// An outcome to try for, or -1.
static int open_outcome(Explorer *explorer, Outcomes *outcomes) {
    while (outcomes->open.count) {
        int *outcome =
            &outcomes->open.at[random_below(&explorer->solver.random, (int)outcomes->open.count)];
        if (!outcomes->is_reached[*outcome] && outcomes->tries[*outcome]++ < MAX_TRIES) {
            explorer->idle_visits = 0;
            return *outcome;
        }
        *outcome = outcomes->open.at[--outcomes->open.count];
    }
    return -1;
}

static bool has_outcome(const Run *run, const Instruction *step, int outcome) {
    EACH (decision, run->trace.decisions)
        if (decision->step == step && decision->outcome == outcome)
            return true;
    return false;
}

// Moves on to a run in which the decision has that outcome, if it finds one.
static bool try_turn(Explorer *explorer, Run **current, size_t decision, int outcome) {
    Run *old = *current;
    Draft packet = old->packet;
    if (!solve_outcome(&explorer->solver, &old->trace, decision, outcome, &packet) &&
        !solve_shake(&explorer->solver, &old->trace, decision, &packet))
        return false;
    Run *next = run_packet(explorer, &packet, NULL);
    if (!next)
        return false;
    bool is_turned = has_outcome(next, old->trace.decisions.at[decision].step, outcome);
    bool is_new = !outcomes_of(explorer, &old->trace.decisions.at[decision])->is_reached[outcome];
    if (is_turned && is_new &&
        next->gain <= old->gain) { // it has lost something, so both are needed
        keep(explorer, old);
        count_gain(explorer, next);
    }
    bool loses_nothing =
        next->gain == old->gain && next->trace.decisions.count >= old->trace.decisions.count;
    bool moves = next->gain > old->gain || (is_turned && (is_new || loses_nothing));
    *current = moves ? next : old;
    arena_destroy(moves ? old->arena : next->arena);
    return moves;
}

static bool turn(Explorer *explorer, Run **current, size_t decision, int outcome) {
    Outcomes *outcomes = outcomes_of(explorer, &(*current)->trace.decisions.at[decision]);
    size_t before = explorer->solver.work;
    bool has_moved = try_turn(explorer, current, decision, outcome);
    outcomes->wasted += has_moved ? 0 : explorer->solver.work - before;
    return has_moved;
}

static bool depends_on_packet(const Decision *decision) {
    for (int i = 0; i < decision->input_count; i++)
        if (decision->inputs[i].term)
            return true;
    return false;
}

static bool is_affordable(const Explorer *explorer, const Outcomes *outcomes) {
    return outcomes->wasted < work_allowed(explorer) / WASTE_SHARE;
}

static void work_on(Explorer *explorer, Run **run, size_t index, bool is_first_visit) {
    Decision decision = (*run)->trace.decisions.at[index];
    Outcomes *outcomes = outcomes_of(explorer, &decision);
    if (!outcomes->is_reached[decision.outcome] || !depends_on_packet(&decision) ||
        (explorer->frees_state && !decision.follows_state))
        return;
    if (decision.step->opcode == OP_BRANCH) {
        if (!outcomes->is_reached[!decision.outcome] &&
            (is_first_visit || open_outcome(explorer, outcomes) >= 0))
            turn(explorer, run, index, !decision.outcome);
        return;
    }
    for (int i = 0; i < TRIES_PER_LOOKUP && is_affordable(explorer, outcomes); i++) {
        int outcome = open_outcome(explorer, outcomes);
        if (outcome < 0)
            break;
        if (turn(explorer, run, index, outcome))
            return;
    }
    // Later keys can be worked back only through tables that hit, so a miss seldom stays.
    size_t count = explorer->device->settings->contents[decision.step->object->index].entries.count;
    if (count && !is_first_visit && is_affordable(explorer, outcomes) &&
        random_below(&explorer->solver.random, 8) < (decision.outcome ? 2 : 7))
        turn(explorer, run, index, 1 + random_below(&explorer->solver.random, (int)count));
}

static void visit(Explorer *explorer, const Draft *base, bool is_first_visit) {
    explorer->idle_visits++;
    Run *run = run_packet(explorer, base, NULL);
    if (run && random_below(&explorer->solver.random, 8)) {
        Draft packet = *base;
        solve_refresh(&explorer->solver, &run->trace, &packet);
        Run *fresh = run_packet(explorer, &packet, NULL);
        // A length in the packet is no decision, but it can cut the run short.
        bool is_better =
            fresh && (fresh->gain || fresh->trace.decisions.count >= run->trace.decisions.count);
        arena_destroy(is_better ? run->arena : fresh ? fresh->arena : NULL);
        run = is_better ? fresh : run;
    }
    if (!run)
        return;
    for (size_t i = 0; i < run->trace.decisions.count && should_go_on(explorer); i++)
        work_on(explorer, &run, i, is_first_visit);
    keep(explorer, run);
    arena_destroy(run->arena);
}

// Zeros make the lengths and counts in a packet small, and random bytes tell its fields apart.
static bool plant(Explorer *explorer, Diagnostics *diagnostics) {
    Draft seeds[2] = {{.length = SHORTEST_PACKET}, {.length = SHORTEST_PACKET}};
    for (size_t i = 0; i < LONGEST_PACKET; i++)
        seeds[0].bytes[i] = random_next(&explorer->solver.random);
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        bool is_last_hope = i + 1 == COUNT_OF(seeds) && !found(explorer);
        Run *run = run_packet(explorer, &seeds[i], is_last_hope ? diagnostics : NULL);
        if (run)
            keep(explorer, run);
        else if (is_last_hope)
            return false;
    }
    return true;
}

// New bases go first, and the old ones take turns.
static void search(Explorer *explorer) {
    size_t visited = 0;
    for (size_t turns = 0; explorer->bases.count && should_go_on(explorer) &&
                           explorer->idle_visits < IDLE_VISITS + explorer->bases.count;) {
        bool is_new = visited < explorer->bases.count;
        visit(explorer, explorer->bases.at[is_new ? visited++ : turns++ % visited], is_new);
    }
}

// What has not been reached gets all its tries again.
static void free_state(Explorer *explorer) {
    const Code *code = explorer->device->code;
    for (size_t i = 0; i < code->instructions.count + code->objects.count; i++) {
        Outcomes *outcomes = &explorer->outcomes[i];
        *outcomes = (Outcomes){.is_reached = outcomes->is_reached, .actions = outcomes->actions};
    }
    explorer->frees_state = true;
    explorer->idle_visits = 0;
    explorer->solver.work = MIN(explorer->solver.work, work_allowed(explorer) - BASE_WORK);
}

bool p4_switch_explore(Arena *arena, const P4Switch *device, const P4Run *run, P4Search wanted,
                       P4Probes *probes, Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    const Code *code = device->code;
    Explorer explorer = {
        arena,
        scratch,
        device,
        *run,
        wanted,
        .solver = {scratch, device->settings, .random = {run->seed}},
        .outcomes = NEW_ARRAY(scratch, Outcomes, code->instructions.count + code->objects.count),
        .probes = probes,
        .first = probes->count};
    explorer.settings.observe = NULL;
    bool is_planted = plant(&explorer, diagnostics);
    search(&explorer);
    if (explorer.has_use_for_state) {
        free_state(&explorer);
        search(&explorer);
    }
    arena_destroy(scratch);
    return is_planted;
}
