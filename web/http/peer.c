// TCP has no SO_PEERCRED, so this looks the peer's socket up, as in sock_diag(7).
#include "web/http/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static void copy_address(const Address *address, __be32 *host, __be16 *port) {
    if (address->any.sa_family == AF_INET6) {
        memcpy(host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
        *port = address->v6.sin6_port;
    } else {
        *host = address->v4.sin_addr.s_addr;
        *port = address->v4.sin_port;
    }
}

static bool describe_peer(int connection, struct inet_diag_req_v2 *query) {
    Address own = {0}, peer = {0};
    if (getsockname(connection, &own.any, &(socklen_t){sizeof own}) != 0 ||
        getpeername(connection, &peer.any, &(socklen_t){sizeof peer}) != 0)
        return false;
    *query = (struct inet_diag_req_v2){
        .sdiag_family = own.any.sa_family,
        .sdiag_protocol = IPPROTO_TCP,
        .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE},
    };
    copy_address(&peer, query->id.idiag_src, &query->id.idiag_sport);
    copy_address(&own, query->id.idiag_dst, &query->id.idiag_dport);
    return true;
}

bool peer_is_own_user(int connection) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 query;
    } request = {.header = {.nlmsg_len = sizeof request,
                            .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                            .nlmsg_flags = NLM_F_REQUEST}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg peer;
    } reply = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool is_found = describe_peer(connection, &request.query) &&
                    send(kernel, &request, sizeof request, 0) == sizeof request &&
                    recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                    reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    // A socket that was closed has no inode and shows as root's. For one that has gone altogether,
    // the kernel gives any listener on its port.
    return is_found && reply.peer.idiag_inode && reply.peer.idiag_state != TCP_LISTEN &&
           (reply.peer.idiag_uid == geteuid() || reply.peer.idiag_uid == 0);
}
