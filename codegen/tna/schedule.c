// Which of a switch's segments run, as a function of the bitmap that arrives.
//
// Whatever has run has its predecessors finished, and a waived segment keeps no two others in order
// (see Deployment). So a segment runs here, or ran before, just when those of its ancestors
// that this switch cannot run are finished.
#include <stdlib.h>

#include "codegen/tna/tna.h"

// A table has an entry for each union of its conditions.
enum { CONDITIONS_PER_TABLE = 8 };

typedef VEC(Bits) BitsList;

static Bits roaming(const Rewrite *rewrite) {
    return runnable_segments(&rewrite->slicing->segments, rewrite->held, false);
}

static Bits awaited(const Rewrite *rewrite, int segment) {
    return segments_before(&rewrite->slicing->segments, segment) & ~roaming(rewrite);
}

static Bits run_first(const Rewrite *rewrite) {
    Bits waived = rewrite->admission.waived;
    return rewrite->is_ingress
               ? segments_run(&rewrite->slicing->segments, rewrite->held, waived) & ~waived
               : 0;
}

const char *tna_guard(const Rewrite *rewrite, int segment, const char *state) {
    Arena *arena = rewrite->arena;
    const char *is_first = string_format(arena, "%s.bridge.is_first == 1", state);
    bool runs_first = bits_has(run_first(rewrite), segment);
    if (!bits_has(roaming(rewrite), segment))
        return runs_first ? is_first : "false";
    Bits needed = awaited(rewrite, segment);
    const char *is_due =
        string_format(arena, "(%s.carried.finished & %s) == %s", state,
                      hexadecimal(arena, needed | bit(segment)), hexadecimal(arena, needed));
    if (!needed)
        return string_format(arena, "%s.bridge.in_service == 1 && %s", state, is_due);
    return runs_first ? string_format(arena, "(%s || %s)", is_first, is_due) : is_due;
}

static void add_once(Arena *arena, BitsList *list, Bits set) {
    EACH (other, *list)
        if (*other == set)
            return;
    PUSH(arena, list, set);
}

static int compare_largest_first(const void *left, const void *right) {
    Bits a = *(const Bits *)left, b = *(const Bits *)right;
    return (a < b) - (a > b);
}

// A superset is the larger number, so the first that a bitmap includes is the union of all that do.
static BitsList unions_of(Arena *arena, const Bits *conditions, size_t count) {
    BitsList unions = {0};
    PUSH(arena, &unions, 0);
    for (size_t i = 0; i < count; i++)
        for (size_t j = unions.count; j-- > 0;)
            add_once(arena, &unions, unions.at[j] | conditions[i]);
    qsort(unions.at, unions.count, sizeof(Bits), compare_largest_first);
    return unions;
}

static void write_table(const Rewrite *rewrite, Code *code, size_t number, const BitsList *unions) {
    Arena *arena = rewrite->arena;
    code_line(code, "table p4span_finish_%zu {", number);
    code_line(code, "key = { p4span.bridge.is_first: ternary; p4span.carried.finished: ternary; }");
    code_line(code, "actions = { p4span_finish; }");
    code_line(code, "const entries = {");
    code_line(code, "(1, _): p4span_finish(%s);", hexadecimal(arena, run_first(rewrite)));
    EACH (met, *unions) {
        Bits due = 0;
        EACH_BIT (index, roaming(rewrite))
            due |= bits_include(*met, awaited(rewrite, index)) ? bit(index) : 0;
        code_line(code, "(0, %s &&& %s): p4span_finish(%s);", hexadecimal(arena, *met),
                  hexadecimal(arena, *met), hexadecimal(arena, due));
    }
    code_line(code, "}");
    code_line(code, "size = %zu;", unions->count + 1);
    code_line(code, "}");
}

void tna_write_finishing(const Rewrite *rewrite, Code *tables, Code *statements) {
    BitsList conditions = {0};
    EACH_BIT (index, rewrite->held)
        add_once(rewrite->arena, &conditions, awaited(rewrite, index));
    for (size_t first = 0; first < conditions.count; first += CONDITIONS_PER_TABLE) {
        BitsList unions = unions_of(rewrite->arena, conditions.at + first,
                                    MIN(conditions.count - first, CONDITIONS_PER_TABLE));
        write_table(rewrite, tables, first / CONDITIONS_PER_TABLE, &unions);
        code_line(statements, "p4span_finish_%zu.apply();", first / CONDITIONS_PER_TABLE);
    }
}
