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

bool admission_check(const Slicing *slicing, Admission admission, Diagnostics *diagnostics) {
    const Segment *segments = slicing->segments.at;
    EACH (part, slicing->cut->parts)
        EACH (load, part->loads) {
            const CarriedValue *value = &slicing->cut->values.at[load->value];
            int writer = bits_next(value->writers & admission.waived, 0);
            if (writer >= 0 && !value->from_first_switch &&
                !bits_has(admission.waived, part->segment))
                return FAIL(diagnostics, segments[part->segment].place,
                            "segment %d needs %s from segment %d, whose program is not given the "
                            "same packets: let both programs' traffic enter at the same switches",
                            segments[part->segment].id, value->name, segments[writer].id);
        }
    return true;
}
