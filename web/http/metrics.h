// Counts of requests, for GET /metrics.
#pragma once

#include "web/http/routes.h"

typedef struct Metrics Metrics;

Metrics *metrics_create(Arena *arena);
// `route` is NULL for a request that matched none. Any thread may call this.
void metrics_count(Metrics *metrics, const Route *route, int status, double seconds);
