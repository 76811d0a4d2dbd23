// The program under construction: variables, tables and statements, in stages and segments.
// Each statement is one operation, which is all that a hardware stage does to a value.
#pragma once

#include "base/code.h"
#include "models/models.h"

enum { MAX_TABLES = 1 << 15, MAX_VARIABLES = 1 << 18 }; // parameters count as variables

// A key or parameter. Only as many low bits count as it has.
__extension__ typedef unsigned __int128 Wide;

typedef struct {
    const char *name;
    int bits;
} Variable;

typedef struct {
    const char *name;
    VEC(Variable) parameters;
    Strings body;
} Action;

typedef struct {
    const char *name;
    VEC(Variable) keys;
    bool is_ternary;       // else exact. The first entry that matches wins
    VEC(Action *) actions; // a miss runs the first,
    int miss_value;        // with this for each parameter
    size_t bound;          // the most entries that any model within the bounds needs
    bool has_versions;
    size_t entry_count;
    Text entries;
} Table;

typedef struct {
    Wide value, mask;
} Match;

// The statements of each stage.
typedef VEC(Strings) Stages;

typedef struct {
    const char *name;
    const char *program, *checksum, *flow, *flow_register; // templates
    const char *drop, *reply;                              // statements
    bool is_hardware; // one operation a stage, on containers of one size
} Target;

typedef struct {
    Arena *arena;
    Arena *entries_arena; // for the tables' own entries, until they are gathered
    Diagnostics *diagnostics;
    const Model *model;
    const ModelOptions *options;
    const Target *target;
    CompiledModel *out;

    bool has_feature_header;
    Variable *features;
    VEC(Variable) answers; // the feature header's fields after the features
    bool changes_ipv4;

    VEC(Variable) variables;
    Map variable_index;
    Text externs;
    VEC(Table *) tables;
    VEC(Stages) segments;
    size_t entry_bytes, parameter_count;
} Pipeline;

#define PIPELINE_FAIL(p, ...) FAIL((p)->diagnostics, (p)->model->place, __VA_ARGS__)
#define NAME(p, ...) string_format((p)->arena, __VA_ARGS__)

static inline Wide low_ones(int bits) {
    return bits >= 128 ? ~(Wide)0 : ((Wide)1 << bits) - 1;
}

// Declares a field of the metadata, unless it has been. Those travel between switches without
// being copied. `name` starts with "meta.".
Variable pipeline_variable(Pipeline *p, int bits, const char *name);
// Starts a new segment, unless this one has room for that many more stages.
void pipeline_reserve(Pipeline *p, int stages);
// Starts a stage in the current segment.
void pipeline_stage(Pipeline *p);
// Starts a stage, in a new segment if this one is full.
void pipeline_step(Pipeline *p);
Strings *pipeline_current_stage(const Pipeline *p);
void pipeline_line(Pipeline *p, const char *format, ...) PRINTF_LIKE(2);
// The condition that the variable, read as two's complement, is below 0.
const char *is_negative(const Pipeline *p, Variable variable);

// Declares a table and applies it in the current stage. Under declared bounds it has two versions.
Table *pipeline_table(Pipeline *p, const char *name);
// The same for a table of settings, which outlast a model.
Table *pipeline_setting(Pipeline *p, const char *name);
// The name that the program gives to one version of the table.
const char *table_version_name(const Pipeline *p, const Table *table, int version);
Action *table_action(Pipeline *p, Table *table, const char *verb);
// Adds a parameter, and returns its name.
const char *action_parameter(Pipeline *p, Action *action, int bits);
// Adds a parameter, and a statement that consists of `start` and the parameter.
void action_take(Pipeline *p, Action *action, int bits, const char *start);
// Adds a parameter that is copied to the variable.
void action_set(Pipeline *p, Action *action, Variable variable);
// In a table without keys, this sets the default action.
void table_add(Pipeline *p, Table *table, const Action *action, const Match *keys,
               const Wide *parameters);
// Whether the program or its entries have outgrown what a job can read. Later entries are not kept.
bool pipeline_is_full(const Pipeline *p);
// The entries that the table is declared to hold.
size_t table_size(const Table *table);

// The steps of model_compile, with a mapping before the last.
MUST_CHECK bool bind_features(Pipeline *p);
MUST_CHECK bool settle_missing(Pipeline *p);
void read_features(Pipeline *p);
void render_program(Pipeline *p);
