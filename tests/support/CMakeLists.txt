p4span_library(test_support USES base PkgConfig::cmocka)
target_compile_definitions(test_support PUBLIC
  P4SPAN_COMMAND="${PROJECT_BINARY_DIR}/p4span" P4SPAN_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
