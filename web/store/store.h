// Jobs, their queue and stored topologies, written once for both kinds of database. A function
// that finds nothing, or meets trouble, returns NULL or false: the session tells which it was.
#pragma once

#include "web/store/database.h"

// A worker that has not renewed its claim on a job for this long has lost it.
enum { LEASE_SECONDS = 5 };

// The parts of a job: what was sent, and the results of one that is done.
#define PART_JOB "job"
#define PART_INPUT "input" // the job with the stored things that it names, if it names any
#define PART_PLAN "plan"
#define PART_BUNDLE "bundle"
#define PART_TOPOLOGY "topology"
#define PART_DIFF "diff" // from the previous plan, if the job has one
#define PART_FRONTIER "frontier"

// A job's kind is also the name of its task.
#define KIND_PLAN "plan"
#define KIND_PARETO "pareto"

typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED } JobState;
enum { JOB_STATE_COUNT = JOB_CANCELLED + 1 };

typedef struct {
    const char *id;
    JobState state;
    int64_t attempts, losses;
    int64_t created_at, started_at, ended_at; // milliseconds since 1970; 0 for not yet
    const char *progress, *report;            // JSON, or NULL
    const char *kind;
} JobRecord;

typedef VEC(const JobRecord *) JobRecords;

const char *job_state_name(JobState state);

static inline bool job_has_ended(JobState state) {
    return state >= JOB_DONE;
}

bool id_is_well_formed(const char *id);

// A page of a list, newest first: up to `limit` items that are older than the id `after`.
typedef struct {
    const char *after; // NULL for the first page
    size_t limit;
} Page;

// The job is on disk when this returns. Adds nothing if the queue is full, or if `key`, which may
// be NULL, is another job's.
const JobRecord *jobs_add(Session *session, const char *kind, const FileList *parts,
                          const char *key, int max_queued);
const JobRecord *jobs_find(Session *session, const char *id);
const JobRecord *jobs_find_by_key(Session *session, const char *key);
JobRecords jobs_list(Session *session, Page page);
const File *jobs_read_part(Session *session, const char *id, const char *part);
// PART_INPUT if it has that, and otherwise PART_JOB.
const File *jobs_read_input(Session *session, const char *id);
void jobs_count(Session *session, int64_t counts[JOB_STATE_COUNT]);
// Only a job that has not ended can be cancelled, and only one that has can be removed.
const JobRecord *jobs_cancel(Session *session, const char *id);
bool jobs_remove(Session *session, const char *id);
// Removes a batch of those that ended more than that long ago.
void jobs_remove_older(Session *session, double seconds);

// Leases the job that has waited longest. The record is the claim: the functions after this one
// change nothing once the job has been cancelled or has passed to another worker.
const JobRecord *jobs_claim(Session *session, File *input);
bool jobs_renew(Session *session, const JobRecord *claim, const char *progress);
bool jobs_finish(Session *session, const JobRecord *claim, JobState state, const char *report,
                 const FileList *parts);
void jobs_give_back(Session *session, const JobRecord *claim, bool is_loss);
// Queues again the jobs whose leases have run out, and returns their ids.
Strings jobs_recover(Session *session);

typedef struct {
    const char *id;
    int64_t created_at;
    const char *report; // JSON
} TopologyRecord;

typedef VEC(const TopologyRecord *) TopologyRecords;

typedef enum { TOPOLOGY_FRAGMENT, TOPOLOGY_NODE_LINK } TopologyForm;

// `forms` is by TopologyForm.
const TopologyRecord *topologies_add(Session *session, const char *report, const File *forms);
const File *topologies_read(Session *session, const char *id, TopologyForm form);
TopologyRecords topologies_list(Session *session, Page page);
bool topologies_remove(Session *session, const char *id);
