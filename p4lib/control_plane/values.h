// The values in simple_switch_CLI commands.
#pragma once

#include "p4lib/entries.h"

// These return why the text is refused, or NULL.

// A number, or an IPv4, MAC or IPv6 address where the width is that of one.
const char *p4_read_value(Arena *arena, const char *text, int bits, P4Value *value);
// Fills in a match that has its kind.
const char *p4_read_match(Arena *arena, const char *text, int bits, P4Match *match);

// A number in base 10 with no sign.
MUST_CHECK bool p4_read_decimal(const char *text, int64_t *number);
