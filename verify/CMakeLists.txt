p4span_library(verify USES slicer topologies)
