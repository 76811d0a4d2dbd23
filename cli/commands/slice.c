#include "cli/cli.h"
#include "cli/slice_source.h"
#include "job/to_json.h"

enum { INCLUDE, DEFINE, JSON, AUTO, STAGES, WRITE };

static json_t *strings_to_json(const Strings *strings) {
    json_t *list = json_array();
    EACH (string, *strings)
        json_array_append_new(list, text_to_json(*string));
    return list;
}

static json_t *dependencies_to_json(const Slicing *slicing, const SegmentFacts *facts) {
    json_t *list = json_array();
    EACH (dependency, facts->dependencies)
        json_array_append_new(
            list, json_pack("{si sb so*}", "after", slicing->segments.at[dependency->after].id,
                            "declared", dependency->is_declared, "reason",
                            dependency->reason ? text_to_json(dependency->reason) : NULL));
    return list;
}

static json_t *estimate_to_json(Estimate estimate) {
    return json_pack("{si so}", "stage", estimate.stages, "memory",
                     number_to_json(estimate.memory));
}

static json_t *sliced_segment_to_json(const Slicing *slicing, int index) {
    const SegmentFacts *facts = &slicing->facts[index];
    json_t *segment = segment_to_json(&slicing->segments, index);
    place_into_json(segment, slicing->segments.at[index].place);
    json_object_set_new(segment, "estimate", estimate_to_json(facts->estimate));
    json_object_set_new(segment, "reads", strings_to_json(&facts->reads));
    json_object_set_new(segment, "writes", strings_to_json(&facts->writes));
    json_object_set_new(segment, "tables", strings_to_json(&facts->tables));
    json_object_set_new(segment, "state", strings_to_json(&facts->state));
    json_object_set_new(segment, "dependencies", dependencies_to_json(slicing, facts));
    if (facts->tie)
        json_object_set_new(segment, "tie", diagnostic_to_json(facts->tie));
    return segment;
}

static json_t *slicing_to_json(const Slicing *slicing) {
    json_t *segments = json_array(), *carried = json_array();
    for (size_t index = 0; index < slicing->segments.count; index++)
        json_array_append_new(segments, sliced_segment_to_json(slicing, (int)index));
    EACH (value, slicing->carried)
        json_array_append_new(
            carried, json_pack("{so si sb so so}", "name", text_to_json(value->name), "bits",
                               value->bits, "from_first_switch", value->from_first_switch,
                               "writers", segment_ids_to_json(&slicing->segments, value->writers),
                               "readers", segment_ids_to_json(&slicing->segments, value->readers)));
    return json_pack("{so so so so sb sb}", "segments", segments, "carried", carried, "unsliced",
                     estimate_to_json(slicing->unsliced), "header_handling",
                     estimate_to_json(HEADER_HANDLING), "can_drop", slicing->dropping != 0,
                     "can_change_packets", slicing->changing != 0);
}

static void say_names(Invocation *call, const char *label, const Strings *names) {
    if (names->count)
        say_row(call, label, "%s", listed(call->arena, names, names->count));
}

static void say_segment(Invocation *call, const Slicing *slicing, size_t index) {
    Arena *arena = call->arena;
    const Segments *segments = &slicing->segments;
    const Segment *segment = &segments->at[index];
    const SegmentFacts *facts = &slicing->facts[index];
    say(call, "Segment %d (%s)", segment->id, place_name(arena, segment->place));
    bool is_estimated = bits_has(slicing->estimated, (int)index);
    say_row(call, "needs", "%s%s", resource_list(arena, &segment->needs),
            is_estimated ? " (estimated)" : "");
    if (!is_estimated)
        say_row(call, "estimate", "stage %d, memory %g", facts->estimate.stages,
                facts->estimate.memory);
    if (segment->after)
        say_row(call, "after", "%s", segment_list(arena, segments, segment->after));
    EACH (dependency, facts->dependencies)
        if (!dependency->is_declared)
            say_row(call, "", "%d was added: %s", segments->at[dependency->after].id,
                    dependency->reason);
    say_names(call, "reads", &facts->reads);
    say_names(call, "writes", &facts->writes);
    say_names(call, "tables", &facts->tables);
    say_names(call, "state", &facts->state);
    if (facts->state.count || segment->scope != SCOPE_LOCAL)
        say_row(call, "scope", "%s", scope_name(segment->scope));
    if (segment->together)
        say_row(call, "stays with", "%s", segment_list(arena, segments, segment->together));
    if (segment->first_switch_only)
        say_row(call, "tied", "to the first switch");
    if (facts->tie)
        say_diagnostic(call, facts->tie);
    say_blank_line(call);
}

static void say_carried(Invocation *call, const Slicing *slicing) {
    say(call, "Carried between switches%s", slicing->carried.count ? "" : ": only the bitmap");
    int name_columns = 0;
    EACH (value, slicing->carried)
        name_columns = MAX(name_columns, (int)strlen(value->name));
    EACH (value, slicing->carried)
        say(call, "  %-*s  %3d %-4s  from %s%s%s to %s", name_columns, value->name, value->bits,
            value->bits == 1 ? "bit" : "bits", value->from_first_switch ? "the first switch" : "",
            value->from_first_switch && value->writers ? " and " : "",
            segment_list(call->arena, &slicing->segments, value->writers),
            value->readers ? segment_list(call->arena, &slicing->segments, value->readers)
                           : "the end of the path");
}

static void say_slicing(Invocation *call, const Slicing *slicing) {
    if (!slicing->segments.count) {
        say(call, "%s is valid and has no segments.", call->operand);
        say(call, "Mark each one from // @!slice, N!@ to // @!end, N!@, or all from // @!auto!@ to "
                  "// @!end!@.");
        return;
    }
    for (size_t index = 0; index < slicing->segments.count; index++)
        say_segment(call, slicing, index);
    say_carried(call, slicing);
    say_blank_line(call);
    say(call, "On one switch, the segments would need about stage %d, memory %g.",
        slicing->unsliced.stages, slicing->unsliced.memory);
    say(call, "The header's handling takes at most stage %d, memory %g on each switch.",
        HEADER_HANDLING.stages, HEADER_HANDLING.memory);
}

static ExitStatus run_slice(Invocation *call) {
    SliceSource source = {.include_folders = call->values[INCLUDE],
                          .defines = call->values[DEFINE],
                          .control = option_value(call, AUTO),
                          .stages = option_value(call, STAGES)};
    FileList marked = {0};
    const Slicing *slicing = slice_operand(call, &source, &marked);
    bool writes = option_value(call, WRITE);
    if (!slicing || (writes && !save_markers(call, &marked)))
        return failure_status(call);
    if (option_value(call, JSON)) {
        say_json(call, slicing_to_json(slicing));
        return EXIT_DONE;
    }
    say_slicing(call, slicing);
    for (size_t i = 0; writes && i < marked.count; i++)
        say(call, "Wrote the markers into %s.", marked.at[i].name);
    return EXIT_DONE;
}

const Command SLICE_COMMAND = {
    .name = "slice",
    .operand = "PROGRAM.p4|JOB.json",
    .usage = "[-I DIR] [-D NAME[=VALUE]] [--auto CONTROL] [--stages N] [--write] [--json]",
    .summary = "Show a program's segments, their dependencies and the values they pass on.",
    .details = "Shows what each segment needs, reads and writes, the dependencies that its\n"
               "markers leave out, and the values that would travel between switches.\n"
               "Code from @!auto!@ to @!end!@ is cut to suit the job's network or, given only\n"
               "the program, into segments as small as they can be.",
    .example = "p4span slice examples/classifier/classifier.p4",
    .options = {[INCLUDE] = {"include", 'I', "DIR", "also look there for #include files"},
                [DEFINE] = {"define", 'D', "NAME[=VALUE]", "define a preprocessor macro"},
                [AUTO] = {"auto", 0, "CONTROL", "cut all of that control but its forwarding"},
                [STAGES] = {"stages", 0, "N", "cut for switches that have N stages free"},
                [WRITE] = {"write", 0, NULL,
                           "save automatic cuts in the program, as ordinary markers"},
                [JSON] = {"json", 0, NULL, "print JSON"}},
    .run = run_slice,
};
