#include "planner/unfold.h"

// One of the states that an original state becomes.
typedef struct {
    int original, depth;
    Ints before, after;
} Variant;

typedef struct {
    Arena *arena;
    int max_hops; // 0 keeps all prefixes apart
    VEC(Variant) variants;
    int *first_variant; // by original state, and one more
} Unfolder;

static int find_or_add(Unfolder *unfolder, int original, int depth) {
    int end = (int)unfolder->variants.count, index = end;
    if (unfolder->max_hops) {
        depth = MIN(depth, unfolder->max_hops + 1);
        index = unfolder->first_variant[original];
        while (index < end && unfolder->variants.at[index].depth != depth)
            index++;
    }
    if (index == end)
        PUSH(unfolder->arena, &unfolder->variants, (Variant){.original = original, .depth = depth});
    return index;
}

static void follow_arc(Unfolder *unfolder, int previous, int original) {
    for (int from = unfolder->first_variant[previous]; from < unfolder->first_variant[previous + 1];
         from++) {
        int index = find_or_add(unfolder, original, unfolder->variants.at[from].depth + 1);
        PUSH(unfolder->arena, &unfolder->variants.at[index].before, from);
        PUSH(unfolder->arena, &unfolder->variants.at[from].after, index);
    }
}

static const Automaton *unfold(Arena *arena, const Automaton *automaton, int max_hops) {
    Unfolder unfolder = {.arena = arena,
                         .max_hops = max_hops,
                         .first_variant = NEW_ARRAY(arena, int, automaton->state_count + 1)};
    unfolder.variants.at = NEW_ARRAY(arena, Variant, automaton->state_count);
    unfolder.variants.capacity = automaton->state_count; // it takes at least as many
    for (int index = 0; index < automaton->state_count; index++) {
        if (automaton->states[index].starts)
            find_or_add(&unfolder, index, 1);
        EACH (previous, automaton->states[index].before)
            follow_arc(&unfolder, *previous, index);
        unfolder.first_variant[index + 1] = (int)unfolder.variants.count;
    }
    Automaton *unfolded = arena_copy(arena, automaton, sizeof *automaton);
    unfolded->state_count = (int)unfolder.variants.count;
    unfolded->states = NEW_ARRAY(arena, State, unfolded->state_count);
    EACH (variant, unfolder.variants) {
        State *state = &unfolded->states[variant - unfolder.variants.at];
        *state = automaton->states[variant->original];
        state->starts = variant->depth == 1;
        state->is_due |= variant->depth == max_hops;
        state->before = (StateList){variant->before.at, (int)variant->before.count};
        state->after = (StateList){variant->after.at, (int)variant->after.count};
    }
    automaton_index(arena, unfolded);
    return unfolded;
}

const Automaton *unfold_to_depth(Arena *arena, const Automaton *automaton, int max_hops) {
    return unfold(arena, automaton, max_hops);
}

const Automaton *unfold_to_prefixes(Arena *arena, const Automaton *automaton, double most) {
    for (int index = 0; index < automaton->state_count; index++)
        most -= automaton->states[index].prefixes;
    return most < 0 ? NULL : unfold(arena, automaton, 0);
}
