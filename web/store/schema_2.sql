ALTER TABLE p4span_jobs ADD COLUMN kind text NOT NULL DEFAULT 'plan'; -- or pareto
