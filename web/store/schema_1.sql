-- For SQLite and PostgreSQL alike. Ids sort by age. Times are milliseconds since 1970.

CREATE TABLE p4span_jobs (
    id text PRIMARY KEY,
    state text NOT NULL,                -- queued, running, done, failed or cancelled
    idempotency_key text UNIQUE,
    attempts bigint NOT NULL DEFAULT 0, -- only the worker of the latest may write a result
    losses bigint NOT NULL DEFAULT 0,   -- attempts whose worker vanished
    lease_until bigint,
    created_at bigint NOT NULL,
    started_at bigint,
    ended_at bigint,
    progress text,                      -- JSON, while it runs
    report text                         -- JSON: the summary if done, the problem if failed
);

CREATE INDEX p4span_jobs_by_state ON p4span_jobs (state, id);
CREATE INDEX p4span_jobs_by_end ON p4span_jobs (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE p4span_job_parts (
    job text NOT NULL REFERENCES p4span_jobs ON DELETE CASCADE,
    name text NOT NULL,                 -- job, input, plan, bundle or topology
    content bytea NOT NULL,
    PRIMARY KEY (job, name)
);

CREATE TABLE p4span_topologies (
    id text PRIMARY KEY,
    created_at bigint NOT NULL,
    report text NOT NULL,               -- JSON: its name, size and warnings
    fragment bytea NOT NULL,            -- JSON: the keys that it gives a job which names it
    node_link bytea NOT NULL
);
