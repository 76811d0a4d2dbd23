p4span_library(base USES PkgConfig::jansson m)
