// "segments": a job that plans without a program.
#include <limits.h>
#include <stdlib.h>

#include "job/read/reader.h"

// Reads all but "after", which can name segments further down.
static bool read_segment(const Reader *reader, Field item) {
    static const char *const keys[] = {"id", "after", "needs", "scope", "first_switch_only", NULL};
    Segments *segments = &reader->job->segments;
    Segment segment = {0};
    Field id = field_of(item.value, "id"), tie = field_of(item.value, "first_switch_only");
    if (!field_object(reader, item, keys) ||
        !field_require(reader, id, "each segment has a number of its own") ||
        !field_integer(reader, id, 0, INT_MAX, &segment.id) ||
        !check_own_segment_id(reader, segment.id) ||
        !field_resources(reader, field_of(item.value, "needs"), &segment.needs) ||
        !field_scope(reader, field_of(item.value, "scope"), &segment.scope) ||
        !field_boolean(reader, tie, &segment.first_switch_only))
        return false;
    if (segments_find(segments, segment.id) >= 0)
        return FIELD_FAIL(reader, id, "two segments have the id %d", segment.id);
    PUSH(reader->arena, segments, segment);
    return true;
}

static bool read_predecessors(const Reader *reader, Field after, Segment *segment) {
    for (size_t i = 0; i < field_count(after); i++) {
        int id = 0;
        if (!field_integer(reader, field_item(after, i), 0, INT_MAX, &id))
            return false;
        int index = segments_find(&reader->job->segments, id);
        if (index < 0)
            return FIELD_FAIL(reader, field_item(after, i),
                              "segment %d comes after %d, but there is no segment %d", segment->id,
                              id, id);
        segment->after |= bit(index);
    }
    return true;
}

static bool check_acyclic(const Reader *reader) {
    const Segments *segments = &reader->job->segments;
    Ints cycle = segments_find_cycle(reader->arena, segments);
    if (!cycle.count)
        return true;
    const Segment *first = &segments->at[cycle.at[0]];
    Text chain = {.arena = reader->arena};
    EACH (index, cycle)
        text_printf(&chain, "%d after ", segments->at[*index].id);
    return FAIL(reader->diagnostics, first->place, "the segments' dependencies form a cycle: %s%d",
                text_string(&chain), first->id);
}

static int by_id(const void *a, const void *b) {
    return ((const Segment *)a)->id - ((const Segment *)b)->id;
}

// Into the job's list, which is empty.
static bool read_own_segments(const Reader *reader) {
    Field list = field_top(reader, "segments");
    Segments *segments = &reader->job->segments;
    size_t count = field_count(list);
    if (count == 0 || count > MAX_SEGMENTS)
        return FIELD_FAIL(reader, list, "a job has from 1 to %d segments, not %zu", MAX_SEGMENTS,
                          count);
    int ids[MAX_SEGMENTS];
    for (size_t i = 0; i < count; i++) {
        if (!read_segment(reader, field_item(list, i)))
            return false;
        ids[i] = LAST(*segments).id;
    }
    qsort(segments->at, count, sizeof(Segment), by_id);

    // Searching from the list's own start keeps a large inline topology from being scanned again
    // for each segment.
    const Source *source = reader->job->document->source;
    size_t start = field_place(reader, list).offset;
    Source rest = {source->name, source->text + start, source->length - start};
    JsonDocument part = {&rest, list.value};
    for (size_t i = 0; i < count; i++) {
        json_t *item = field_item(list, i).value;
        Segment *segment = &segments->at[segments_find(segments, ids[i])];
        segment->place = (Place){source, start + json_place(&part, item).offset};
        if (!read_predecessors(reader, field_of(item, "after"), segment))
            return false;
    }
    return check_acyclic(reader);
}

static bool add_segments_of(const Reader *reader, Segments *all) {
    Segments *own = &reader->job->segments;
    *own = (Segments){0};
    if (!read_own_segments(reader))
        return false;
    size_t earlier = all->count;
    if (earlier + own->count > MAX_SEGMENTS)
        return FIELD_FAIL(reader, field_top(reader, "segments"),
                          "a job's programs have at most %d segments in all", MAX_SEGMENTS);
    EACH (segment, *own) {
        segment->id += reader->program->segment_offset;
        segment->after <<= earlier;
        PUSH(reader->arena, all, *segment);
    }
    return true;
}

bool read_segments(const Reader *reader) {
    Segments all = {0};
    for (int id = 1; id <= MAX_PROGRAMS; id++)
        EACH (program, reader->job->programs) {
            Reader own = reader_for(reader, program);
            if (program->id == id && !add_segments_of(&own, &all))
                return false;
        }
    deal_segments(reader->job, &all);
    reader->job->segments = all;
    return true;
}
