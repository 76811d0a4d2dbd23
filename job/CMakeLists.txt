p4span_library(job USES codegen compose models planner verify)
