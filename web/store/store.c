#include "web/store/store.h"

#include <inttypes.h>
#include <sys/random.h>

enum { ID_LENGTH = 30, REMOVAL_BATCH = 1000 };
// Jobs that were accepted may use this share of the disk's reserve for their results.
static const double ROOM_TO_START = 0.5;

#define JOB_COLUMNS                                                                                \
    "id, state, attempts, losses, created_at, started_at, ended_at, progress, report, kind"
#define IS_STILL_CLAIMED "id = $1 AND attempts = $2 AND state = 'running'"
#define BACK_TO_QUEUE "state = 'queued', started_at = NULL, lease_until = NULL, progress = NULL"
#define ENDED_NOW "ended_at = p4span_now(), lease_until = NULL, progress = NULL"
#define ON_PAGE "WHERE id < $1 ORDER BY id DESC LIMIT $2"

const char *job_state_name(JobState state) {
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[state];
}

static JobState state_named(const char *name) {
    JobState state = JOB_QUEUED;
    while (state < JOB_CANCELLED && !string_equal(name, job_state_name(state)))
        state++;
    return state;
}

// Ids sort by age.
static const char *id_create(Arena *arena) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t microseconds = now.tv_sec * UINT64_C(1000000) + now.tv_nsec / 1000;
    uint64_t noise = 0;
    // So short a request cannot fail, and a repeated id would only be refused by the database.
    (void)!getrandom(&noise, sizeof noise, 0);
    return string_format(arena, "%014" PRIx64 "%016" PRIx64, microseconds, noise);
}

bool id_is_well_formed(const char *id) {
    return strspn(id, "0123456789abcdef") == ID_LENGTH && !id[ID_LENGTH];
}

static Rows query_page(Session *session, const char *sql, Page page) {
    const char *after_all = "g";
    return QUERY(session, sql, text_value(page.after ? page.after : after_all),
                 integer_value(page.limit));
}

static const File *first_file(Session *session, Rows rows) {
    if (!rows.count)
        return NULL;
    File file = {NULL, rows.at[0][0].bytes, rows.at[0][0].length};
    return arena_copy(session->arena, &file, sizeof file);
}

static const JobRecord *job_from_row(Session *session, const Value *row) {
    JobRecord job = {row[0].bytes,   state_named(row[1].bytes),
                     row[2].integer, row[3].integer,
                     row[4].integer, row[5].integer,
                     row[6].integer, row[7].bytes,
                     row[8].bytes,   row[9].bytes};
    return arena_copy(session->arena, &job, sizeof job);
}

static const JobRecord *first_job(Session *session, Rows rows) {
    return rows.count ? job_from_row(session, rows.at[0]) : NULL;
}

static void announce(Session *session, const char *topic) {
    events_announce(database_events(session->database), topic);
}

static void add_parts(Session *session, const char *id, const FileList *parts) {
    EACH (part, *parts)
        QUERY(session, "INSERT INTO p4span_job_parts (job, name, content) VALUES ($1, $2, $3)",
              text_value(id), text_value(part->name), blob_value(*part));
}

const JobRecord *jobs_add(Session *session, const char *kind, const FileList *parts,
                          const char *key, int max_queued) {
    const char *id = id_create(session->arena);
    session_require_room(session, 1);
    session_begin(session);
    Rows added =
        QUERY(session,
              "INSERT INTO p4span_jobs (id, state, idempotency_key, created_at, kind) "
              "SELECT $1, 'queued', $2, p4span_now(), $4 "
              "WHERE (SELECT count(*) FROM p4span_jobs WHERE state = 'queued') < $3 "
              "ON CONFLICT (idempotency_key) DO NOTHING RETURNING " JOB_COLUMNS,
              text_value(id), text_value(key), integer_value(max_queued), text_value(kind));
    if (added.count)
        add_parts(session, id, parts);
    if (!session_end(session) || !added.count)
        return NULL;
    announce(session, TOPIC_QUEUE);
    return first_job(session, added);
}

const JobRecord *jobs_find(Session *session, const char *id) {
    const char *sql = "SELECT " JOB_COLUMNS " FROM p4span_jobs WHERE id = $1";
    return first_job(session, QUERY(session, sql, text_value(id)));
}

const JobRecord *jobs_find_by_key(Session *session, const char *key) {
    const char *sql = "SELECT " JOB_COLUMNS " FROM p4span_jobs WHERE idempotency_key = $1";
    return first_job(session, QUERY(session, sql, text_value(key)));
}

JobRecords jobs_list(Session *session, Page page) {
    Rows rows = query_page(session, "SELECT " JOB_COLUMNS " FROM p4span_jobs " ON_PAGE, page);
    JobRecords jobs = {0};
    EACH (row, rows)
        PUSH(session->arena, &jobs, job_from_row(session, *row));
    return jobs;
}

const File *jobs_read_part(Session *session, const char *id, const char *part) {
    const char *sql = "SELECT content FROM p4span_job_parts WHERE job = $1 AND name = $2";
    return first_file(session, QUERY(session, sql, text_value(id), text_value(part)));
}

void jobs_count(Session *session, int64_t counts[JOB_STATE_COUNT]) {
    Rows rows =
        session_query(session, "SELECT state, count(*) FROM p4span_jobs GROUP BY state", NULL, 0);
    memset(counts, 0, JOB_STATE_COUNT * sizeof *counts);
    EACH (row, rows)
        counts[state_named((*row)[0].bytes)] = (*row)[1].integer;
}

const JobRecord *jobs_cancel(Session *session, const char *id) {
    Rows rows = QUERY(session,
                      "UPDATE p4span_jobs SET state = 'cancelled', " ENDED_NOW
                      " WHERE id = $1 AND ended_at IS NULL RETURNING " JOB_COLUMNS,
                      text_value(id));
    announce(session, id);
    return first_job(session, rows);
}

bool jobs_remove(Session *session, const char *id) {
    const char *sql = "DELETE FROM p4span_jobs WHERE id = $1 AND ended_at IS NOT NULL RETURNING id";
    return QUERY(session, sql, text_value(id)).count;
}

void jobs_remove_older(Session *session, double seconds) {
    const char *sql = string_format(session->arena,
                                    "DELETE FROM p4span_jobs WHERE id IN (SELECT id FROM "
                                    "p4span_jobs WHERE ended_at < p4span_now() - $1 LIMIT $2 %s)",
                                    session_skip_locked(session));
    QUERY(session, sql, integer_value((int64_t)(seconds * 1000)), integer_value(REMOVAL_BATCH));
}

const File *jobs_read_input(Session *session, const char *id) {
    const File *input = jobs_read_part(session, id, PART_INPUT);
    return input ? input : jobs_read_part(session, id, PART_JOB);
}

const JobRecord *jobs_claim(Session *session, File *input) {
    const char *sql =
        string_format(session->arena,
                      "UPDATE p4span_jobs SET state = 'running', attempts = attempts + 1, "
                      "started_at = p4span_now(), lease_until = p4span_now() + $1 WHERE id = "
                      "(SELECT id FROM p4span_jobs WHERE state = 'queued' ORDER BY id LIMIT 1 %s) "
                      "RETURNING " JOB_COLUMNS,
                      session_skip_locked(session));
    session_require_room(session, ROOM_TO_START);
    session->is_fleeting = true;
    const JobRecord *claim =
        first_job(session, QUERY(session, sql, integer_value(LEASE_SECONDS * 1000)));
    session->is_fleeting = false;
    const File *part = claim ? jobs_read_input(session, claim->id) : NULL;
    if (!part)
        return NULL;
    *input = *part;
    return claim;
}

bool jobs_renew(Session *session, const JobRecord *claim, const char *progress) {
    session->is_fleeting = true;
    Rows rows = QUERY(session,
                      "UPDATE p4span_jobs SET lease_until = p4span_now() + $3, progress = $4 "
                      "WHERE " IS_STILL_CLAIMED " RETURNING id",
                      text_value(claim->id), integer_value(claim->attempts),
                      integer_value(LEASE_SECONDS * 1000), text_value(progress));
    session->is_fleeting = false;
    return rows.count;
}

bool jobs_finish(Session *session, const JobRecord *claim, JobState state, const char *report,
                 const FileList *parts) {
    session_begin(session);
    Rows ended = QUERY(session,
                       "UPDATE p4span_jobs SET state = $3, report = $4, " ENDED_NOW
                       " WHERE " IS_STILL_CLAIMED " RETURNING id",
                       text_value(claim->id), integer_value(claim->attempts),
                       text_value(job_state_name(state)), text_value(report));
    if (ended.count)
        add_parts(session, claim->id, parts);
    if (!session_end(session) || !ended.count)
        return false;
    announce(session, claim->id);
    return true;
}

void jobs_give_back(Session *session, const JobRecord *claim, bool is_loss) {
    QUERY(session,
          "UPDATE p4span_jobs SET " BACK_TO_QUEUE ", losses = losses + $3 WHERE " IS_STILL_CLAIMED,
          text_value(claim->id), integer_value(claim->attempts), integer_value(is_loss));
    announce(session, TOPIC_QUEUE);
}

Strings jobs_recover(Session *session) {
    const char *sql = string_format(
        session->arena,
        "UPDATE p4span_jobs SET " BACK_TO_QUEUE ", losses = losses + 1 WHERE id IN (SELECT id "
        "FROM p4span_jobs WHERE state = 'running' AND lease_until < p4span_now() %s) RETURNING id",
        session_skip_locked(session));
    Rows rows = session_query(session, sql, NULL, 0);
    Strings ids = {0};
    EACH (row, rows)
        PUSH(session->arena, &ids, (*row)[0].bytes);
    if (ids.count)
        announce(session, TOPIC_QUEUE);
    return ids;
}

static const TopologyRecord *topology_from_row(Session *session, const Value *row) {
    TopologyRecord topology = {row[0].bytes, row[1].integer, row[2].bytes};
    return arena_copy(session->arena, &topology, sizeof topology);
}

const TopologyRecord *topologies_add(Session *session, const char *report, const File *forms) {
    session_require_room(session, 1);
    Rows rows = QUERY(session,
                      "INSERT INTO p4span_topologies (id, created_at, report, fragment, node_link) "
                      "VALUES ($1, p4span_now(), $2, $3, $4) RETURNING id, created_at, report",
                      text_value(id_create(session->arena)), text_value(report),
                      blob_value(forms[TOPOLOGY_FRAGMENT]), blob_value(forms[TOPOLOGY_NODE_LINK]));
    return rows.count ? topology_from_row(session, rows.at[0]) : NULL;
}

const File *topologies_read(Session *session, const char *id, TopologyForm form) {
    const char *sql = form == TOPOLOGY_FRAGMENT
                          ? "SELECT fragment FROM p4span_topologies WHERE id = $1"
                          : "SELECT node_link FROM p4span_topologies WHERE id = $1";
    return first_file(session, QUERY(session, sql, text_value(id)));
}

TopologyRecords topologies_list(Session *session, Page page) {
    Rows rows =
        query_page(session, "SELECT id, created_at, report FROM p4span_topologies " ON_PAGE, page);
    TopologyRecords topologies = {0};
    EACH (row, rows)
        PUSH(session->arena, &topologies, topology_from_row(session, *row));
    return topologies;
}

bool topologies_remove(Session *session, const char *id) {
    const char *sql = "DELETE FROM p4span_topologies WHERE id = $1 RETURNING id";
    return QUERY(session, sql, text_value(id)).count;
}
