#include "web/http/multipart.h"

enum { MAX_PARTS = 100000, MAX_BOUNDARY = 70 };

bool request_is_form(const Request *request) {
    const char *type = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *form = "multipart/form-data";
    return type && strncasecmp(type, form, strlen(form)) == 0;
}

// Browsers and curl write a quote in a name as %22.
static const char *unescape(Arena *arena, const char *start, const char *end) {
    Text text = {.arena = arena};
    for (const char *at = start; at < end; at++) {
        bool is_quote = string_starts_with(at, "%22");
        text_append_bytes(&text, is_quote ? "\"" : at, 1);
        at += is_quote ? 2 : 0;
    }
    return text_string(&text);
}

// The value of a parameter in a header such as `form-data; name="job"`, or NULL.
static const char *header_parameter(Arena *arena, const char *header, const char *name) {
    for (const char *at = header; (at = strchr(at, ';'));) {
        at += strspn(at, "; \t");
        size_t name_length = strcspn(at, "=;");
        bool is_wanted = name_length == strlen(name) && strncasecmp(at, name, name_length) == 0;
        at += name_length + (at[name_length] == '=');
        bool is_quoted = *at == '"';
        at += is_quoted;
        size_t length = strcspn(at, is_quoted ? "\"" : "; \t");
        if (is_wanted)
            return unescape(arena, at, at + length);
        at += length;
    }
    return NULL;
}

static bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    bool is_valid = string;
    json_decref(string);
    return is_valid;
}

// `start` is at the line end after a boundary, and `end` at the one before the next.
static bool read_part(Arena *arena, const char *start, const char *end, FormPart *part) {
    const char *blank_line = memmem(start, end + 2 - start, "\r\n\r\n", 4);
    if (!blank_line)
        return false;
    const char *headers = string_copy(arena, start, blank_line - start);
    const char *line = strcasestr(headers, "\r\nContent-Disposition:");
    if (!line)
        return false;
    line = string_copy(arena, line + 2, strcspn(line + 2, "\r"));
    const char *content = MIN(blank_line + 4, end);
    *part = (FormPart){header_parameter(arena, line, "name"),
                       {header_parameter(arena, line, "filename"), content, end - content}};
    return part->field && is_utf8(part->field) && (!part->file.name || is_utf8(part->file.name));
}

// Returns NULL, or what is wrong.
static const char *split(Arena *arena, File body, const char *boundary, Form *form) {
    const char *delimiter = string_format(arena, "\r\n--%s", boundary);
    const char *end = body.bytes + body.length;
    size_t length = strlen(delimiter);
    const char *at = memmem(body.bytes, body.length, delimiter + 2, length - 2);
    if (!at)
        return "its boundary is not in the body";
    for (at += length - 2; !string_starts_with(at, "--");) {
        const char *next = memmem(at, end - at, delimiter, length);
        FormPart part;
        if (!next)
            return "it ends before its last boundary";
        if (!read_part(arena, at, next, &part))
            return "a part needs a Content-Disposition header with a name, in UTF-8";
        if (form->count == MAX_PARTS)
            return string_format(arena, "it has more than %d parts", MAX_PARTS);
        // A browser sends a file input in which nothing was chosen as a file with an empty name.
        if (!part.file.name || *part.file.name || part.file.length)
            PUSH(arena, form, part);
        at = next + length;
    }
    return NULL;
}

Reply form_parse(const Request *request, Form *form) {
    const char *type = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *boundary = header_parameter(request->arena, type, "boundary");
    const char *objection = boundary && *boundary && strlen(boundary) <= MAX_BOUNDARY
                                ? split(request->arena, request_body(request), boundary, form)
                                : "its Content-Type needs a boundary of 1 to 70 characters";
    return objection
               ? reply_error(request, MHD_HTTP_BAD_REQUEST, "the form is broken: %s", objection)
               : (Reply){0};
}
