// Reading P4 in tests.
#pragma once

#include "p4lib/p4lib.h"
#include "tests/support/test.h"

// Input that must be refused. A backtick in it marks where the error must point.
typedef struct {
    const char *text, *message;
} Refusal;

// These read `text` as main.p4. The first gives NULL on an error, and the second fails the test.
const P4Program *try_read(const char *text, P4Options options);
const P4Program *read_text(const char *text);
// Reads a file of programs/.
const P4Program *read_program(const char *name);

const char *without_mark(const char *marked);
// Checks the reported error against the refusal, and clears it.
void assert_refused(Refusal refusal);
void assert_programs_refused(const char *before, const Refusal *refusals, size_t count,
                             const char *after);

// The user's tokens, with a space between each two.
const char *user_tokens(const P4Program *program);
const char *span_text(const P4Program *program, P4Span span);
const P4Decl *find_decl(P4Decls decls, const char *name);
const char *repeat(const char *text, int count);
