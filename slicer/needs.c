// Estimates each segment's needs, with the copies that generated code makes around it.
#include "slicer/analysis.h"
#include "slicer/estimate.h"

// Some residents have to be copied into the header after a store.
static bool copies_any(const Cut *cut, const Transfers *transfers, bool are_stores) {
    EACH (transfer, *transfers) {
        const Resident *resident = cut_resident(cut, transfer->value);
        if (!resident || (are_stores && resident->is_copied))
            return true;
    }
    return false;
}

// Each copy through the state waits for the one before it.
static int stages_of_copies(const Analysis *analysis, int segment) {
    const Cut *cut = analysis->cut;
    bool captures = false, loads = false, stores = false, decides = false;
    EACH (site, cut->sites)
        captures |= bits_has(site->segments, segment) &&
                    (site->reached != NONE || copies_any(cut, &site->captures, false));
    EACH (part, cut->parts) {
        loads |= part->segment == segment && copies_any(cut, &part->loads, false);
        stores |= part->segment == segment &&
                  (copies_any(cut, &part->stores, true) || part->leaves_by != NONE);
        decides |= part->segment == segment && part->condition;
    }
    return captures + loads + stores + decides;
}

static Estimate estimate_segments(const Analysis *analysis, Estimator *estimator, Bits segments) {
    estimator_reset(estimator);
    EACH (unit, analysis->units)
        if (bits_has(segments, unit->region.segment))
            estimator_add(estimator,
                          unit->decides == NONE ? unit->region.extent.first_step
                                                : unit->region.extent.end_step - 1,
                          unit->region.extent.end_step);
    return estimator_result(estimator);
}

void estimate_needs(Analysis *analysis) {
    Slicing *slicing = analysis->slicing;
    Estimator *estimator = estimator_create(analysis->scratch, analysis->trace);
    slicing->unsliced =
        estimate_segments(analysis, estimator, bits_below((int)slicing->segments.count));
    EACH (segment, slicing->segments) {
        int index = (int)(segment - slicing->segments.at);
        Estimate *estimate = &slicing->facts[index].estimate;
        *estimate = estimate_segments(analysis, estimator, bit(index));
        estimate->stages += stages_of_copies(analysis, index);
        if (segment->needs.count)
            continue;
        slicing->estimated |= bit(index);
        resources_add(analysis->arena, &segment->needs, "stage", estimate->stages);
        resources_add(analysis->arena, &segment->needs, "memory", estimate->memory);
    }
}
