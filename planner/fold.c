#include "planner/fold.h"

#include "planner/flanks.h"
#include "planner/path_cuts.h"

enum { MOST_WORK = 3000000 };

// Colours are hashes. Classes are numbered in the order of their first members.
typedef struct {
    uint64_t *colours;
    int *class_of;
    int count;
    Ints firsts;
} Partition;

static Partition partition_create(Arena *arena, int count) {
    return (Partition){NEW_ARRAY(arena, uint64_t, count), NEW_ARRAY(arena, int, count), count, {0}};
}

static size_t classify(Arena *arena, Partition *partition) {
    Map seen = {0};
    partition->firsts.count = 0;
    for (int i = 0; i < partition->count; i++) {
        int fresh = (int)seen.count;
        partition->class_of[i] =
            map_intern(arena, &seen, &partition->colours[i], sizeof(uint64_t), fresh);
        if (partition->class_of[i] == fresh)
            PUSH(arena, &partition->firsts, i);
    }
    return seen.count;
}

static uint64_t blend(uint64_t colour, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof colour) {
        uint64_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        colour = random_mix(random_mix(colour + 1) + word);
    }
    return colour;
}

static void colour_by_kind(const Model *model, Partition *nodes, Partition *states) {
    size_t width = model->resources.count;
    for (int node = 0; node < nodes->count; node++) {
        Bits rules[] = {model->allowed[node], model->required[node]};
        nodes->colours[node] = blend(blend(0, rules, sizeof rules), &model->capacity[node * width],
                                     width * sizeof(double));
    }
    for (int index = 0; index < states->count; index++) {
        const State *state = &model->automaton->states[index];
        states->colours[index] = 4 * state->duty + 2 * state->starts + state->is_due;
    }
}

// Each colour takes in those of its neighbours. Going in order carries them along whole paths.
static void refine(const Automaton *automaton, Partition *nodes, Partition *states) {
    uint64_t *colours = states->colours;
    for (int index = 0; index < states->count; index++) {
        uint64_t around[] = {nodes->colours[automaton->states[index].node], 0};
        EACH (previous, automaton->states[index].before)
            around[1] += colours[*previous];
        colours[index] = blend(colours[index], around, sizeof around);
    }
    for (int index = states->count - 1; index >= 0; index--) {
        uint64_t after = 0;
        EACH (next, automaton->states[index].after)
            after += colours[*next];
        colours[index] = blend(colours[index], &after, sizeof after);
        nodes->colours[automaton->states[index].node] += colours[index];
    }
}

static StateList fold_list(Arena *arena, StateList list, const Partition *states) {
    Ints classes = {0};
    EACH (index, list)
        PUSH(arena, &classes, states->class_of[*index]);
    ints_sort_unique(&classes);
    return (StateList){classes.at, (int)classes.count};
}

// Its walks can meet a class twice, and its counts and weights mean nothing.
static const Automaton *fold_automaton(Arena *arena, const Automaton *automaton,
                                       const Partition *nodes, const Partition *states) {
    Automaton *folded = NEW(arena, Automaton);
    *folded = (Automaton){.states = NEW_ARRAY(arena, State, states->firsts.count),
                          .node_count = (int)nodes->firsts.count};
    EACH (first, states->firsts) {
        State state = automaton->states[*first];
        state.node = nodes->class_of[state.node];
        state.before = fold_list(arena, state.before, states);
        state.after = fold_list(arena, state.after, states);
        folded->states[folded->state_count++] = state;
    }
    automaton_index(arena, folded);
    return folded;
}

static const Model *fold_model(Arena *arena, const Model *model, const Partition *nodes,
                               const Partition *states) {
    size_t pieces = model->pieces.count;
    double *members = NEW_ARRAY(arena, double, (nodes->firsts.count * pieces));
    for (int node = 0; node < nodes->count; node++)
        EACH_BIT (piece, model->everything)
            members[nodes->class_of[node] * pieces + piece]++;
    // Latencies can differ within a class, so the bound leaves them out.
    Model without_latency = *model;
    Problem *problem = arena_copy(arena, model->problem, sizeof *problem);
    problem->latency = NULL;
    without_latency.problem = problem;
    return model_derive(arena, &without_latency,
                        fold_automaton(arena, model->automaton, nodes, states), &nodes->firsts,
                        members);
}

typedef struct {
    Arena *arena;
    const Model *model;
    Watch *watch;
    double bound;
} Folded;

// The mean of a plan is not whole, so there is no branching, and no rounding of rows.
static void relax(Lp *lp, void *context) {
    Folded *folded = context;
    const Model *model = folded->model;
    double dearest = 0;
    for (int node = 0; node < model->node_count; node++)
        EACH_BIT (piece, model->everything)
            dearest = MAX(dearest, model_copy_cost(model, node, piece));
    lp_expect_cost(lp, dearest);
    Relaxation *relaxation = relaxation_create(
        folded->arena, model, NEW_ARRAY(folded->arena, Bits, model->node_count), lp);
    PathCuts *path_cuts = path_cuts_create(relaxation, folded->watch);
    Flanks *flanks = flanks_create(relaxation);
    for (int added = 1;
         added && lp_work(lp) < MOST_WORK && lp_solve(lp, INFINITY, folded->watch) == LP_SOLVED;) {
        folded->bound = lp_resolves(lp, lp_objective(lp)) ? lp_objective(lp) : folded->bound;
        relaxation_read(relaxation);
        added = flanks_add(flanks) + relaxation_cut_capacity(relaxation);
        added += path_cuts_add(path_cuts);
        added += relaxation_add_bundles(relaxation);
    }
}

double fold_bound(Arena *arena, const Model *model, int most_classes, Watch *watch) {
    Arena *scratch = arena_child(arena);
    Partition nodes = partition_create(scratch, model->node_count);
    Partition states = partition_create(scratch, model->automaton->state_count);
    colour_by_kind(model, &nodes, &states);
    Folded folded = {.arena = scratch, .watch = watch};
    for (size_t known = 0; !folded.model && !watch_expired(watch);) {
        refine(model->automaton, &nodes, &states);
        size_t classes = classify(scratch, &nodes);
        if (classes > (size_t)most_classes)
            break;
        classes += classify(scratch, &states);
        if (classes == known)
            folded.model = fold_model(scratch, model, &nodes, &states);
        known = classes;
    }
    bool has_run = folded.model && lp_with(scratch, 0, relax, &folded);
    arena_destroy(scratch);
    return has_run ? folded.bound : 0;
}
