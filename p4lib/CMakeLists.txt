p4span_library(p4lib USES base)
p4span_embed(p4lib p4_core_description include/core.p4)
p4span_embed(p4lib p4_v1model_description include/v1model.p4)
