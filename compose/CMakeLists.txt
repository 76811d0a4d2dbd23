p4span_library(compose USES p4lib)
