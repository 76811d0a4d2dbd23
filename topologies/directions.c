#include "topologies/directions.h"

#include "topologies/ports.h"

// Parallel links are told apart by ports and cost where the two directions agree on those, and
// otherwise by their order.
typedef enum { MATCH_ALL, MATCH_PORTS, MATCH_ENDS, MATCH_BOTH_PORTS } Match;

// What the two directions of a link have in common.
typedef struct {
    int ends[2], ports[2];
    double cost;
} Key;

static bool is_backward(const Link *arc) {
    if (arc->ends[0] == arc->ends[1])
        return arc->ports[0] > arc->ports[1];
    return arc->ends[0] > arc->ends[1];
}

static Key key_of(const Link *arc, Match match) {
    Key key = {.cost = match == MATCH_ALL ? arc->cost : 0};
    for (int end = 0; end < 2; end++) {
        key.ends[end] = arc->ends[end ^ is_backward(arc)];
        key.ports[end] = match == MATCH_ENDS ? 0 : arc->ports[end ^ is_backward(arc)];
    }
    return key;
}

static bool ports_agree(const Link *there, const Link *back) {
    for (int end = 0; end < 2; end++) {
        int port = there->ports[end], other = back->ports[1 - end];
        if (port != other && port != NO_PORT && other != NO_PORT)
            return false;
    }
    return true;
}

static void pair_by(Arena *arena, const Link *arcs, int count, Match match, int *partner) {
    Map first_waiting = {0};
    int *next_waiting = NEW_ARRAY(arena, int, count);
    for (int there = count - 1; there >= 0; there--) {
        bool lacks_port = arcs[there].ports[0] == NO_PORT || arcs[there].ports[1] == NO_PORT;
        if (partner[there] >= 0 || is_backward(&arcs[there]) ||
            (match == MATCH_BOTH_PORTS && lacks_port))
            continue;
        Key key = key_of(&arcs[there], match);
        next_waiting[there] = map_get(&first_waiting, &key, sizeof key);
        map_set(arena, &first_waiting, &key, sizeof key, there);
    }
    for (int back = 0; back < count; back++) {
        if (partner[back] >= 0 || !is_backward(&arcs[back]))
            continue;
        Key key = key_of(&arcs[back], match);
        int there = map_get(&first_waiting, &key, sizeof key);
        if (there < 0 || !ports_agree(&arcs[there], &arcs[back]))
            continue;
        map_set(arena, &first_waiting, &key, sizeof key, next_waiting[there]);
        partner[there] = back;
        partner[back] = there;
    }
}

int *directions_pair(Arena *arena, const Link *arcs, int count, bool is_directed) {
    int *partner = ints_filled(arena, count, -1);
    if (is_directed)
        for (Match match = MATCH_ALL; match <= MATCH_ENDS; match++)
            pair_by(arena, arcs, count, match, partner);
    else
        pair_by(arena, arcs, count, MATCH_BOTH_PORTS, partner);
    return partner;
}
