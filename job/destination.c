#include "job/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/bundle.h"
#include "job/disk.h"

struct Destination {
    const char *name; // as the user gave it
    const char *path; // absolute, with symbolic links resolved
    bool exists;
    Map old_bundle; // the names of the files that may be replaced
};

static bool is_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    struct dirent *entry;
    while ((entry = readdir(folder)) &&
           (string_equal(entry->d_name, ".") || string_equal(entry->d_name, "..")))
        ;
    closedir(folder);
    return !entry;
}

static void add_old_file(Arena *arena, Destination *destination, const char *name) {
    if (!name)
        return;
    map_intern_name(arena, &destination->old_bundle, name, 0);
    map_intern_name(arena, &destination->old_bundle, path_folder(arena, name), 0);
}

// A bundle is known by its plan, which names all its other files.
static bool find_old_bundle(Arena *arena, Destination *destination) {
    json_t *plan = json_load_file(path_join(arena, destination->path, PLAN_FILE), 0, NULL);
    json_t *switches, *placed;
    const char *status, *id;
    int format;
    bool is_plan = json_unpack(plan, "{si ss s[] so}", "format", &format, "status", &status,
                               "segments", "switches", &switches) == 0 &&
                   format == PLAN_FORMAT;
    if (is_plan) {
        add_old_file(arena, destination, PLAN_FILE);
        add_old_file(arena, destination, json_string_value(json_object_get(plan, "bfrt_loader")));
        static const char *const keys[] = {"program", "entries", P4RUNTIME_KEY, BFRT_KEY};
        json_object_foreach (switches, id, placed)
            for (size_t i = 0; i < COUNT_OF(keys); i++)
                add_old_file(arena, destination,
                             json_string_value(json_object_get(placed, keys[i])));
    }
    json_decref(plan);
    return is_plan;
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
    if (!is_empty_folder(resolved) && !find_old_bundle(arena, destination))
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

static bool put_in_place(const Swap *swap) {
    const Destination *destination = swap->destination;
    struct stat status;
    if (!destination->exists)
        return rename(swap->staged, destination->path) == 0 || fail_with_errno(swap, "");
    if (stat(destination->path, &status) != 0 || chmod(swap->staged, status.st_mode & ALLPERMS))
        return fail_with_errno(swap, "");
    const char *old = exchange(swap);
    if (!old)
        return fail_with_errno(swap, "");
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
    // A signal waits until there is no half-made folder to leave behind.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool is_done = stage_and_swap(&swap, bundle);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_done;
}
