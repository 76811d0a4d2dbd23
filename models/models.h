// Compiles a trained model to a marked P4 program and its table entries.
#pragma once

#include "models/model.h"

enum {
    FEATURE_ETHER_TYPE = 0x88B6,
    MAX_FEATURE_BITS = 32,
    MAX_MODEL_SEGMENTS = 64,
    MAX_CELLS = 1 << 20,
    MAX_BOUND_TREES = 1024,
    MAX_BOUND_DEPTH = 12,
    MAX_SPLITS = 128, // the thresholds that one table tests
};

// The features' values from `low` to `high`, both included.
typedef struct {
    uint32_t *low, *high;
} Box;

typedef struct {
    const char *label;
    int value;
} ClassValue;

// What every later model must stay within. A 0 stands for what this model has.
typedef struct {
    bool are_declared;
    int trees, depth, splits;
} Bounds;

// docs/models.md describes each of these. NULL, 0 and empty lists leave the choice to p4span.
typedef struct {
    const char *target, *mapping;
    int bits;
    Strings features;      // by feature, the name of a packet's field
    bool is_fed_by_header; // keep those fields' widths, but take them from a feature header
    bool parses_vlan;
    bool ttl_changes; // from switch to switch
    int missing;
    int flows;
    const char *flow_scope;

    const char *result;
    Strings drop;
    VEC(ClassValue) values;
    int undecided; // negative for the default
    bool is_hybrid;
    double threshold;

    int stages, sum_bits;
    double error;

    int backoff, cells;
    VEC(Box) hot_zones;
    bool has_hot_centres;

    Bounds bounds;
    int version;
    bool is_standby;
} ModelOptions;

ModelOptions model_default_options(void);

typedef struct {
    const char *name;
    size_t entries;
} TableFacts;

typedef struct {
    const Model *model;  // with its missing value settled
    const char *program; // its markers leave the segments' needs to the slicer
    const char *entries;
    const char *mapping;
    size_t entry_count;
    VEC(TableFacts) tables;
    Strings odd_variables; // in hardware, those that are not whole bytes

    Strings fields; // by feature, where its value comes from
    int *bits;      // by feature
    const char *result;
    int *class_values; // by class, what the result's field gets
    int undecided;

    // Of a mapping that adds up scores; `sum_bits` is 0 for the others.
    int sum_bits, fraction_bits;
    double error;
    // The share of all possible rows that a quadtree decides; negative for other mappings.
    double decided_space;
} CompiledModel;

MUST_CHECK const CompiledModel *model_compile(Arena *arena, const Model *model,
                                              const ModelOptions *options,
                                              Diagnostics *diagnostics);
