// An HTTP and HTTPS client. It verifies certificates, against $CURL_CA_BUNDLE if that is set, and
// follows no redirects. libcurl is loaded by the first request.
#pragma once

#include "base/text.h"
#include "base/vec.h"

// Only `url` is required.
typedef struct {
    const char *method; // GET by default, or POST with a body
    const char *url;
    Strings headers; // each as "Name: value"
    const char *body;
    size_t body_length;
    const char *user, *password; // for Basic authentication
    bool uses_netrc;             // without a user, take the login that netrc has for the URL's host
    double connect_timeout;      // seconds; 10 by default
    double timeout;              // seconds for the whole exchange; 60 by default
    size_t max_bytes;            // of the reply's body once decompressed; 256 MiB by default
} HttpRequest;

typedef struct {
    const char *failure; // NULL, or why no whole reply came. It never holds credentials.
    bool is_transient;   // the failure, or a status of 429, 502, 503 or 504, may pass
    bool sent_login;
    int status;
    Strings headers;  // each as "Name: value"
    const char *body; // NUL-terminated
    size_t length;
} HttpResponse;

// Any status counts as a reply. Threads may send at once, each with an arena of its own.
HttpResponse http_send(Arena *arena, const HttpRequest *request);
// The header's value, or NULL. The name may be in any letter case.
const char *http_header(const HttpResponse *response, const char *name);
