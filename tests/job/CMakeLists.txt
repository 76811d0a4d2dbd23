p4span_tests(job)
target_compile_definitions(job_helpers PUBLIC
  SAMPLE_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/data/two_steps.p4")
