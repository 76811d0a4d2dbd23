// One parser that does what the base's and the service's both do.
//
// It follows the two together, along every way that a packet can take. Only the base takes bytes
// until it has finished. The service runs as soon as the bytes that it wants are in the base's
// headers, and takes its own from where the base stopped. Once either has finished, the other's
// states are used as they are.
#pragma once

#include "compose/facts.h"
#include "compose/fields.h"

enum { UNKNOWN_OFFSET = -1 };

typedef struct {
    const P4Decl *state; // NULL once the parser has finished
    size_t next;         // the statement; after the last comes the transition
} Cursor;

// A header that the base has extracted, latest first.
typedef struct Taken {
    const char *header; // such as ".vlan[1]"
    const P4Type *type;
    int start;
    P4Range at;
    const struct Taken *earlier;
} Taken;

// Offsets are bits from the start of the Ethernet header.
typedef struct {
    Cursor base, service;
    int base_offset, service_offset;
    const Taken *taken; // NULL until the base has the Ethernet header, which starts the service
    const Found *found;
    Facts facts;
    bool is_past_prologue; // the service has reached its Ethernet header
    bool may_have_stopped; // by a `verify` of the service's
    bool is_verbatim;      // in a state of the service that the merged parser keeps
    const char *ending;    // "accept", "reject", or NULL for a select that matches nothing
    int depth;
} Way;

typedef struct {
    Merge *merge;
    const Alias *base_aliases, *service_aliases;
    Effects error_uses; // where the base reads the parser's error
    // If it does, and the service can raise one: the flag that says that the base's parser
    // accepted.
    const char *accepted_flag;
    bool trusts_facts; // the base's parser changes no field
    // The first walk finds the placements, and the second prints with them.
    bool is_printing;
    VEC(Way) ends;
    size_t steps;
    const P4Range *may_fail_at; // where the service can raise a parser error of its own

    bool *base_keeps, *service_keeps; // by the name token of a state
    Map state_by_text, used_names;
    Strings state_names, states;
} Joint;

// joint_steps.c: each runs a statement, and appends its text to the state being made.
bool service_is_ready(Joint *joint, const Way *way);
void step_base(Joint *joint, Way *way, Text *body);
void step_service(Joint *joint, Way *way, Text *body);
// Makes the service's lookaheads read the base's headers, where those have the bytes.
void redirect_lookaheads(Joint *joint, const Way *way, const Rewriter *rewriter);
// Gives the service its own headers for what these effects extract.
void graft(Joint *joint, Way *way, const Effects *effects);
// Where a subject of a select lies.
Window base_window(const Joint *joint, const Way *way, const P4Expr *subject);
Window service_window(Joint *joint, const Way *way, const P4Expr *subject);

// joint_checks.c
MUST_CHECK bool check_service_starts(const Joint *joint);
MUST_CHECK bool check_shared_headers_stay(Merge *merge);
bool base_changes_fields(Merge *merge);
Effects list_error_uses(Merge *merge);
// Makes the base see no error where its own parser has accepted the packet.
MUST_CHECK bool hide_service_errors(Joint *joint);

static inline size_t statement_count(const P4Decl *state) {
    return state->body ? state->body->block.count : 0;
}

static inline bool service_has_caught_up(const Way *way) {
    return !way->base.state && way->service_offset == way->base_offset;
}
