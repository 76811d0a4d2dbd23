p4span_library(job USES codegen compose models planner verify)
p4span_embed(job bfrt_loader_text load_bfrt.py)
