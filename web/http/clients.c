#include "web/http/clients.h"

#include "base/clock.h"

typedef struct Client {
    Arena *arena;
    int socket;
    _Atomic double deadline;
    struct Client *next;
} Client;

int client_socket(struct MHD_Connection *connection) {
    return mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static Client *add_client(Clients *clients, struct MHD_Connection *connection) {
    Arena *arena = arena_create();
    Client *client = NEW(arena, Client);
    *client = (Client){arena, client_socket(connection),
                       clock_seconds() + clients->seconds_for_headers, clients->first};
    return clients->first = client;
}

static void remove_client(Clients *clients, Client *client) {
    Client **link = &clients->first;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    arena_destroy(client->arena);
}

// The library closes a socket only after it has told of the connection's end.
void clients_track(void *clients, struct MHD_Connection *connection, void **client,
                   enum MHD_ConnectionNotificationCode change) {
    Clients *all = clients;
    pthread_mutex_lock(&all->lock);
    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        *client = add_client(all, connection);
    else if (*client)
        remove_client(all, *client);
    pthread_mutex_unlock(&all->lock);
}

void client_set_deadline(struct MHD_Connection *connection, double deadline) {
    Client *client =
        mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    client->deadline = deadline;
}

void clients_drop_late(Clients *clients) {
    double now = clock_seconds();
    pthread_mutex_lock(&clients->lock);
    for (Client *client = clients->first; client; client = client->next)
        if (client->deadline < now)
            shutdown(client->socket, SHUT_RDWR);
    pthread_mutex_unlock(&clients->lock);
}
