#include "codegen/version.h"

#include "codegen/programs.h"
#include "slicer/cut.h"

Digest version_form(const Slicing *slicing, const Deployment *deployment) {
    Digest digest = digest_number(slicing->architecture, slicing->cut->ip != NULL);
    EACH (segment, slicing->segments) {
        digest = digest_number(digest, segment->id);
        digest = digest_number(digest, deployment_program_id(deployment, segment->program));
        digest = digest_set(digest_number(digest, segment->first_switch_only), segment->after);
    }
    EACH (value, slicing->cut->values)
        if (!stays_in_segment(value))
            digest = digest_set(
                digest_set(digest_number(digest, value->from_first_switch), value->writers),
                value->readers);
    return digest;
}

static Digest digest_names(Digest digest, const Strings *names) {
    EACH (name, *names)
        digest = digest_text(digest, *name);
    return digest;
}

// Unrelated programs can have like layouts, so the names in the segments count too. Their code does
// not, which leaves the version alone when a constant or an entry changes.
int version_choose(const Slicing *slicing, const HeaderLayout *header,
                   const HeaderLayout *previous) {
    Digest digest = header->form;
    EACH (field, header->fields) {
        digest = digest_number(digest_text(digest, field->value.name), field->value.bits);
        digest = digest_number(digest, field->offset);
    }
    for (size_t i = 0; i < slicing->segments.count; i++) {
        const SegmentFacts *facts = &slicing->facts[i];
        digest = digest_names(digest_names(digest, &facts->writes), &facts->tables);
    }
    int version = 1 + (int)(digest % UINT8_MAX);
    return previous && previous->version == version ? 1 + version % UINT8_MAX : version;
}
