#include "job/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/lazy_library.h"
#include "job/bundle.h"

// clang-format off
#define ARCHIVE_FUNCTIONS(X)                                                                       \
    X(archive_error_string) X(archive_free) X(archive_entry_new) X(archive_entry_free)             \
    X(archive_entry_set_pathname) X(archive_entry_set_mode) X(archive_entry_set_size)              \
    X(archive_entry_pathname) X(archive_entry_size) X(archive_entry_filetype)                      \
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

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *only; // the one name to look for, or NULL
    FileList *files;
    Library library;
    struct archive *archive;
    size_t total_bytes;
} Unpacker;

static bool refuse(Diagnostics *diagnostics, const char *why) {
    report_fault(diagnostics, "cannot unpack the bundle: %s", why);
    return false;
}

static bool read_entry(Unpacker *unpacker, struct archive_entry *entry) {
    const Library *library = &unpacker->library;
    const char *written = library->archive_entry_pathname(entry);
    const char *name = path_simplify(unpacker->arena, written ? written : "/");
    if (unpacker->only && !string_equal(name, unpacker->only))
        return true;
    if (*name == '/' || string_starts_with(name, "../") ||
        library->archive_entry_filetype(entry) != AE_IFREG)
        return refuse(unpacker->diagnostics, "it holds something other than a bundle's files");
    size_t size = library->archive_entry_size(entry);
    if (size > MAX_BUNDLE_BYTES - unpacker->total_bytes)
        return refuse(unpacker->diagnostics,
                      string_format(unpacker->arena, "it is larger than the limit of %zu GiB",
                                    MAX_BUNDLE_BYTES >> 30));
    unpacker->total_bytes += size;
    char *bytes = arena_allocate(unpacker->arena, size + 1, 1);
    PUSH(unpacker->arena, unpacker->files, (File){name, bytes, size});
    return library->archive_read_data(unpacker->archive, bytes, size) == (la_ssize_t)size;
}

static bool read_entries(Unpacker *unpacker) {
    while (!unpacker->only || !unpacker->files->count) {
        struct archive_entry *entry;
        int code = unpacker->library.archive_read_next_header(unpacker->archive, &entry);
        if (code != ARCHIVE_OK || !read_entry(unpacker, entry))
            return code == ARCHIVE_EOF;
    }
    return true;
}

static bool unpack(Unpacker *unpacker, File packed) {
    Library *library = &unpacker->library;
    if (!load(library, unpacker->diagnostics))
        return false;
    struct archive *archive = unpacker->archive = library->archive_read_new();
    bool is_read = archive && !library->archive_read_support_filter_gzip(archive) &&
                   !library->archive_read_support_format_tar(archive) &&
                   !library->archive_read_open_memory(archive, packed.bytes, packed.length) &&
                   read_entries(unpacker);
    return conclude(library, archive, is_read, "unpack", unpacker->diagnostics);
}

bool archive_unpack(Arena *arena, File packed, FileList *bundle, Diagnostics *diagnostics) {
    return unpack(&(Unpacker){arena, diagnostics, .files = bundle}, packed) &&
           ((bundle->count && string_equal(bundle->at[0].name, PLAN_FILE)) ||
            refuse(diagnostics, "it does not start with " PLAN_FILE));
}

bool archive_extract(Arena *arena, File packed, File *wanted, Diagnostics *diagnostics) {
    FileList found = {0};
    if (!unpack(&(Unpacker){arena, diagnostics, wanted->name, .files = &found}, packed))
        return false;
    if (found.count)
        *wanted = found.at[0];
    return true;
}
