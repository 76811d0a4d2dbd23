#include "web/page.h"

extern const FileList PAGE_FILES;

static const struct {
    const char *extension, *media_type;
} MEDIA_TYPES[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".mjs", "text/javascript; charset=utf-8"},
    {".json", "application/json"},
    {".svg", "image/svg+xml"},
};

const File *page_find(const char *path) {
    const char *name = string_equal(path, "/") ? "/index.html" : path;
    EACH (file, PAGE_FILES)
        if (string_equal(file->name, name))
            return file;
    return NULL;
}

const char *page_media_type(const File *file) {
    const char *extension = strrchr(file->name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(MEDIA_TYPES); i++)
        if (string_equal(extension, MEDIA_TYPES[i].extension))
            return MEDIA_TYPES[i].media_type;
    return "text/plain; charset=utf-8";
}
