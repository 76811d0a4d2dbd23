#include "verify/scopes.h"

// The first two switches that hold a segment.
typedef struct {
    int first, second;
} Holders;

static const Holders NO_HOLDERS = {-1, -1};

static bool holds(const Lab *lab, int node, int segment) {
    const Setup *setup = lab->setup_of[node];
    return setup && bits_has(setup->images[BUNDLE]->outline->held, segment);
}

static void add_holder(Holders *holders, int node) {
    if (holders->first < 0)
        holders->first = node;
    else if (holders->second < 0 && node != holders->first)
        holders->second = node;
}

// A segment that moves has two copies in mid-rollout.
static bool has_scope(const Lab *lab, int segment, StateScope scope) {
    return lab->network->segments->at[segment].scope == scope && !lab->network->is_owed &&
           bits_has(lab->program->segments, segment);
}

bool scopes_check_global(Lab *lab) {
    const Segments *segments = lab->network->segments;
    EACH (segment, *segments) {
        if (!has_scope(lab, (int)(segment - segments->at), SCOPE_GLOBAL))
            continue;
        Holders holders = NO_HOLDERS;
        for (int node = 0; node < (int)lab->network->topology->nodes.count; node++)
            if (holds(lab, node, (int)(segment - segments->at)))
                add_holder(&holders, node);
        if (holders.second >= 0)
            return lab_fail(
                lab, VERDICT_WRONG, "segment %d has global state, but both %s and %s have a copy",
                segment->id, lab_name(lab, holders.first), lab_name(lab, holders.second));
    }
    return true;
}

static bool check_pair(Scopes *scopes, int segment, Pair pair, Holders holders) {
    Lab *lab = scopes->lab;
    if (holders.first < 0)
        return true;
    int key[] = {segment, MIN(pair.from, pair.to), MAX(pair.from, pair.to)};
    add_holder(&holders,
               map_intern(scopes->arena, &scopes->holder_by_pair, key, sizeof key, holders.first));
    return holders.second < 0 ||
           lab_fail(lab, VERDICT_WRONG,
                    "segment %d has per-pair state, but traffic between %s and %s meets copies on "
                    "both %s and %s",
                    lab->network->segments->at[segment].id, lab_name(lab, pair.from),
                    lab_name(lab, pair.to), lab_name(lab, holders.first),
                    lab_name(lab, holders.second));
}

static bool check_pairs(Scopes *scopes, const InOutPaths *paths, int segment, Holders *by_step) {
    const PathGraph *graph = &paths->graph;
    for (int step = 0; step < graph->count; step++) {
        Holders *own = &by_step[step];
        *own = NO_HOLDERS;
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++) {
            add_holder(own, by_step[graph->before[i]].first);
            add_holder(own, by_step[graph->before[i]].second);
        }
        if (holds(scopes->lab, graph->order[step], segment))
            add_holder(own, graph->order[step]);
        if (paths->ends[step] &&
            !check_pair(scopes, segment, (Pair){graph->order[0], graph->order[step]}, *own))
            return false;
    }
    return true;
}

bool scopes_check_source(Scopes *scopes, const InOutPaths *paths) {
    const Segments *segments = scopes->lab->network->segments;
    bool is_right = true;
    for (int index = 0; is_right && index < (int)segments->count; index++) {
        if (!has_scope(scopes->lab, index, SCOPE_PER_PAIR))
            continue;
        Arena *scratch = arena_child(scopes->arena);
        is_right =
            check_pairs(scopes, paths, index, NEW_ARRAY(scratch, Holders, paths->graph.count));
        arena_destroy(scratch);
    }
    return is_right;
}
