p4span_library(p4lib USES base)
p4span_embed_folder(p4lib p4_libraries include)
