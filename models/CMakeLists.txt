p4span_library(models USES base)
