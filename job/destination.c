#include "job/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/bundle.h"
#include "job/disk.h"
#include "job/rollout/release.h"

// Linux writes files to disk by itself once they are this old.
enum { WRITEBACK_SECONDS = 30 };

struct Destination {
    const char *name; // as the user gave it
    const char *path; // absolute, with symbolic links resolved
    bool exists;
    bool has_placement;  // the old bundle
    Map old_bundle;      // from the names of the files that may be replaced, into `digests`
    VEC(Digest) digests; // of what p4span wrote there, or 0
};

static void add_old_file(Arena *arena, Destination *destination, const char *name, Digest digest) {
    int fresh = (int)destination->digests.count;
    if (!name || map_intern_name(arena, &destination->old_bundle, name, fresh) != fresh)
        return;
    PUSH(arena, &destination->digests, digest);
    add_old_file(arena, destination, path_folder(arena, name), 0);
}

// A bundle is known by its plan, which names all its other files.
static bool list_old_bundle(Arena *arena, Destination *destination, json_t *plan) {
    static const char *const keys[] = {"program", "entries", P4RUNTIME_KEY, BFRT_KEY};
    json_t *switches, *placed;
    const char *status, *id;
    int format;
    if (json_unpack(plan, "{si ss s[] so}", "format", &format, "status", &status, "segments",
                    "switches", &switches) != 0 ||
        format != PLAN_FORMAT)
        return false;
    destination->has_placement = json_object_size(switches);
    add_old_file(arena, destination, PLAN_FILE, 0);
    add_old_file(arena, destination, json_string_value(json_object_get(plan, "bfrt_loader")),
                 digest_text(0, bfrt_loader_text));
    json_object_foreach (switches, id, placed)
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            add_old_file(arena, destination, json_string_value(json_object_get(placed, keys[i])),
                         plan_file_digest(plan, id, keys[i]));
    return true;
}

// NULL if it cannot be read.
static const Source *read_old_file(Arena *arena, const Destination *destination, const char *name) {
    return files_read(arena, &(Files){.folder = destination->path}, name, (Place){0},
                      diagnostics_create(arena));
}

static bool find_old_bundle(Arena *arena, Destination *destination) {
    Arena *scratch = json_scratch_create(arena);
    const Source *source = read_old_file(scratch, destination, PLAN_FILE);
    const JsonDocument *plan =
        source ? stored_plan_parse(scratch, source, diagnostics_create(scratch)) : NULL;
    bool is_bundle = plan && list_old_bundle(arena, destination, plan->root);
    arena_destroy(scratch);
    return is_bundle;
}

// Swapping that folder would leave the user's shell in one that no longer exists.
static bool holds_working_folder(Arena *arena, const char *path) {
    char working[PATH_MAX];
    return getcwd(working, sizeof working) &&
           string_starts_with(string_format(arena, "%s/", working),
                              string_format(arena, "%s/", path));
}

// As realpath, but the last steps of the path need not exist yet.
static const char *resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return string_format(arena, "%s", resolved);
    const char *parent = errno == ENOENT && *path && !string_equal(path, ".")
                             ? resolve(arena, path_folder(arena, path))
                             : NULL;
    if (!parent)
        return NULL;
    const char *last_step = basename(arena_copy(arena, path, strlen(path) + 1));
    const char *joined = path_simplify(arena, path_join(arena, parent, last_step));
    // After a ".." step, the path can exist again.
    return realpath(joined, resolved) ? string_format(arena, "%s", resolved) : joined;
}

// Returns NULL, or why the folder cannot take a bundle.
static const char *inspect(Arena *arena, Destination *destination) {
    const char *resolved = destination->path = resolve(arena, destination->name);
    if (!resolved)
        return strerror(errno);
    struct stat status;
    destination->exists = lstat(resolved, &status) == 0;
    if (!destination->exists)
        return NULL;
    if (S_ISLNK(status.st_mode))
        return "it is a link to nothing";
    if (!S_ISDIR(status.st_mode))
        return "it is a file, not a folder";
    if (!disk_is_empty_folder(resolved) && !find_old_bundle(arena, destination))
        return "it is not empty and is not a bundle; name a new folder";
    if (holds_working_folder(arena, resolved))
        return "a bundle replaces its folder, and you are inside that one; name a new folder";
    return NULL;
}

const Destination *destination_open(Arena *arena, const char *path, Diagnostics *diagnostics) {
    Destination *destination = NEW(arena, Destination);
    destination->name = path;
    const char *objection = inspect(arena, destination);
    if (!objection)
        return destination;
    report_error(diagnostics, (Place){0}, "cannot write the bundle to '%s': %s", path, objection);
    return NULL;
}

// The new bundle is built in a folder beside the destination, and the two then change places.
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Destination *destination;
    DiskEntries old_entries;
    const char *workshop; // holds `staged`, and afterwards the old folder
    const char *staged;
    const char *why_kept; // NULL if the old bundle may go
} Swap;

static bool fail_with_errno(const Swap *swap, const char *doing) {
    int cause = errno;
    report_error(swap->diagnostics, (Place){0}, "cannot write the bundle to '%s': %s%s%s",
                 swap->destination->name, doing, strerror(cause),
                 cause == EBUSY || cause == EXDEV ? "; for a mount point, name a folder inside it"
                                                  : "");
    swap->diagnostics->is_fault = cause == ENOSPC || cause == EDQUOT || cause == EIO;
    return false;
}

static bool is_replaced(const Swap *swap, const DiskEntry *entry) {
    return map_get_name(&swap->destination->old_bundle, entry->name) >= 0;
}

static bool check_inputs_survive(const Swap *swap, const Strings *inputs) {
    Map replaced = {0};
    EACH (entry, swap->old_entries) {
        uint64_t identity[] = {entry->status.st_dev, entry->status.st_ino};
        if (is_replaced(swap, entry))
            map_intern(swap->arena, &replaced, identity, sizeof identity, 0);
    }
    EACH (input, *inputs) {
        struct stat status;
        if (!replaced.count || stat(*input, &status) != 0)
            continue;
        uint64_t identity[] = {status.st_dev, status.st_ino};
        if (map_get(&replaced, identity, sizeof identity) >= 0)
            return FAIL(swap->diagnostics, (Place){0},
                        "cannot write the bundle to '%s': that would replace '%s', which the job "
                        "reads",
                        swap->destination->name, *input);
    }
    return true;
}

// The texts that several of the old files share, so that each is digested twice at most.
typedef struct {
    Arena *arena;
    Map by_digest;
    Strings texts; // NULL for one that has been met only once
} SharedTexts;

static bool has_digest(SharedTexts *shared, const Source *source, Digest digest) {
    int fresh = (int)shared->texts.count;
    int index = map_intern(shared->arena, &shared->by_digest, &digest, sizeof digest, fresh);
    if (index == fresh)
        PUSH(shared->arena, &shared->texts, NULL);
    else if (shared->texts.at[index])
        return string_equal(source->text, shared->texts.at[index]);
    if (digest_text(0, source->text) != digest)
        return false;
    if (index < fresh)
        shared->texts.at[index] = string_copy(shared->arena, source->text, source->length);
    return true;
}

static bool is_edited(const Swap *swap, SharedTexts *shared, const DiskEntry *entry) {
    const Destination *destination = swap->destination;
    int index = map_get_name(&destination->old_bundle, entry->name);
    if (index < 0 || !destination->digests.at[index])
        return false;
    Arena *scratch = arena_child(swap->arena);
    const Source *source = read_old_file(scratch, destination, entry->name);
    bool differs = !source || !has_digest(shared, source, destination->digests.at[index]);
    arena_destroy(scratch);
    return differs;
}

// NULL unless the old bundle has something that the new one does not make up for.
static const char *reason_to_keep(const Swap *swap, const FileList *bundle) {
    if (swap->destination->has_placement && !plan_file_has_placement(bundle->at[0]))
        return "the new one has no placement";
    const char *reason = NULL;
    SharedTexts shared = {.arena = arena_child(swap->arena)};
    EACH (entry, swap->old_entries)
        if (!reason && is_edited(swap, &shared, entry))
            reason = string_format(swap->arena, "its '%s' has been edited", entry->name);
    arena_destroy(shared.arena);
    return reason;
}

static bool stage_bundle(const Swap *swap, const FileList *bundle) {
    const char *made = "";
    EACH (file, *bundle) {
        const char *path = path_join(swap->arena, swap->staged, file->name);
        const char *folder = path_folder(swap->arena, path);
        if ((!string_equal(folder, made) && !disk_make_folders(swap->arena, folder)) ||
            !disk_create_file(path, file->bytes, file->length))
            return fail_with_errno(swap, "");
        made = folder;
    }
    return true;
}

// Hard links put the user's files in the new folder without taking them from the old one.
static bool stage_users_file(const Swap *swap, const DiskEntry *entry) {
    const char *from = path_join(swap->arena, swap->destination->path, entry->name);
    const char *to = path_join(swap->arena, swap->staged, entry->name);
    bool is_kept = disk_make_folders(swap->arena, path_folder(swap->arena, to)) &&
                   (S_ISDIR(entry->status.st_mode)
                        ? mkdir(to, entry->status.st_mode & ALLPERMS) == 0 || errno == EEXIST
                        : linkat(AT_FDCWD, from, AT_FDCWD, to, 0) == 0);
    if (is_kept)
        return true;
    if (errno == EEXIST)
        return FAIL(swap->diagnostics, (Place){0},
                    "cannot write the bundle to '%s': that would replace your file '%s'",
                    swap->destination->name, entry->name);
    return fail_with_errno(swap, string_format(swap->arena, "keeping '%s': ", entry->name));
}

static bool stage_users_files(const Swap *swap) {
    Strings kept = {0};
    EACH (entry, swap->old_entries) {
        if (is_replaced(swap, entry))
            continue;
        if (!stage_users_file(swap, entry))
            return false;
        if (!S_ISDIR(entry->status.st_mode))
            PUSH(swap->arena, &kept, entry->name);
    }
    if (kept.count)
        report_warning(swap->diagnostics, (Place){0},
                       "'%s' keeps files of yours, which may not match the new plan: '%s'%s",
                       swap->destination->name, kept.at[0],
                       kept.count > 1 ? string_format(swap->arena, " and %zu more", kept.count - 1)
                                      : "");
    return true;
}

// Returns where the old folder now is, or NULL.
static const char *exchange(const Swap *swap) {
    const char *path = swap->destination->path;
    if (renameat2(AT_FDCWD, swap->staged, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return swap->staged;
    if (errno != EINVAL && errno != ENOSYS)
        return NULL;
    // NFS and some others cannot exchange, so there the folder is missing for an instant.
    const char *aside = path_join(swap->arena, swap->workshop, "old");
    if (rename(path, aside) != 0)
        return NULL;
    if (rename(swap->staged, path) == 0)
        return aside;
    int cause = errno;
    rename(aside, path);
    errno = cause;
    return NULL;
}

// Makes the first of DIR~1, DIR~2 and so on that is free, or returns NULL.
static const char *claim_backup(const Swap *swap) {
    for (int number = 1;; number++) {
        const char *path = string_format(swap->arena, "%s~%d", swap->destination->path, number);
        if (mkdir(path, S_IRWXU) == 0)
            return path;
        if (errno != EEXIST)
            return NULL;
    }
}

static void keep_old_bundle(const Swap *swap, const char *old) {
    const char *backup = claim_backup(swap);
    report_warning(swap->diagnostics, (Place){0}, "the earlier bundle is kept as '%s', since %s",
                   backup && rename(old, backup) == 0 ? backup : old, swap->why_kept);
}

// A younger bundle may not be on the disk either, and flushing it would only make it slow to
// delete.
static bool has_stored_bundle_to_lose(const Swap *swap) {
    struct stat status;
    return swap->destination->has_placement && !swap->why_kept &&
           stat(path_join(swap->arena, swap->destination->path, PLAN_FILE), &status) == 0 &&
           llabs(time(NULL) - status.st_mtime) >= WRITEBACK_SECONDS;
}

static bool put_in_place(const Swap *swap) {
    const Destination *destination = swap->destination;
    struct stat status;
    if (!destination->exists)
        return rename(swap->staged, destination->path) == 0 || fail_with_errno(swap, "");
    if (stat(destination->path, &status) != 0 || chmod(swap->staged, status.st_mode & ALLPERMS))
        return fail_with_errno(swap, "");
    if (has_stored_bundle_to_lose(swap) && !disk_flush(swap->staged))
        return fail_with_errno(swap, "");
    const char *old = exchange(swap);
    if (!old)
        return fail_with_errno(swap, "");
    if (swap->why_kept)
        keep_old_bundle(swap, old);
    else
        disk_remove_listed(swap->arena, old, &swap->old_entries);
    return true;
}

static bool stage_and_swap(Swap *swap, const FileList *bundle) {
    const char *parent = path_folder(swap->arena, swap->destination->path);
    char *pattern = (char *)string_format(swap->arena, "%s/.p4span-XXXXXX", parent);
    if (!disk_make_folders(swap->arena, parent) || !(swap->workshop = mkdtemp(pattern)))
        return fail_with_errno(swap, "making a folder beside it: ");
    swap->staged = path_join(swap->arena, swap->workshop, "new");
    bool is_done = stage_bundle(swap, bundle) && stage_users_files(swap) && put_in_place(swap);
    if (!is_done)
        disk_remove_folder(swap->arena, swap->staged);
    rmdir(swap->workshop);
    return is_done;
}

bool destination_write(Arena *arena, const Destination *destination, const FileList *bundle,
                       const Strings *inputs, Diagnostics *diagnostics) {
    Swap swap = {.arena = arena, .diagnostics = diagnostics, .destination = destination};
    if (destination->exists && !disk_list(arena, destination->path, &swap.old_entries))
        return fail_with_errno(&swap, "");
    if (!check_inputs_survive(&swap, inputs))
        return false;
    swap.why_kept = reason_to_keep(&swap, bundle);
    // A signal waits until there is no half-made folder to leave behind.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool is_done = stage_and_swap(&swap, bundle);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_done;
}
