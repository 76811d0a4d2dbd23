// What the parts of the job reader share: values that know their place, and checks of their types.
#pragma once

#include "job/job.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Job *job;
    JobProgram *program; // the one being read, or NULL
} Reader;

Reader reader_for(const Reader *reader, JobProgram *program);

// The value under a key, or an item of the list that is under it.
typedef struct {
    json_t *value; // NULL if the key is absent
    json_t *object;
    const char *key;
} Field;

Field field_of(json_t *object, const char *key);
// The reader's program has the say, if it has the key.
Field field_top(const Reader *reader, const char *key);
// Where a list is allowed, a single value stands for a list of one, and an absent one for none.
size_t field_count(Field field);
Field field_item(Field field, size_t index);

// These scan the document, so call them only to report.
Place field_place(const Reader *reader, Field field);
Place field_key_place(const Reader *reader, Field field);
#define FIELD_FAIL(reader, field, ...)                                                             \
    FAIL((reader)->diagnostics, field_place(reader, field), __VA_ARGS__)
// Reports that the value is not `wanted` ("a number"), and returns false.
bool field_mismatch(const Reader *reader, Field field, const char *wanted);
// Points the error just reported at the field, unless it has a place. Returns false.
bool field_blame(const Reader *reader, Field field);

// These accept an absent field, and then leave the result as it is.
MUST_CHECK bool field_amount(const Reader *reader, Field field, double most, double *amount);
MUST_CHECK bool field_integer(const Reader *reader, Field field, int least, int most, int *integer);
MUST_CHECK bool field_boolean(const Reader *reader, Field field, bool *boolean);
MUST_CHECK bool field_string(const Reader *reader, Field field, const char **string);
// Takes one of two words, and gives its index.
MUST_CHECK bool field_choice(const Reader *reader, Field field, const char *first,
                             const char *second, int *choice);
MUST_CHECK bool field_scope(const Reader *reader, Field field, StateScope *scope);
MUST_CHECK bool field_strings(const Reader *reader, Field field, Strings *strings);
MUST_CHECK bool field_resources(const Reader *reader, Field field, Resources *resources);
// Checks for an object with no keys but `keys`, a list that NULL ends.
MUST_CHECK bool field_object(const Reader *reader, Field field, const char *const *keys);

// Refuses a string with a URL that has a login or a query.
MUST_CHECK bool field_keeps_no_secret(const Reader *reader, Field field);
// Refuses an absent field. `hint` says what the key is for.
MUST_CHECK bool field_require(const Reader *reader, Field field, const char *hint);
// Reads the file that the field names.
MUST_CHECK const Source *field_file(const Reader *reader, Field field);
// The same, for a name that the field only leads to.
MUST_CHECK const Source *field_file_named(const Reader *reader, Field field, const char *name);
// Appends the switches that a selector, or a list of them, names.
MUST_CHECK bool select_switches(const Reader *reader, Field field, Ints *nodes);
// The same, where the selector is the field's key.
MUST_CHECK bool select_by_key(const Reader *reader, Field field, Ints *nodes);

extern const char *const JOB_KEYS[];

// The stages of job_read, in order.
MUST_CHECK bool read_programs(const Reader *reader); // their outlines, which open no file
MUST_CHECK bool read_entries_format(const Reader *reader);
MUST_CHECK bool read_network(const Reader *reader);
MUST_CHECK bool read_segments(const Reader *reader);
MUST_CHECK bool read_software(const Reader *reader); // in place of read_segments
MUST_CHECK bool settle_estimates(const Reader *reader);
MUST_CHECK bool settle_programs(const Reader *reader);
MUST_CHECK bool match_needs(const Reader *reader);
MUST_CHECK bool read_traffic(const Reader *reader);
MUST_CHECK bool read_rules(const Reader *reader);

// Refuses an id that the program's own file gives, if it would reach into the next program's.
MUST_CHECK bool check_own_segment_id(const Reader *reader, int id);
// Gives each segment its program, by its id.
void deal_segments(const Job *job, const Segments *segments);
