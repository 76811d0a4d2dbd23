// Finds waves that harm none of some paths, or shows that there are none.
#pragma once

#include "job/rollout/wave_check.h"

typedef enum { ORDER_SAFE, ORDER_UNKNOWN, ORDER_NONE } OrderStatus;

typedef struct {
    OrderStatus status;
    // By node. Unless the status is safe, those that cannot go one by one are in DISRUPTIVE_WAVE.
    int *waves;
    // For a status of none: switches that have no safe order, and a path that they share.
    Ints deadlocked;
    const Witness *witness;
    bool is_alone; // that path leaves no order, whatever the others need
} Order;

Order wave_search(Arena *arena, const Transition *transition, const Witnesses *witnesses);
