p4span_tests(job_helpers)
add_dependencies(cli_helpers p4span)
