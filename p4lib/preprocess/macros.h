// Macros, as the C preprocessor defines and expands them.
#pragma once

#include "p4lib/preprocess/lexer.h"

typedef struct {
    P4Reader *reader;
    Place place;       // of the macro use or directive at hand
    P4Lexer *lexer;    // supplies what follows `pending`; NULL where nothing does
    P4Lexemes pending; // to be scanned again, the next one last
    P4Lexemes expanded;
    size_t produced;
    int depth;
} P4Expander;

// Takes what follows "#define".
void p4_define_macro(P4Expander *expander, P4Lexemes line);
// Expands a lexeme just read from `lexer`, which also supplies its arguments. The result lasts
// until the next call.
P4Lexemes p4_expand_use(P4Expander *expander, P4Lexer *lexer, P4Lexeme name);
P4Lexemes p4_expand_all(P4Expander *expander, P4Lexemes lexemes);
// The value of what follows "#if".
bool p4_evaluate_condition(P4Expander *expander, P4Lexemes line);
