p4span_library(job USES codegen compose models planner verify)
target_include_directories(job SYSTEM PRIVATE ${archive_INCLUDE_DIRS})
p4span_embed(job bfrt_loader_text load_bfrt.py)
