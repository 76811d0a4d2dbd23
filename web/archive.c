#include "web/archive.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t append_block(struct archive *archive __attribute__((unused)), void *packed,
                               const void *bytes, size_t length) {
    text_append_bytes(packed, bytes, length);
    return (la_ssize_t)length;
}

static bool add_file(struct archive *archive, const File *file) {
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    archive_entry_set_pathname(entry, file->name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)file->length);
    bool is_added = archive_write_header(archive, entry) == ARCHIVE_OK &&
                    archive_write_data(archive, file->bytes, file->length) >= 0;
    archive_entry_free(entry);
    return is_added;
}

static bool write_archive(struct archive *archive, const FileList *files, Text *packed) {
    if (archive_write_set_format_pax_restricted(archive) != ARCHIVE_OK ||
        archive_write_add_filter_gzip(archive) != ARCHIVE_OK ||
        archive_write_set_filter_option(archive, "gzip", "timestamp", NULL) != ARCHIVE_OK ||
        archive_write_set_bytes_in_last_block(archive, 1) != ARCHIVE_OK ||
        archive_write_open(archive, packed, NULL, append_block, NULL) != ARCHIVE_OK)
        return false;
    EACH (file, *files)
        if (!add_file(archive, file))
            return false;
    return archive_write_close(archive) == ARCHIVE_OK;
}

bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics) {
    struct archive *archive = archive_write_new();
    bool is_packed = archive && write_archive(archive, files, packed);
    if (!is_packed) {
        const char *cause = archive ? archive_error_string(archive) : NULL;
        report_fault(diagnostics, "cannot pack the bundle: %s", cause ? cause : "out of memory");
    }
    archive_write_free(archive);
    return is_packed;
}
