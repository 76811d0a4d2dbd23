p4span_tests(job_helpers)
target_compile_definitions(compose_helpers PUBLIC EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
