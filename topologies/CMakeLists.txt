# Only the headers of these two are needed here: each library is loaded on first use.
pkg_check_modules(yaml REQUIRED yaml-0.1)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

p4span_library(topologies USES base PkgConfig::igraph)
target_include_directories(topologies PRIVATE ${yaml_INCLUDE_DIRS} ${CSV_INCLUDE_DIR})
