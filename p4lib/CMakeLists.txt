p4span_library(p4lib USES base)
