// "traffic".
#include "job/reader.h"

static bool read_flow(const Reader *reader, Field item) {
    static const char *const keys[] = {"from", "to", NULL};
    Field from = field_of(item.value, "from"), to = field_of(item.value, "to");
    Flow flow = {0};
    if (!field_object(reader, item, keys) ||
        !field_require(reader, from, "name the switches where this traffic enters") ||
        !field_require(reader, to, "name the switches where this traffic leaves") ||
        !select_switches(reader, from, &flow.from) || !select_switches(reader, to, &flow.to))
        return false;
    PUSH(reader->arena, &reader->job->traffic.flows, flow);
    return true;
}

bool read_traffic(const Reader *reader) {
    Field list = field_top(reader, "traffic");
    for (size_t i = 0; i < field_count(list); i++)
        if (!read_flow(reader, field_item(list, i)))
            return false;
    return field_count(list) ||
           FIELD_FAIL(reader, list, "\"traffic\" is empty, so there is no path to plan for");
}
