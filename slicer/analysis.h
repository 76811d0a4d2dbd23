// The passes that decide how a traced program can be distributed, and what they share.
//
// A segment either roams, running on whichever switch holds it, or is tied to the first switch.
// Each round assumes a set of tied segments. A pass that must tie another ends the round.
#pragma once

#include "slicer/wire.h"

typedef enum {
    ROLE_UNMARKED, // runs on every switch
    ROLE_CHOOSER,  // an unmarked condition that only chooses among regions
    ROLE_TIED,
    ROLE_ROAMING,
} Role;

enum {
    TAINT_VARIES = 1, // may differ from switch to switch
    TAINT_PORT = 2,   // a port number
    TAINT_STATE = 4,  // depends on the packets that unmarked code saw before
};

enum { NEVER = INT32_MAX };

typedef struct {
    unsigned taint;
    int varies_from;                          // the first step after which it may vary, or NEVER
    int varying_writer;                       // the first unmarked step that makes it vary, or NONE
    int last_unmarked_write, last_tied_write; // steps, or NONE
} LeafFacts;

// A region, or the condition of an `if` that one of its segments evaluates.
typedef struct {
    Region region;
    bool is_tied;
    int decides; // the enclosure whose condition it is, or NONE
    int site;    // NONE if it is tied
} Unit;

typedef struct {
    const Extent *extent;
    const Extent *moves_after; // or NULL
    bool is_gated;             // a later switch cannot tell whether the first got here
} SiteFacts;

typedef struct {
    Arena *arena;
    const Trace *trace;
    const Wire *wire;
    const SecondPass *second;
    const IpHeaders *ip;
    const Markers *markers;
    Slicing *slicing;
    Bits tied;

    // The rest is worked out afresh in each round.
    Arena *scratch;
    Cut *cut;
    Role *roles;          // by step
    unsigned *step_taint; // by step
    LeafFacts *leaves;
    const P4Range *reshaped_by; // why a later switch may parse other headers; NULL if it cannot
    VEC(Unit) units;            // in order of execution
    VEC(SiteFacts) sites;
    int *deciding_unit; // by enclosure, or NONE
} Analysis;

// All of slicer_slice_across but reading the markers, which must have a segment.
MUST_CHECK const Slicing *slice_as_marked(Arena *arena, const P4Program *program,
                                          const Markers *markers, Between between,
                                          Diagnostics *diagnostics);

// The passes, in order.
void find_variance(Analysis *analysis);
void tie_by_effects(Analysis *analysis);
void find_sites(Analysis *analysis);
void find_dependencies(Analysis *analysis);
void group_by_state(Analysis *analysis);
void tie_predecessors(Analysis *analysis);
void find_carried_values(Analysis *analysis);
// After the last round.
void estimate_needs(Analysis *analysis);

// Ties a segment because of what it does at `range`. `other` may be NULL.
void tie(Analysis *analysis, int segment, P4Range range, const char *because, const P4Range *other,
         const char *remedy);
void add_dependency(Analysis *analysis, int segment, int after, const char *reason);

static inline const char *leaf_name(const Analysis *analysis, int leaf) {
    return location_path(analysis->arena, analysis->trace->leaves.at[leaf], NULL);
}
