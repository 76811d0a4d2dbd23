// The fields of a packet and its flow that features and results can be bound to.
#pragma once

#include "models/pipeline.h"

typedef struct {
    const char *name;
    // Of a flow's field: the statements that change its register's `cell` and set `found`.
    const char *update;
    int bits;
    bool takes_result;
    bool is_time; // `found` is a moment, and the feature is the time since then
} PacketField;

// NULL if there is none of that name.
const PacketField *packet_field(const char *name);
