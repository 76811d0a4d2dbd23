#include "web/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/lazy_library.h"

// clang-format off
#define ARCHIVE_FUNCTIONS(X)                                                                       \
    X(archive_error_string) X(archive_free) X(archive_entry_new) X(archive_entry_free)             \
    X(archive_entry_set_pathname) X(archive_entry_set_mode) X(archive_entry_set_size)              \
    X(archive_entry_pathname) X(archive_entry_size)                                                \
    X(archive_write_new) X(archive_write_set_format_gnutar) X(archive_write_add_filter_gzip)       \
    X(archive_write_set_filter_option) X(archive_write_set_bytes_in_last_block)                    \
    X(archive_write_open) X(archive_write_header) X(archive_write_data) X(archive_write_close)     \
    X(archive_read_new) X(archive_read_support_filter_gzip) X(archive_read_support_format_tar)     \
    X(archive_read_open_memory) X(archive_read_next_header) X(archive_read_data)
// clang-format on
LAZY_LIBRARY(Library, library_load, "libarchive.so.13", ARCHIVE_FUNCTIONS)

static bool load(Library *library, Diagnostics *diagnostics) {
    const char *failure = library_load(diagnostics->arena, library);
    if (failure)
        report_fault(diagnostics, "%s", failure);
    return !failure;
}

static bool conclude(const Library *library, struct archive *archive, bool is_done,
                     const char *verb, Diagnostics *diagnostics) {
    if (!is_done) {
        const char *cause = archive ? library->archive_error_string(archive) : NULL;
        report_fault(diagnostics, "cannot %s the bundle: %s", verb,
                     cause ? cause : "out of memory");
    }
    library->archive_free(archive);
    return is_done;
}

static la_ssize_t append_block(struct archive *archive __attribute__((unused)), void *packed,
                               const void *bytes, size_t length) {
    text_append_bytes(packed, bytes, length);
    return (la_ssize_t)length;
}

static bool add_file(const Library *library, struct archive *archive, const File *file) {
    struct archive_entry *entry = library->archive_entry_new();
    if (!entry)
        return false;
    library->archive_entry_set_pathname(entry, file->name);
    library->archive_entry_set_mode(entry, AE_IFREG | 0644);
    library->archive_entry_set_size(entry, (la_int64_t)file->length);
    bool is_added = library->archive_write_header(archive, entry) == ARCHIVE_OK &&
                    library->archive_write_data(archive, file->bytes, file->length) >= 0;
    library->archive_entry_free(entry);
    return is_added;
}

// GNU's format takes names as bytes, whatever the locale.
static bool write_archive(const Library *library, struct archive *archive, const FileList *files,
                          Text *packed) {
    if (library->archive_write_set_format_gnutar(archive) ||
        library->archive_write_add_filter_gzip(archive) ||
        library->archive_write_set_filter_option(archive, "gzip", "timestamp", NULL) ||
        library->archive_write_set_bytes_in_last_block(archive, 1) ||
        library->archive_write_open(archive, packed, NULL, append_block, NULL))
        return false;
    EACH (file, *files)
        if (!add_file(library, archive, file))
            return false;
    return library->archive_write_close(archive) == ARCHIVE_OK;
}

bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics) {
    Library library;
    if (!load(&library, diagnostics))
        return false;
    struct archive *archive = library.archive_write_new();
    bool is_packed = archive && write_archive(&library, archive, files, packed);
    return conclude(&library, archive, is_packed, "pack", diagnostics);
}

static bool find_file(Arena *arena, const Library *library, struct archive *archive, File *wanted) {
    int code;
    for (struct archive_entry *entry;
         (code = library->archive_read_next_header(archive, &entry)) == ARCHIVE_OK;) {
        if (!string_equal(library->archive_entry_pathname(entry), wanted->name))
            continue;
        wanted->length = library->archive_entry_size(entry);
        char *bytes = arena_allocate(arena, wanted->length, 1);
        wanted->bytes = bytes;
        return library->archive_read_data(archive, bytes, wanted->length) ==
               (la_ssize_t)wanted->length;
    }
    return code == ARCHIVE_EOF;
}

bool archive_extract(Arena *arena, File packed, File *wanted, Diagnostics *diagnostics) {
    Library library;
    if (!load(&library, diagnostics))
        return false;
    struct archive *archive = library.archive_read_new();
    bool is_read = archive && !library.archive_read_support_filter_gzip(archive) &&
                   !library.archive_read_support_format_tar(archive) &&
                   !library.archive_read_open_memory(archive, packed.bytes, packed.length) &&
                   find_file(arena, &library, archive, wanted);
    return conclude(&library, archive, is_read, "unpack", diagnostics);
}
