#include "codegen/programs.h"

#include "slicer/cut.h"

int deployment_program_id(const Deployment *deployment, int program) {
    return deployment->program_ids.count ? deployment->program_ids.at[program] : 1;
}

Admission admission_at(const Deployment *deployment, const Segments *segments,
                       const SwitchSetup *setup) {
    Admission admission = {0};
    for (int index = 0; setup->is_ingress && index < (int)segments->count; index++) {
        int program = segments->at[index].program;
        if (bits_has(setup->left_out, program))
            admission.waived |= bit(index);
        else
            admission.ids |= 1 << (deployment_program_id(deployment, program) - 1);
    }
    return admission;
}

int deployed_ids(const Deployment *deployment, const Segments *segments) {
    return admission_at(deployment, segments, &(SwitchSetup){.is_ingress = true}).ids;
}

static bool fail_dependence(const Slicing *slicing, int segment, Bits others, const char *why,
                            Diagnostics *diagnostics) {
    const Segments *segments = &slicing->segments;
    return FAIL(diagnostics, segments->at[segment].place,
                "segment %d %s segment %d, whose program is not given the same packets: let both "
                "programs' traffic enter at the same switches",
                segments->at[segment].id, why, segments->at[bits_next(others, 0)].id);
}

bool admission_check(const Slicing *slicing, Admission admission, Diagnostics *diagnostics) {
    const Segments *segments = &slicing->segments;
    Bits waived = admission.waived;
    EACH (part, slicing->cut->parts)
        EACH (load, part->loads) {
            const CarriedValue *value = &slicing->cut->values.at[load->value];
            if (!bits_has(waived, part->segment) && !value->from_first_switch &&
                (value->writers & waived))
                return fail_dependence(slicing, part->segment, value->writers & waived,
                                       "needs a value from", diagnostics);
        }
    // A waived segment is finished from the start, so it cannot keep two others in order.
    EACH_BIT (index, waived ? bits_below((int)segments->count) & ~waived : 0) {
        Bits after = segments->at[index].after, kept = after & ~waived;
        EACH_BIT (other, after & ~waived)
            kept |= segments_before(segments, other);
        if (segments_before(segments, index) & ~waived & ~kept)
            return fail_dependence(slicing, index, after & waived, "is kept in order by",
                                   diagnostics);
    }
    return true;
}
