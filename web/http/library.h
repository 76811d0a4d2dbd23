// libmicrohttpd, which server_bind loads.
#pragma once

#include <microhttpd.h>

#include "base/lazy_library.h"

// clang-format off
#define MHD_FUNCTIONS(X)                                                                           \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_lookup_connection_value)                          \
    X(MHD_get_connection_info) X(MHD_create_response_from_buffer) X(MHD_add_response_header)       \
    X(MHD_queue_response) X(MHD_destroy_response) X(MHD_get_reason_phrase_for)                     \
    X(MHD_get_connection_values)
// clang-format on
LAZY_LIBRARY(Microhttpd, mhd_load, "libmicrohttpd.so.12", MHD_FUNCTIONS)

extern Microhttpd mhd;
