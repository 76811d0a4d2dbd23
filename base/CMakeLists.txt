# Only libcurl's headers are needed here: http.c loads the library on first use.
pkg_check_modules(curl REQUIRED libcurl>=7.85)

p4span_library(base USES PkgConfig::jansson m ${CMAKE_DL_LIBS})
target_include_directories(base PRIVATE ${curl_INCLUDE_DIRS})
