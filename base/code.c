#include "base/code.h"

void append_indented(Text *out, const char *lines, const char *indent) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        text_append_bytes(out, lines, (size_t)(end + 1 - lines));
        if (end[1] != '\n')
            text_append(out, indent);
    }
    text_append(out, lines);
}

void code_block(Code *code, const char *lines) {
    if (!*lines)
        return;
    const char *indent = string_format(code->text.arena, "%*s", INDENT * code->depth, "");
    text_printf(&code->text, "%s%s", code->text.length ? "\n" : "", indent);
    append_indented(&code->text, lines, indent);
}

void code_line(Code *code, const char *format, ...) {
    Text line = {.arena = code->text.arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    code->depth -= line.bytes[0] == '}';
    code_block(code, line.bytes);
    code->depth += line.bytes[line.length - 1] == '{';
}

const char *code_string(const Code *code) {
    return text_string(&code->text);
}

const char *decimal(Arena *arena, int number) {
    return string_format(arena, "%d", number);
}

const char *hexadecimal(Arena *arena, Bits set) {
    unsigned long long high = (uint64_t)(set >> 64), low = (uint64_t)set;
    return high ? string_format(arena, "0x%llx%016llx", high, low)
                : string_format(arena, "0x%llx", low);
}

const char *in_braces(Arena *arena, const char *lines) {
    Code code = code_start(arena);
    code_line(&code, "{");
    code_block(&code, lines);
    code_line(&code, "}");
    return code_string(&code);
}

static const char *find_blank(Arena *arena, const Blank *blanks, const char *name, size_t length) {
    while (blanks->name &&
           (strlen(blanks->name) != length || memcmp(blanks->name, name, length) != 0))
        blanks++;
    size_t end = blanks->name ? strlen(blanks->text) : 0;
    return end ? string_copy(arena, blanks->text, end - (blanks->text[end - 1] == '\n')) : "";
}

static void fill_line(Text *out, const char *line, const char *end, const Blank *blanks) {
    size_t margin = strspn(line, " ");
    const char *indent = string_copy(out->arena, line, margin), *at = line;
    for (const char *blank; (blank = memmem(at, (size_t)(end - at), "${", 2));) {
        size_t length = strcspn(blank + 2, "}");
        const char *text = find_blank(out->arena, blanks, blank + 2, length),
                   *rest = blank + length + 3;
        if (!*text && blank == line + margin && *rest == '\n')
            return;
        text_append_bytes(out, at, (size_t)(blank - at));
        append_indented(out, text, indent);
        at = rest;
    }
    text_append_bytes(out, at, (size_t)(end - at));
}

const char *template_fill(Arena *arena, const char *template, const Blank *blanks) {
    Text out = {.arena = arena};
    for (const char *end; (end = strchr(template, '\n')); template = end + 1)
        fill_line(&out, template, end + 1, blanks);
    return text_string(&out);
}
