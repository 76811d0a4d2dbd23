p4span_library(web USES job PkgConfig::microhttpd PkgConfig::archive Threads::Threads)
