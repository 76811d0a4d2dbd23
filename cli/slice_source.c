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
    EACH (file, job->auto_marked)
        if (!files_have(call->arena,
                        &(Files){.supplied = job->files.supplied, .index = job->files.index},
                        file->name))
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

// Leaves the cause in errno. The file is replaced whole or not at all.
static bool save(Arena *arena, const File *marked) {
    char path[PATH_MAX];
    int descriptor = realpath(marked->name, path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    File old;
    struct stat status;
    bool is_read = disk_read_all(arena, descriptor, &old) && fstat(descriptor, &status) == 0;
    close(descriptor);
    if (!is_read)
        return false;
    Text text = in_form_of(arena, &old, marked);
    const char *draft = string_format(arena, "%s.%d.new", path, (int)getpid());
    if (disk_create_file(draft, text.bytes, text.length) && chmod(draft, status.st_mode) == 0 &&
        rename(draft, path) == 0)
        return true;
    int cause = errno;
    remove(draft);
    errno = cause;
    return false;
}

bool save_markers(Invocation *call, const FileList *marked) {
    if (!marked->count)
        return FAIL(call->diagnostics, (Place){0},
                    "there are no automatic cuts to write: put // @!auto!@ and // @!end!@ around "
                    "the statements of a program on disk");
    EACH (file, *marked)
        if (!save(call->arena, file))
            return FAIL(call->diagnostics, (Place){0}, "cannot write '%s': %s", file->name,
                        strerror(errno));
    return true;
}
