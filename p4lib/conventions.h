// What programs mean by the names that they choose.
#pragma once

#include <strings.h>

#include "base/base.h"

// Whether a field of that name counts a packet's hops down.
static inline bool p4_names_ttl(const char *field) {
    static const char *const starts[] = {"ttl",  "hop_lim",      "hoplim",
                                         "hlim", "time_to_live", "timetolive"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(field, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}
