// Running sums in fixed point, which are all that most mappings carry from switch to switch.
#pragma once

#include "models/pipeline.h"

enum { MAX_SUMS = MAX_SCORES + 2 };

typedef enum {
    SUMS_OF_SCORES,
    SUMS_OF_DIFFERENCE, // one sum: the first class's score less the second's
    SUMS_OF_ANSWER,     // the class and, in hybrid mode, its confidence
} SumsKind;

typedef struct {
    SumsKind kind;
    VEC(Variable) variables;
    long double scale; // what a score of 1 is stored as; negative for DECIDE_PAIRS
    int terms;         // how many rounded values go into one sum
} Sums;

Sums sums_create(Pipeline *p, const char *name, size_t count, int bits);
// Chooses the narrowest sums that hold scores of up to `reach` either side of 0, added up from
// `terms` values, and are off by no more than the options allow or else than `error`.
MUST_CHECK bool sums_for_scores(Pipeline *p, long double reach, int terms, double error,
                                Sums *sums);
// Rounds a value for each score to one for each sum.
void sums_round(const Sums *sums, const long double *scores, Wide *values);
// The same for the values that the sums start from, which also settle ties.
void sums_round_base(const Pipeline *p, const Sums *sums, const long double *scores, Wide *values);
bool adds_nothing(const Sums *sums, const Wide *values);
// Sets the sums, in the current stage.
void sums_start(Pipeline *p, const Sums *sums, const Wide *values);

// Values that one stage finds side by side, and that later stages add up in pairs.
typedef struct {
    Pipeline *p;
    const Sums *sums;
    Strings *terms; // by sum
} Batch;

Batch batch_start(Pipeline *p, const Sums *sums);
// The start of a statement that adds what follows it to a sum.
const char *batch_term(Batch *batch, size_t sum);
// A table whose action adds a parameter to each sum that it `touches`, or to all for NULL.
Table *batch_table(Batch *batch, const char *name, const bool *touches);
// Adds an entry to such a table, from a value for each sum.
void batch_add(const Batch *batch, Table *table, const bool *touches, const Match *keys,
               const Wide *values);
void batch_finish(Batch *batch);
// The stages that batch_finish takes for that many terms.
int batch_stages(size_t terms);
// How many such tables it can add up in that many stages.
size_t batch_capacity(const Pipeline *p, const Sums *sums, const bool *touches, int stages);

// The variables that the last steps read. Each has 16 bits.
enum { UNDECIDED = 0xFFFF };
Variable verdict_variable(Pipeline *p);
Variable confidence_variable(Pipeline *p);

// Sets the verdict, and in hybrid mode the confidence.
void decide(Pipeline *p, const Sums *sums);
// These end the pipeline, by acting on the verdict or by writing the sums into the packet.
MUST_CHECK bool act_on_verdict(Pipeline *p, bool may_be_undecided);
MUST_CHECK bool write_values(Pipeline *p, const Sums *sums);
