// The service's log on standard error: a line for each event, in logfmt.
#pragma once

#include "base/base.h"

// `format` gives the event's key=value pairs.
void log_event(const char *event, const char *format, ...) PRINTF_LIKE(2);
// Anyone's text as one value, which cannot end the line or pass for another pair.
const char *log_quote(Arena *arena, const char *text);
// RFC 3339, in UTC.
const char *time_text(Arena *arena, int64_t milliseconds_since_1970);
int64_t time_in_milliseconds(void);
