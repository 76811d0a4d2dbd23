#include "cli/slice_source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/disk.h"
#include "job/job.h"
#include "slicer/auto/auto.h"

static bool read_room(Invocation *call, const char *stages, Estimate *room) {
    *room = (Estimate){1, INFINITY};
    if (!stages)
        return true;
    char *end;
    long free_stages = strtol(stages, &end, 10);
    if (*end || free_stages <= HEADER_HANDLING.stages || free_stages > INT32_MAX)
        return FAIL(call->diagnostics, (Place){0},
                    "--stages takes a whole number above %d, which the header's handling needs",
                    HEADER_HANDLING.stages);
    room->stages = (int)free_stages - HEADER_HANDLING.stages;
    return true;
}

static const Slicing *slice_program(Invocation *call, const Source *source,
                                    const SliceSource *given, FileList *marked) {
    Arena *arena = call->arena;
    P4Options options = {&(Files){.folder = "."}, given->include_folders, given->defines};
    AutoRequest request = {.program = p4_read(arena, source, &options, call->diagnostics),
                           .control = given->control};
    Cutter *cutter;
    Estimate room;
    if (!request.program || !read_room(call, given->stages, &room) ||
        !cutter_create(arena, &request, &cutter, call->diagnostics))
        return NULL;
    if (!cutter)
        return slicer_slice(arena, request.program, call->diagnostics);
    Cuts cuts = cutter_fit(arena, cutter, room);
    *marked = cutter_write(arena, cutter, &cuts, MARKERS_ON_OWN_LINES);
    return cutter_slice(arena, cutter, &cuts, call->diagnostics);
}

static const Slicing *slice_job(Invocation *call, const Source *source, const SliceSource *given,
                                FileList *marked) {
    if (given->include_folders.count || given->defines.count || given->control || given->stages) {
        report_error(call->diagnostics, (Place){0},
                     "with a job, -I, -D, --auto and --stages come from the job file");
        return NULL;
    }
    const Job *job = job_read(call->arena, source, path_folder(call->arena, call->operand),
                              (Strings){0}, call->diagnostics);
    if (job && !job->slicing)
        report_error(call->diagnostics, job_key_place(job, "segments"),
                     "this job has no program to slice");
    if (!job)
        return NULL;
    Files inline_files = {.supplied = job->files.supplied, .index = job->files.index};
    EACH (file, job->auto_marked)
        if (files_have(call->arena, &inline_files, file->name))
            return job->slicing;
    EACH (file, job->auto_marked)
        PUSH(call->arena, marked,
             (File){path_join(call->arena, job->files.folder, file->name), file->bytes,
                    file->length});
    return job->slicing;
}

const Slicing *slice_operand(Invocation *call, const SliceSource *options, FileList *marked) {
    const Source *source = read_operand(call);
    if (!source)
        return NULL;
    bool is_job = source->text[strspn(source->text, " \t\n")] == '{';
    return (is_job ? slice_job : slice_program)(call, source, options, marked);
}

// The file keeps its byte-order mark and line ends.
static Text in_form_of(Arena *arena, const File *old, const File *marked) {
    Text text = {.arena = arena};
    if (string_starts_with(old->bytes, "\xEF\xBB\xBF"))
        text_append_bytes(&text, old->bytes, 3);
    bool has_returns = strstr(old->bytes, "\r\n");
    for (const char *line = marked->bytes; *line;) {
        size_t length = strcspn(line, "\n");
        text_append_bytes(&text, line, length);
        line += length;
        if (*line == '\n')
            text_append(&text, has_returns ? "\r\n" : "\n");
        line += *line == '\n';
    }
    return text;
}

typedef struct {
    char path[PATH_MAX];
    const char *name; // of the new text, beside the file; NULL if it was not begun
} Draft;

// Leaves the cause in errno.
static bool write_draft(Arena *arena, const File *marked, Draft *draft) {
    int descriptor =
        realpath(marked->name, draft->path) ? open(draft->path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    File old;
    struct stat status;
    bool is_read = disk_read_all(arena, descriptor, &old) && fstat(descriptor, &status) == 0;
    close(descriptor);
    if (!is_read)
        return false;
    Text text = in_form_of(arena, &old, marked);
    draft->name = string_format(arena, "%s.%d.new", draft->path, (int)getpid());
    return disk_create_file(draft->name, text.bytes, text.length) &&
           chmod(draft->name, status.st_mode) == 0;
}

// Returns the file that failed, or NULL. None is replaced until all are drafted, since markers in
// only some of them would cut another program.
static const File *replace_files(Arena *arena, const FileList *marked, Draft *drafts) {
    for (size_t i = 0; i < marked->count; i++)
        if (!write_draft(arena, &marked->at[i], &drafts[i]))
            return &marked->at[i];
    for (size_t i = 0; i < marked->count; i++)
        if (rename(drafts[i].name, drafts[i].path) != 0)
            return &marked->at[i];
    return NULL;
}

bool save_markers(Invocation *call, const FileList *marked) {
    if (!marked->count)
        return FAIL(call->diagnostics, (Place){0},
                    "there are no automatic cuts to write: put // @!auto!@ and // @!end!@ around "
                    "the statements of a program on disk");
    Draft *drafts = NEW_ARRAY(call->arena, Draft, marked->count);
    const File *failed = replace_files(call->arena, marked, drafts);
    if (!failed)
        return true;
    report_error(call->diagnostics, (Place){0}, "cannot write '%s': %s", failed->name,
                 strerror(errno));
    for (size_t i = 0; i < marked->count && drafts[i].name; i++)
        remove(drafts[i].name);
    return false;
}
