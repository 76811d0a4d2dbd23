// What the files that generate for v1model share.
#pragma once

#include "codegen/rewrite.h"

// The names that a pipeline control has for the things that p4span uses.
typedef struct {
    const char *headers, *holder, *ethernet, *header, *state, *standard;
} Names;

enum { MOST_ADDED_HEADERS = 5 };

// A way for the header to travel.
typedef struct {
    struct {
        const char *type, *name;
    } headers[MOST_ADDED_HEADERS]; // those that follow Ethernet, in order; NULL ends them early
    const char *types, *controls;  // declarations of its own
    // The parser's states between the Ethernet header and the rest of the user's state.
    const char *(*detour)(const Rewrite *rewrite, const EthernetUse *use, const char *ethernet);
    const char *(*arrive)(const Rewrite *rewrite, const Names *names);
    // What a packet that leaves with the header needs for the next switch to find it.
    const char *(*announce)(const Rewrite *rewrite, const Names *names);
    // Drops a packet without the header that the program has made look as if it had one.
    const char *(*drop_disguised)(const Rewrite *rewrite, const Names *names);
} Carriage;

extern const Carriage IN_ETHERNET, IN_IP;

// in_ethernet.c
// Whether the frame has p4span's EtherType.
const char *v1model_has_own_type(const Rewrite *rewrite, const Names *names);
// Takes the header, and `more_bytes`, out of packet_length if the program reads that.
const char *v1model_correct_length(const Rewrite *rewrite, const EthernetUse *use, int more_bytes);

// support.c
const char *v1model_types(const Rewrite *rewrite);
const char *v1model_controls(const Rewrite *rewrite);
