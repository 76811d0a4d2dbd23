// A heap of nodes, nearest first, for searches by cost.
#pragma once

typedef struct {
    double distance;
    int node;
} Candidate;

// Its owner provides the room.
typedef struct {
    Candidate *heap;
    int count;
} Candidates;

static inline void candidates_push(Candidates *candidates, Candidate candidate) {
    Candidate *heap = candidates->heap;
    int hole = candidates->count++;
    for (; hole && heap[(hole - 1) / 2].distance > candidate.distance; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = candidate;
}

static inline int candidates_pop(Candidates *candidates) {
    Candidate *heap = candidates->heap;
    int nearest = heap[0].node, size = --candidates->count, hole = 0;
    for (int child = 1; child < size; hole = child, child = 2 * child + 1) {
        child += child + 1 < size && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= heap[size].distance)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[size];
    return nearest;
}
