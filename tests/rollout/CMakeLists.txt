p4span_tests(job_helpers)
