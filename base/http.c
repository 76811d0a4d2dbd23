#include "base/http.h"

#define CURL_DISABLE_TYPECHECK // its macros cannot call through a pointer
#include <curl/curl.h>
#include <stdlib.h>
#include <strings.h>

#include "base/files.h"
#include "base/lazy_library.h"
#include "base/netrc.h"
#include "base/url.h"

// clang-format off
#define CURL_FUNCTIONS(X)                                                                          \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo)                \
    X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all)         \
    X(curl_url) X(curl_url_set) X(curl_url_get) X(curl_url_cleanup) X(curl_free)
// clang-format on
LAZY_LIBRARY(Curl, curl_load, "libcurl.so.4", CURL_FUNCTIONS)

enum { DEFAULT_CONNECT_SECONDS = 10, DEFAULT_SECONDS = 60, MAX_HEADERS = 200 };

typedef struct {
    Arena *arena;
    const HttpRequest *request;
    Curl curl;
    CURL *handle;
    struct curl_slist *headers;
    HttpResponse response;
    Text body;
    size_t max_bytes;
    char error[CURL_ERROR_SIZE];
} Exchange;

#define SET(exchange, option, value)                                                               \
    (exchange)->curl.curl_easy_setopt((exchange)->handle, CURLOPT_##option, value)

static size_t receive_body(const char *bytes, size_t size, size_t count, void *context) {
    Exchange *exchange = context;
    if (exchange->body.length + size * count > exchange->max_bytes) {
        exchange->response.failure =
            string_format(exchange->arena, "the reply is larger than the limit of %zu bytes",
                          exchange->max_bytes);
        return 0;
    }
    text_append_bytes(&exchange->body, bytes, size * count);
    return size * count;
}

static size_t receive_header(const char *bytes, size_t size, size_t count, void *context) {
    Exchange *exchange = context;
    size_t length = size * count;
    while (length && (bytes[length - 1] == '\r' || bytes[length - 1] == '\n'))
        length--;
    if (exchange->response.headers.count == MAX_HEADERS) {
        exchange->response.failure = "the reply has too many headers";
        return 0;
    }
    if (memchr(bytes, ':', length))
        PUSH(exchange->arena, &exchange->response.headers,
             string_copy(exchange->arena, bytes, length));
    return size * count;
}

// The host that libcurl will connect to; empty for a bad URL.
static const char *url_host(Exchange *exchange) {
    const Curl *curl = &exchange->curl;
    CURLU *url = curl->curl_url();
    char *host = NULL;
    const char *copy = "";
    if (!curl->curl_url_set(url, CURLUPART_URL, exchange->request->url, 0) &&
        !curl->curl_url_get(url, CURLUPART_HOST, &host, 0))
        copy = string_copy(exchange->arena, host, strlen(host));
    curl->curl_free(host);
    curl->curl_url_cleanup(url);
    return copy;
}

static void set_login(Exchange *exchange, const char *host) {
    const HttpRequest *request = exchange->request;
    Login login = {request->user, request->password};
    host += *host == '['; // netrc has IPv6 addresses without their brackets
    if (!login.user && request->uses_netrc && *host)
        login = netrc_find(exchange->arena, string_copy(exchange->arena, host, strcspn(host, "]")));
    exchange->response.sent_login = login.user != NULL;
    if (!login.user)
        return;
    SET(exchange, USERNAME, login.user);
    SET(exchange, PASSWORD, login.password ? login.password : "");
}

static void set_message(Exchange *exchange) {
    const HttpRequest *request = exchange->request;
    SET(exchange, URL, request->url);
    SET(exchange, CUSTOMREQUEST, request->method);
    SET(exchange, NOBODY, (long)(request->method && string_equal(request->method, "HEAD")));
    SET(exchange, USERAGENT, "p4span/" P4SPAN_VERSION);
    SET(exchange, ACCEPT_ENCODING, "");
    EACH (header, request->headers)
        if (strpbrk(*header, "\r\n"))
            exchange->response.failure = "a header of the request holds a line break";
        else
            exchange->headers = exchange->curl.curl_slist_append(exchange->headers, *header);
    SET(exchange, HTTPHEADER, exchange->headers);
    if (!request->body)
        return;
    SET(exchange, POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
    SET(exchange, POSTFIELDS, request->body);
}

static long milliseconds(double seconds, int default_seconds) {
    return (long)((seconds > 0 ? seconds : default_seconds) * 1000) + 1;
}

static void set_transport(Exchange *exchange, const char *host) {
    const HttpRequest *request = exchange->request;
    if (SET(exchange, PROTOCOLS_STR, "http,https") != CURLE_OK)
        exchange->response.failure = "libcurl is older than 7.85";
    // The environment's proxy would see the request and its login, and cannot reach this machine.
    if (host_is_loopback(host))
        SET(exchange, PROXY, "");
    SET(exchange, NOSIGNAL, 1L);
    SET(exchange, CONNECTTIMEOUT_MS,
        milliseconds(request->connect_timeout, DEFAULT_CONNECT_SECONDS));
    SET(exchange, TIMEOUT_MS, milliseconds(request->timeout, DEFAULT_SECONDS));
    const char *authorities = getenv("CURL_CA_BUNDLE");
    if (authorities && *authorities)
        SET(exchange, CAINFO, authorities);
    SET(exchange, ERRORBUFFER, exchange->error);
    SET(exchange, WRITEFUNCTION, receive_body);
    SET(exchange, WRITEDATA, exchange);
    SET(exchange, HEADERFUNCTION, receive_header);
    SET(exchange, HEADERDATA, exchange);
}

static bool is_transient(CURLcode code, long status) {
    if (code == CURLE_OK)
        return status == 429 || (status >= 502 && status <= 504);
    return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || code == CURLE_SEND_ERROR ||
           code == CURLE_RECV_ERROR;
}

static void perform(Exchange *exchange) {
    HttpResponse *response = &exchange->response;
    CURLcode code = exchange->curl.curl_easy_perform(exchange->handle);
    long status = 0;
    exchange->curl.curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &status);
    response->status = (int)status;
    response->is_transient = is_transient(code, status);
    response->body = text_string(&exchange->body);
    response->length = exchange->body.length;
    if (code != CURLE_OK && !response->failure)
        response->failure = string_printable(
            exchange->arena,
            *exchange->error ? exchange->error : exchange->curl.curl_easy_strerror(code));
}

HttpResponse http_send(Arena *arena, const HttpRequest *request) {
    Exchange exchange = {arena, request, .response.body = "", .body.arena = arena,
                         .max_bytes = request->max_bytes ? request->max_bytes : MAX_FILE_BYTES};
    const char *failure = curl_load(arena, &exchange.curl);
    exchange.handle = failure ? NULL : exchange.curl.curl_easy_init();
    if (!exchange.handle)
        return (HttpResponse){.failure = failure ? failure : "libcurl cannot start", .body = ""};
    const char *host = url_host(&exchange);
    set_transport(&exchange, host);
    set_message(&exchange);
    set_login(&exchange, host);
    if (!exchange.response.failure)
        perform(&exchange);
    exchange.curl.curl_easy_cleanup(exchange.handle);
    exchange.curl.curl_slist_free_all(exchange.headers);
    return exchange.response;
}

const char *http_header(const HttpResponse *response, const char *name) {
    size_t length = strlen(name);
    EACH (header, response->headers)
        if (!strncasecmp(*header, name, length) && (*header)[length] == ':')
            return *header + length + 1 + strspn(*header + length + 1, " \t");
    return NULL;
}
