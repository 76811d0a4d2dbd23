CREATE FUNCTION p4span_now() RETURNS bigint LANGUAGE sql STABLE
    AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000)::bigint';

-- Tells every server and worker that a job waits in the queue, or that one has ended.
CREATE FUNCTION p4span_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('p4span', CASE NEW.state WHEN 'queued' THEN 'queue' ELSE NEW.id END);
    RETURN NULL;
END
$$;

CREATE TRIGGER p4span_announce AFTER INSERT OR UPDATE OF state ON p4span_jobs
    FOR EACH ROW WHEN (NEW.state <> 'running') EXECUTE FUNCTION p4span_announce();
