find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(igraph REQUIRED IMPORTED_TARGET igraph)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)

# GLPK ships no pkg-config file.
find_library(GLPK_LIBRARY glpk REQUIRED)

# Every run pays to load every shared library. The shared igraph brings in LAPACK, Fortran and
# OpenMP, which its file readers never call, so its archive is preferred where that links.
option(P4SPAN_STATIC_IGRAPH "Link igraph statically where possible, to start sooner" ON)
find_library(IGRAPH_ARCHIVE libigraph.a HINTS ${igraph_LIBRARY_DIRS})
if(P4SPAN_STATIC_IGRAPH AND IGRAPH_ARCHIVE)
  include(CheckCSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES ${igraph_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${IGRAPH_ARCHIVE} xml2 m)
  check_c_source_compiles("#include <igraph.h>
    int main(void) { return igraph_read_graph_gml(0, 0) + igraph_read_graph_graphml(0, 0, 0); }"
    IGRAPH_ARCHIVE_LINKS)
  if(IGRAPH_ARCHIVE_LINKS)
    set_property(TARGET PkgConfig::igraph
      PROPERTY INTERFACE_LINK_LIBRARIES ${CMAKE_REQUIRED_LIBRARIES})
  endif()
  cmake_pop_check_state()
endif()
