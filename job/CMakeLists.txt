p4span_library(job USES codegen planner verify)
