#include "tests/slicer/sample.h"

extern const char sample_frame[], sample_tna_frame[];

static void supply(Files *files, const char *name, const char *text) {
    files_supply(test_arena, files, (File){name, text ? text : "", text ? strlen(text) : 0});
}

static const char *frame_for(const Sample *sample) {
    const char *frame = sample->is_tna ? sample_tna_frame : sample_frame;
    for (size_t i = 0; i < COUNT_OF(sample->change) && sample->change[i]; i += 2) {
        const char *found = strstr(frame, sample->change[i]);
        assert_non_null(found);
        frame = string_format(test_arena, "%.*s%s%s", (int)(found - frame), frame,
                              sample->change[i + 1], found + strlen(sample->change[i]));
    }
    return frame;
}

const P4Program *sample_read(Sample sample) {
    test_diagnostics = diagnostics_create(test_arena);
    Files *files = NEW(test_arena, Files);
    supply(files, "top.p4", sample.top);
    supply(files, "locals.p4", sample.locals);
    supply(files, "ingress.p4", sample.ingress);
    supply(files, "egress.p4", sample.egress);
    const char *frame = frame_for(&sample);
    const Source *source = source_create(test_arena, "frame.p4", frame, strlen(frame));
    const P4Program *program =
        p4_read(test_arena, source, &(P4Options){.files = files}, test_diagnostics);
    assert_succeeds(program);
    return program;
}

const Slicing *sample_try_slice(Sample sample) {
    const P4Program *program = sample_read(sample);
    return slicer_slice_across(test_arena, program, sample.between, test_diagnostics);
}

const Slicing *sample_slice(Sample sample) {
    const Slicing *slicing = sample_try_slice(sample);
    assert_succeeds(slicing);
    return slicing;
}
