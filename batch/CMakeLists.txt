p4span_library(batch USES job)
