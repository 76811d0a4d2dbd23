#include "base/netrc.h"

#include <stdlib.h>
#include <strings.h>

#include "base/files.h"

// word = '"' { character | '\' character } '"' | { visible character }. NULL at the end.
static const char *take_word(Arena *arena, const char **cursor) {
    const char *at = *cursor + strspn(*cursor, " \t\n");
    if (*at != '"') {
        *cursor = at + strcspn(at, " \t\n");
        return *at ? string_copy(arena, at, *cursor - at) : NULL;
    }
    Text word = {.arena = arena};
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        text_append_bytes(&word, at, 1);
    }
    *cursor = at + (*at == '"');
    return text_string(&word);
}

static const char *skip_past(const char *cursor, const char *end) {
    const char *found = strstr(cursor, end);
    return found ? found : strchr(cursor, '\0');
}

static Login find_login(Arena *arena, const char *cursor, const char *host) {
    Login login = {0};
    bool is_ours = false;
    for (const char *key; (key = take_word(arena, &cursor));) {
        if (is_ours && (string_equal(key, "machine") || string_equal(key, "default")))
            break;
        if (*key == '#' || string_equal(key, "macdef"))
            cursor = skip_past(cursor, *key == '#' ? "\n" : "\n\n");
        else if (!string_equal(key, "default")) {
            const char *value = take_word(arena, &cursor);
            if (string_equal(key, "machine"))
                is_ours = value && !strcasecmp(value, host);
            else if (is_ours && string_equal(key, "login"))
                login.user = value;
            else if (is_ours && string_equal(key, "password"))
                login.password = value;
        }
    }
    return login;
}

Login netrc_find(Arena *arena, const char *host) {
    const char *path = getenv("NETRC"), *home = getenv("HOME");
    if (!path && home)
        path = path_join(arena, home, ".netrc");
    const Source *netrc = path ? files_read(arena, &(Files){.folder = "."}, path, (Place){0},
                                            diagnostics_create(arena))
                               : NULL;
    return netrc ? find_login(arena, netrc->text, host) : (Login){0};
}
