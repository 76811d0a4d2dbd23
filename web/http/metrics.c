// Prometheus's text format. No label holds a client's text, so the series are few.
#include "web/http/metrics.h"

#include <inttypes.h>

static const double BUCKETS[] = {0.001, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60};

typedef struct {
    const Route *route;
    int status;
    int64_t count, within[COUNT_OF(BUCKETS)];
    double seconds;
} Series;

struct Metrics {
    Arena *arena;
    pthread_mutex_t lock;
    VEC(Series) series;
};

Metrics *metrics_create(Arena *arena) {
    Metrics *metrics = NEW(arena, Metrics);
    *metrics = (Metrics){.arena = arena_child(arena), .lock = PTHREAD_MUTEX_INITIALIZER};
    return metrics;
}

static Series *find_series(Metrics *metrics, const Route *route, int status) {
    EACH (series, metrics->series)
        if (series->route == route && series->status == status)
            return series;
    PUSH(metrics->arena, &metrics->series, (Series){.route = route, .status = status});
    return &LAST(metrics->series);
}

void metrics_count(Metrics *metrics, const Route *route, int status, double seconds) {
    pthread_mutex_lock(&metrics->lock);
    Series *series = find_series(metrics, route, status);
    series->count++;
    series->seconds += seconds;
    for (size_t i = 0; i < COUNT_OF(BUCKETS); i++)
        series->within[i] += seconds <= BUCKETS[i];
    pthread_mutex_unlock(&metrics->lock);
}

// Returns the name.
static const char *declare(Text *out, const char *name, const char *type, const char *help) {
    text_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return name;
}

static void write_series(Text *out, const char *name, const Series *series) {
    const Route *route = series->route;
    const char *labels =
        string_format(out->arena, "method=\"%s\",route=\"%s\",status=\"%d\"",
                      route ? route->method : "", route ? route->pattern : "", series->status);
    for (size_t i = 0; i < COUNT_OF(BUCKETS); i++)
        text_printf(out, "%s_bucket{%s,le=\"%g\"} %" PRId64 "\n", name, labels, BUCKETS[i],
                    series->within[i]);
    text_printf(out, "%s_bucket{%s,le=\"+Inf\"} %" PRId64 "\n", name, labels, series->count);
    text_printf(out, "%s_sum{%s} %.6f\n", name, labels, series->seconds);
    text_printf(out, "%s_count{%s} %" PRId64 "\n", name, labels, series->count);
}

static void write_requests(Text *out, Metrics *metrics) {
    const char *name = declare(out, "p4span_http_request_duration_seconds", "histogram",
                               "Requests to this server, with any time in ?wait=.");
    pthread_mutex_lock(&metrics->lock);
    EACH (series, metrics->series)
        write_series(out, name, series);
    pthread_mutex_unlock(&metrics->lock);
}

static void write_workers(Text *out, CrewStatus status) {
    const char *name = declare(out, "p4span_workers", "gauge", "This server's workers.");
    text_printf(out, "%s{state=\"busy\"} %d\n%s{state=\"idle\"} %d\n", name, status.busy_workers,
                name, status.options->workers - status.busy_workers);
    name = declare(out, "p4span_job_runs_total", "counter", "Runs of jobs, by how they ended.");
    text_printf(out, "%s{outcome=\"done\"} %" PRId64 "\n", name, status.done);
    text_printf(out, "%s{outcome=\"failed\"} %" PRId64 "\n", name, status.failed);
    text_printf(out, "%s{outcome=\"lost\"} %" PRId64 "\n", name, status.lost);
    name = declare(out, "p4span_job_seconds_total", "counter", "Workers' time on those runs.");
    text_printf(out, "%s %.6f\n", name, status.job_seconds);
}

// The rest of the metrics matter most when the store is down, so that is no error.
static void write_store(Text *out, Session *session) {
    int64_t counts[JOB_STATE_COUNT];
    jobs_count(session, counts);
    const char *name = declare(out, "p4span_store_up", "gauge", "Whether the job store answers.");
    text_printf(out, "%s %d\n", name, !session->trouble);
    name = declare(out, "p4span_jobs", "gauge", "Jobs in the store, of all servers.");
    for (int state = 0; !session->trouble && state < JOB_STATE_COUNT; state++)
        text_printf(out, "%s{state=\"%s\"} %" PRId64 "\n", name, job_state_name(state),
                    counts[state]);
}

Reply send_metrics(Request *request) {
    Text out = {.arena = request->arena};
    write_store(&out, &request->session);
    write_workers(&out, crew_status(request->api->crew));
    write_requests(&out, request->api->metrics);
    return reply_file("text/plain; version=0.0.4; charset=utf-8",
                      (File){NULL, out.bytes, out.length});
}
