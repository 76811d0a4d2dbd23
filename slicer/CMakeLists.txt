p4span_library(slicer USES p4lib)
