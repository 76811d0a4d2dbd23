p4span_tests(cli_helpers)
target_compile_definitions(models_helpers PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
