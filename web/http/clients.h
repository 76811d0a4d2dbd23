// Deadlines for connections. libmicrohttpd's own timeout counts only silence, so a client that
// sent a byte now and then could hold a connection for ever.
#pragma once

#include <pthread.h>

#include "web/http/library.h"

typedef struct {
    pthread_mutex_t lock;
    struct Client *first;
    int seconds_for_headers;
} Clients;

// For MHD_OPTION_NOTIFY_CONNECTION, with the Clients as its context.
void clients_track(void *clients, struct MHD_Connection *connection, void **client,
                   enum MHD_ConnectionNotificationCode change);
// `deadline` is on clock_seconds().
void client_set_deadline(struct MHD_Connection *connection, double deadline);
void clients_drop_late(Clients *clients);
int client_socket(struct MHD_Connection *connection);
