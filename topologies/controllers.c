#include "topologies/controllers.h"

#include <stdlib.h>
#include <strings.h>

#include "base/http.h"
#include "topologies/formats/formats.h"

enum { ATTEMPTS = 3, FIRST_PAUSE_MS = 200, CONNECT_SECONDS = 5, DEFAULT_SECONDS = 30 };
enum { MAX_SECONDS = 3600, MAX_REPLY_BYTES = 128 << 20, MAX_REQUESTS = 3 };

typedef struct {
    const char *scheme, *name;
    const char *root;                    // where its REST API starts
    const char *paths[MAX_REQUESTS + 1]; // below the root; NULL ends them
    JsonTest *is_whole;                  // of the replies, joined into one object
} Controller;

static const char ODL_PATH[] =
    "/data/network-topology:network-topology/topology=flow%3A1?content=nonconfig";

static const Controller CONTROLLERS[] = {
    {"onos", "ONOS", "/onos/v1", {"/devices", "/links", "/hosts"}, onos_is_whole},
    {"odl", "OpenDaylight", "/rests", {ODL_PATH}, opendaylight_is},
    {"opendaylight", "OpenDaylight", "/rests", {ODL_PATH}, opendaylight_is},
};

typedef struct {
    Arena *scratch;
    Diagnostics *diagnostics;
    Place place;
    const Controller *controller;
    const char *base; // the URL up to the API's root
    HttpRequest request;
} Session;

#define REFUSE(session, ...) FAIL((session)->diagnostics, (session)->place, __VA_ARGS__)

bool controller_is_named(const char *source) {
    return strstr(source, "://") != NULL;
}

// The URL without its kind, and without the API's root or a slash at its end.
static const char *base_of(Arena *arena, const Controller *controller, const char *source) {
    size_t skipped = strlen(controller->scheme);
    if (strncasecmp(source, controller->scheme, skipped) != 0 || source[skipped] != '+')
        return NULL;
    const char *url = source + skipped + 1;
    if (strncasecmp(url, "http://", strlen("http://")) != 0 &&
        strncasecmp(url, "https://", strlen("https://")) != 0)
        return NULL;
    size_t length = strlen(url), root = strlen(controller->root);
    length -= url[length - 1] == '/';
    if (length > root && !strncmp(url + length - root, controller->root, root) &&
        url[length - root - 1] != '/')
        length -= root;
    return string_copy(arena, url, length);
}

static bool parse_source(Session *session, const char *source) {
    if (strpbrk(source, "@?#"))
        return REFUSE(session, "a controller's URL cannot hold a login or a query; put the login "
                               "in ~/.netrc, or in P4SPAN_CONTROLLER_USER and "
                               "P4SPAN_CONTROLLER_PASSWORD");
    for (size_t i = 0; i < COUNT_OF(CONTROLLERS) && !session->base; i++) {
        session->controller = &CONTROLLERS[i];
        session->base = base_of(session->scratch, session->controller, source);
    }
    return session->base || REFUSE(session, "name a controller as onos+http://HOST:8181 or "
                                            "odl+http://HOST:8181, or the same with https");
}

static bool is_named_by(const Session *session, const char *source) {
    const char *base = source ? base_of(session->scratch, session->controller, source) : NULL;
    return base && string_equal(base, session->base);
}

// A job may be someone else's, so the environment's login goes to one controller alone: the one
// that its owner has named, or else the only one listed.
static bool authorise(Session *session, const Files *files) {
    size_t listings = 0;
    EACH (listed, files->controllers)
        listings += is_named_by(session, *listed);
    if (!listings && !files->folder)
        return REFUSE(session, "'%s' is not among the controllers that this server may ask",
                      session->base);
    const char *user = getenv("P4SPAN_CONTROLLER_USER"), *named = getenv("P4SPAN_CONTROLLER");
    bool is_meant = named && *named ? is_named_by(session, named)
                                    : listings && listings == files->controllers.count;
    if (user && *user && is_meant) {
        session->request.user = user;
        session->request.password = getenv("P4SPAN_CONTROLLER_PASSWORD");
    }
    return true;
}

static bool set_timeout(Session *session) {
    const char *setting = getenv("P4SPAN_CONTROLLER_TIMEOUT");
    char *end = NULL;
    double seconds = setting && *setting ? strtod(setting, &end) : DEFAULT_SECONDS;
    session->request.timeout = seconds;
    return (seconds > 0 && seconds <= MAX_SECONDS && !(end && *end)) ||
           REFUSE(session, "P4SPAN_CONTROLLER_TIMEOUT must be seconds, above 0 and at most %d",
                  MAX_SECONDS);
}

static HttpResponse send_with_retries(const Session *session) {
    HttpResponse response = http_send(session->scratch, &session->request);
    for (long attempt = 1; attempt < ATTEMPTS && response.is_transient; attempt++) {
        nanosleep(&(struct timespec){0, attempt * FIRST_PAUSE_MS * 1000000}, NULL);
        response = http_send(session->scratch, &session->request);
    }
    return response;
}

static const char *explain_status(const HttpResponse *response) {
    if (response->status == 401 || response->status == 403)
        return response->sent_login
                   ? "it refused the login"
                   : "it needs a login. Put one in ~/.netrc, or set P4SPAN_CONTROLLER to this "
                     "source, with P4SPAN_CONTROLLER_USER and P4SPAN_CONTROLLER_PASSWORD";
    if (response->status == 404 || response->status == 409)
        return "the topology is empty, or this is another kind of server";
    if (response->status / 100 == 3)
        return "redirects are not followed, so give the controller's own address";
    return "it gave no topology";
}

static bool append_reply(Session *session, const char *path, Text *replies) {
    const Controller *controller = session->controller;
    const char *url = session->request.url =
        string_format(session->scratch, "%s%s%s", session->base, controller->root, path);
    HttpResponse response = send_with_retries(session);
    const char *attempts =
        response.is_transient ? string_format(session->scratch, " (tried %d times)", ATTEMPTS) : "";
    if (response.failure)
        return REFUSE(session, "cannot read %s%s: %s", url, attempts, response.failure);
    if (response.status != 200)
        return REFUSE(session, "%s answered with status %d%s: %s", url, response.status, attempts,
                      explain_status(&response));
    text_append(replies, response.body);
    return true;
}

static const JsonDocument *fetch(Session *session) {
    Text replies = {.arena = session->scratch};
    for (const char *const *path = session->controller->paths; *path; path++)
        if (!append_reply(session, *path, &replies))
            return NULL;
    const Source *source =
        source_create(session->scratch, session->base, text_string(&replies), replies.length);
    const JsonDocument *document =
        json_file_parse(session->scratch, source, diagnostics_create(session->scratch));
    if (document && session->controller->is_whole(document->root))
        return document;
    report_error(session->diagnostics, session->place, "%s does not reply with the JSON of %s",
                 session->base, session->controller->name);
    return NULL;
}

// Places in the replies become the place of the controller's name, and the replies can be freed.
static void move_places(Diagnostic *diagnostic, Place place) {
    for (; diagnostic; diagnostic = diagnostic->note)
        diagnostic->place = place;
}

static Topology *interpret(Arena *arena, const Session *session, const JsonDocument *document) {
    Diagnostics *diagnostics = session->diagnostics;
    size_t earlier = diagnostics->warnings.count;
    Topology *topology = topology_from_json(arena, document, document->root, diagnostics);
    for (size_t i = earlier; i < diagnostics->warnings.count; i++)
        move_places(diagnostics->warnings.at[i], session->place);
    if (!topology && diagnostics->error->place.source == document->source) {
        diagnostics->error->place = session->place;
        diagnostics->error->note = diagnostics->latest = NULL;
        diagnostics->error->message = string_format(diagnostics->arena, "from %s: %s",
                                                    session->base, diagnostics->error->message);
    }
    return topology;
}

Topology *controller_read(Arena *arena, const Files *files, const char *source, Place named_at,
                          Diagnostics *diagnostics) {
    Session session = {json_scratch_create(arena),
                       diagnostics,
                       {named_at.source, WHOLE_FILE},
                       .request = {.uses_netrc = true,
                                   .connect_timeout = CONNECT_SECONDS,
                                   .max_bytes = MAX_REPLY_BYTES}};
    PUSH(session.scratch, &session.request.headers, "Accept: application/json");
    bool may_ask =
        parse_source(&session, source) && authorise(&session, files) && set_timeout(&session);
    const JsonDocument *document = may_ask ? fetch(&session) : NULL;
    Topology *topology = document ? interpret(arena, &session, document) : NULL;
    arena_destroy(session.scratch);
    return topology;
}
