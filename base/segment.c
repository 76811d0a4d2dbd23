#include "base/segment.h"

Bits segments_run(const Segments *segments, Bits held, Bits finished) {
    for (Bits before = ~finished; before != finished;) {
        before = finished;
        EACH_BIT (index, held & ~finished)
            if (bits_include(finished, segments->at[index].after))
                finished |= bit(index);
    }
    return finished;
}

static Bits direct_predecessors(const Segments *segments, Bits set) {
    Bits predecessors = 0;
    EACH_BIT (index, set)
        predecessors |= segments->at[index].after;
    return predecessors;
}

Bits segments_before(const Segments *segments, int index) {
    Bits all = 0;
    for (Bits fresh = segments->at[index].after; fresh;) {
        all |= fresh;
        fresh = direct_predecessors(segments, fresh) & ~all;
    }
    return all;
}

static Ints shortest_cycle_through(Arena *arena, const Segments *segments, int start) {
    Bits layers[MAX_SEGMENTS + 1] = {bit(start)};
    int length = 0;
    do {
        layers[length + 1] = direct_predecessors(segments, layers[length]);
    } while (!bits_has(layers[++length], start));
    Ints cycle = {NEW_ARRAY(arena, int, length), length, length};
    for (int step = length - 1, next = start; step >= 0; next = cycle.at[step--])
        EACH_BIT (index, layers[step])
            if (bits_has(segments->at[index].after, next))
                cycle.at[step] = index;
    return cycle;
}

Ints segments_find_cycle(Arena *arena, const Segments *segments) {
    for (int index = 0; index < (int)segments->count; index++)
        if (bits_has(segments_before(segments, index), index))
            return shortest_cycle_through(arena, segments, index);
    return (Ints){0};
}

int segments_find(const Segments *segments, int id) {
    EACH (segment, *segments)
        if (segment->id == id)
            return (int)(segment - segments->at);
    return -1;
}

const char *scope_name(StateScope scope) {
    static const char *const names[] = {"local", "per-pair", "global"};
    return names[scope];
}
