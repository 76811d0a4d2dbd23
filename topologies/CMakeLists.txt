p4span_library(topologies USES base PkgConfig::igraph)
