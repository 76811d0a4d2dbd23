#include "planner/header.h"

enum { NONE = -1, MAX_SETS = 20000 };

static bool is_carried(const HeaderValue *value, Bits finished) {
    return (value->from_first_switch || (value->writers & finished)) &&
           !bits_include(finished, value->readers);
}

static bool overlap(const HeaderValue *a, const HeaderValue *b) {
    return a->offset < b->offset + b->bits && b->offset < a->offset + a->bits;
}

// `finished` is NULL to take all the values at once.
static bool has_room(const HeaderLimit *limit, const Bits *finished) {
    int bits = 0;
    EACH (value, limit->values) {
        if (finished && !is_carried(value, *finished))
            continue;
        bits += value->bits;
        if (!limit->is_fixed)
            continue;
        if (value->offset < 0)
            return false;
        for (const HeaderValue *other = limit->values.at; other < value; other++)
            if (overlap(value, other) && (!finished || is_carried(other, *finished)))
                return false;
    }
    return bits <= limit->max_bits;
}

bool header_is_tight(const HeaderLimit *limit) {
    return !has_room(limit, NULL);
}

bool header_fits(const HeaderLimit *limit, Bits finished) {
    return has_room(limit, &finished);
}

static bool is_new(Arena *arena, Map *seen, Bits set) {
    return map_add(arena, seen, &set, sizeof set);
}

typedef struct {
    HeaderStep step;
    int previous;
} Reached;

HeaderTrail header_find_overflow(Arena *arena, const Problem *problem, const Bits *admitted,
                                 const Bits *held) {
    const Segments *segments = &problem->segments;
    Bits roaming = ~problem_tied_segments(problem);
    Map holdings = {0}, seen = {0};
    Ints holders = {0}; // one of each kind
    VEC(Reached) reached = {0};
    for (int node = 0; node < (int)problem->topology->nodes.count; node++) {
        if (held[node] && is_new(arena, &holdings, held[node] & roaming))
            PUSH(arena, &holders, node);
        if (!admitted[node])
            continue;
        Bits waived = bits_below((int)segments->count) & ~admitted[node];
        Bits after = segments_run(segments, held[node], waived);
        if (is_new(arena, &seen, after))
            PUSH(arena, &reached, (Reached){{node, waived, after}, NONE});
    }
    HeaderTrail trail = {0};
    for (int index = 0; index < (int)MIN(reached.count, MAX_SETS) && !trail.count; index++) {
        Bits before = reached.at[index].step.after;
        if (!header_fits(&problem->header, before))
            for (int back = index; back != NONE; back = reached.at[back].previous)
                PUSH(arena, &trail, reached.at[back].step);
        EACH (node, holders) {
            Bits after = segments_run(segments, held[*node] & roaming, before);
            if (is_new(arena, &seen, after))
                PUSH(arena, &reached, (Reached){{*node, before, after}, index});
        }
    }
    return trail;
}

void header_join_groups(Arena *arena, const Problem *problem, Bits *groups) {
    const Segments *segments = &problem->segments;
    Bits everything = bits_below((int)segments->count), alike[MAX_SEGMENTS] = {0};
    EACH_BIT (index, everything)
        alike[index] = everything;
    Map seen = {0};
    VEC(Bits) sets = {0};
    PUSH(arena, &sets, 0);
    for (size_t i = 0; i < sets.count; i++) {
        if (sets.count > MAX_SETS)
            return;
        Bits finished = sets.at[i];
        bool fits = header_fits(&problem->header, finished);
        EACH_BIT (index, everything) {
            if (fits)
                alike[index] &= bits_has(finished, index) ? finished : ~finished;
            Bits next = finished | groups[index];
            if (bits_include(next, segments->at[index].after) && is_new(arena, &seen, next))
                PUSH(arena, &sets, next);
        }
    }
    // A deployed switch may hold part of such a group, and stay as it is.
    for (size_t node = 0; problem->previous && node < problem->topology->nodes.count; node++)
        EACH_BIT (index, problem->previous->held[node])
            if (!bits_include(problem->previous->held[node], alike[index]))
                return;
    memcpy(groups, alike, segments->count * sizeof(Bits));
}
