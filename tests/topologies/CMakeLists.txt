p4span_tests(job PkgConfig::microhttpd)
