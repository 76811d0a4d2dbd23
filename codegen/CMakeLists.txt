p4span_library(codegen USES slicer)
