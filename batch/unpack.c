#include "batch/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/lazy_library.h"
#include "job/bundle.h"

#define ARCHIVE_FUNCTIONS(X)                                                                       \
    X(archive_read_new)                                                                            \
    X(archive_read_support_filter_gzip)                                                            \
    X(archive_read_support_format_tar)                                                             \
    X(archive_read_open_memory)                                                                    \
    X(archive_read_next_header)                                                                    \
    X(archive_read_data)                                                                           \
    X(archive_read_free)                                                                           \
    X(archive_entry_pathname)                                                                      \
    X(archive_entry_filetype)                                                                      \
    X(archive_entry_size)
LAZY_LIBRARY(Library, library_load, "libarchive.so.13", ARCHIVE_FUNCTIONS)

static const char DAMAGED[] = "it is damaged";

static const char *read_entry(Arena *arena, const Library *library, struct archive *archive,
                              struct archive_entry *entry, FileList *bundle) {
    const char *written = library->archive_entry_pathname(entry);
    const char *name = path_simplify(arena, written ? written : "/");
    if (*name == '/' || string_starts_with(name, "../"))
        return "it has a file outside its folder";
    la_int64_t size = library->archive_entry_size(entry);
    if (library->archive_entry_filetype(entry) != AE_IFREG || size > MAX_FILE_BYTES)
        return "it holds something other than a bundle's files";
    char *bytes = arena_allocate(arena, size + 1, 1);
    PUSH(arena, bundle, (File){name, bytes, size});
    return library->archive_read_data(archive, bytes, size) == size ? NULL : DAMAGED;
}

static const char *read_entries(Arena *arena, const Library *library, File packed,
                                FileList *bundle) {
    struct archive *archive = library->archive_read_new();
    library->archive_read_support_filter_gzip(archive);
    library->archive_read_support_format_tar(archive);
    int status = library->archive_read_open_memory(archive, packed.bytes, packed.length);
    const char *failure = NULL;
    struct archive_entry *entry;
    while (!failure && status == ARCHIVE_OK &&
           (status = library->archive_read_next_header(archive, &entry)) == ARCHIVE_OK)
        failure = read_entry(arena, library, archive, entry, bundle);
    library->archive_read_free(archive);
    return failure || status == ARCHIVE_EOF ? failure : DAMAGED;
}

bool unpack_bundle(Arena *arena, File archive, FileList *bundle, Diagnostics *diagnostics) {
    Library library;
    const char *failure = library_load(arena, &library);
    if (!failure)
        failure = read_entries(arena, &library, archive, bundle);
    if (!failure && (!bundle->count || !string_equal(bundle->at[0].name, PLAN_FILE)))
        failure = "it does not start with " PLAN_FILE;
    if (failure)
        report_fault(diagnostics, "cannot unpack the server's bundle: %s", failure);
    return !failure;
}
