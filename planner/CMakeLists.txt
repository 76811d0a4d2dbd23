p4span_library(planner USES topologies ${GLPK_LIBRARY})
