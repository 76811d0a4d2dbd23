#include "topologies/directions.h"

#include "topologies/ports.h"

// Parallel links are told apart by ports and cost where the two directions agree on those, and
// otherwise by their order.
typedef enum { MATCH_ALL, MATCH_PORTS, MATCH_ENDS, MATCH_BOTH_PORTS } Match;

// What the two directions of a link have in common.
typedef struct {
    int ends[2], ports[2];
    uint64_t cost; // its bits
} Key;

static bool is_backward(const Link *arc) {
    if (arc->ends[0] == arc->ends[1])
        return arc->ports[0] > arc->ports[1];
    return arc->ends[0] > arc->ends[1];
}

static Key key_of(const Link *arc, Match match) {
    Key key = {0};
    if (match == MATCH_ALL)
        memcpy(&key.cost, &arc->cost, sizeof key.cost);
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

typedef struct {
    int sample;  // an arc that has the slot's key, or -1
    int waiting; // the first such arc that has no way back yet, or -1
} Slot;

// A Map would copy every key, and grow as it goes.
typedef struct {
    const Link *arcs;
    int count;
    int *partner, *next_waiting; // by arc
    Slot *slots;
    size_t slot_count; // a power of 2
} Pairing;

static Slot *slot_of(const Pairing *pairing, int arc, Match match) {
    Key key = key_of(&pairing->arcs[arc], match);
    uint64_t words[3];
    memcpy(words, &key, sizeof words);
    for (uint64_t at = random_mix(random_mix(random_mix(words[0]) ^ words[1]) ^ words[2]);; at++) {
        Slot *slot = &pairing->slots[at & (pairing->slot_count - 1)];
        Key other = slot->sample < 0 ? key : key_of(&pairing->arcs[slot->sample], match);
        if (!memcmp(words, &other, sizeof words))
            return slot;
    }
}

static void pair_by(const Pairing *pairing, Match match) {
    const Link *arcs = pairing->arcs;
    int *partner = pairing->partner;
    memset(pairing->slots, -1, pairing->slot_count * sizeof(Slot));
    for (int there = pairing->count - 1; there >= 0; there--) {
        bool lacks_port = arcs[there].ports[0] == NO_PORT || arcs[there].ports[1] == NO_PORT;
        if (partner[there] >= 0 || is_backward(&arcs[there]) ||
            (match == MATCH_BOTH_PORTS && lacks_port))
            continue;
        Slot *slot = slot_of(pairing, there, match);
        pairing->next_waiting[there] = slot->waiting;
        *slot = (Slot){there, there};
    }
    for (int back = 0; back < pairing->count; back++) {
        if (partner[back] >= 0 || !is_backward(&arcs[back]))
            continue;
        Slot *slot = slot_of(pairing, back, match);
        int there = slot->waiting;
        if (there < 0 || !ports_agree(&arcs[there], &arcs[back]))
            continue;
        slot->waiting = pairing->next_waiting[there];
        partner[there] = back;
        partner[back] = there;
    }
}

int *directions_pair(Arena *arena, const Link *arcs, int count, bool is_directed) {
    Pairing pairing = {arcs, count, ints_filled(arena, count, -1), NEW_ARRAY(arena, int, count),
                       .slot_count = 1};
    while (pairing.slot_count < 2 * (size_t)count)
        pairing.slot_count *= 2;
    pairing.slots = NEW_ARRAY(arena, Slot, pairing.slot_count);
    if (is_directed)
        for (Match match = MATCH_ALL; match <= MATCH_ENDS; match++)
            pair_by(&pairing, match);
    else
        pair_by(&pairing, MATCH_BOTH_PORTS);
    return pairing.partner;
}
