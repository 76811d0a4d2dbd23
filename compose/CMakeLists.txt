p4span_library(compose USES p4lib)
p4span_embed_folder(compose builtin_bases ../p4lib/bases)
