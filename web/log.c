#include "web/log.h"

#include <ctype.h>
#include <unistd.h>

#include "job/disk.h"

enum { MAX_QUOTED_BYTES = 500 };

int64_t time_in_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

const char *time_text(Arena *arena, int64_t milliseconds_since_1970) {
    struct tm parts;
    char text[64];
    strftime(text, sizeof text, "%FT%T",
             gmtime_r(&(time_t){milliseconds_since_1970 / 1000}, &parts));
    return string_format(arena, "%s.%03dZ", text, (int)(milliseconds_since_1970 % 1000));
}

const char *log_quote(Arena *arena, const char *text) {
    Text quoted = {.arena = arena};
    text_append(&quoted, "\"");
    for (const char *at = text; *at && at < text + MAX_QUOTED_BYTES; at++) {
        unsigned char byte = *at;
        if (isprint(byte) && byte != '"' && byte != '\\')
            text_append_bytes(&quoted, at, 1);
        else
            text_printf(&quoted, "\\u%04x", byte);
    }
    text_append(&quoted, "\"");
    return text_string(&quoted);
}

void log_event(const char *event, const char *format, ...) {
    Text line = {.arena = arena_create()};
    text_printf(&line, "time=%s event=%s ", time_text(line.arena, time_in_milliseconds()), event);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    text_append(&line, "\n");
    // One write keeps threads' lines apart. The service goes on if it fails.
    (void)!disk_write_all(STDERR_FILENO, line.bytes, line.length);
    arena_destroy(line.arena);
}
