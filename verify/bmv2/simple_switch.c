#include "verify/bmv2/simple_switch.h"

#include <endian.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "verify/bmv2/child.h"

#define PROMPT "RuntimeCmd: "

enum { PAUSE_MICROSECONDS = 50, START_PAUSE_MICROSECONDS = 5000, PATIENCE_SECONDS = 60 };
enum { MOST_MESSAGE_BYTES = 1 << 20 };

// The port of `--packet-in` is a nanomsg PAIR socket. Each message starts with three integers.
static const uint8_t GREETING[8] = {0, 'S', 'P', 0, 0, 16, 0, 0};
enum { PACKET_IN = 3, PACKET_OUT = 4, INFO_REQUEST = 5, INFO_REPLY = 6 };

typedef struct __attribute__((packed)) {
    uint8_t frame_type;
    uint64_t frame_length; // big-endian; of what follows
    int32_t type, port, length;
} MessageHead;

static const size_t COUNTED_HEAD_BYTES = sizeof(MessageHead) - offsetof(MessageHead, type);

struct SimpleSwitch {
    Diagnostics *diagnostics;
    Child *process, *cli;
    const char *log;
    int wire;
};

static bool fail_switch(const SimpleSwitch *device) {
    Arena *arena = device->diagnostics->arena;
    const Source *log = files_read(arena, &(Files){.folder = "."}, device->log, (Place){0},
                                   diagnostics_create(arena));
    report_fault(device->diagnostics, "simple_switch does not answer");
    char *rest = log ? arena_copy(arena, log->text, log->length + 1) : NULL;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            report_note(device->diagnostics, (Place){0}, "%s", line);
    return false;
}

static bool send_message(const SimpleSwitch *device, int type, P4Packet packet) {
    MessageHead head = {1, htobe64(COUNTED_HEAD_BYTES + packet.length), type, packet.port,
                        (int32_t)packet.length};
    return socket_send(device->wire, &head, sizeof head) &&
           (!packet.length || socket_send(device->wire, packet.bytes, packet.length));
}

// The reply comes once the switch has taken in all that was sent, and after all that it has sent.
static bool catch_up(Arena *arena, const SimpleSwitch *device, P4Packets *out) {
    if (!send_message(device, INFO_REQUEST, (P4Packet){0}))
        return false;
    for (MessageHead head = {0}; head.type != INFO_REPLY;) {
        if (!socket_receive(device->wire, &head, sizeof head))
            return false;
        size_t length = be64toh(head.frame_length) - COUNTED_HEAD_BYTES;
        uint8_t *bytes = length <= MOST_MESSAGE_BYTES ? arena_allocate(arena, length, 1) : NULL;
        if (!bytes || !socket_receive(device->wire, bytes, length))
            return false;
        if (head.type == PACKET_OUT)
            PUSH(arena, out, (P4Packet){head.port, bytes, length});
    }
    return true;
}

// A drop makes no sound, and a timeout would be slow or unsure. So this waits for the threads.
static bool wait_until_idle(const SimpleSwitch *device) {
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    uint64_t activity = 0;
    while (!child_is_idle(device->process, &activity))
        if (clock_seconds() > deadline || (!activity && usleep(PAUSE_MICROSECONDS) != 0))
            return false;
    return true;
}

bool simple_switch_process(Arena *arena, SimpleSwitch *device, P4Packet packet, P4Packets *out) {
    bool is_alive = send_message(device, PACKET_IN, packet) && catch_up(arena, device, out);
    // A switch with many copies to send also sleeps when its socket is full.
    for (size_t known = SIZE_MAX; is_alive && out->count != known;) {
        known = out->count;
        is_alive = wait_until_idle(device) && catch_up(arena, device, out);
        known = out->count <= 1 ? out->count : known;
    }
    return is_alive || fail_switch(device);
}

static const char *await_prompt(Arena *arena, const SimpleSwitch *device) {
    Text reply = {.arena = arena};
    if (socket_receive_text(device->cli->socket, &reply, PROMPT))
        return string_copy(arena, reply.bytes, reply.length - strlen(PROMPT));
    report_fault(device->diagnostics, "simple_switch_CLI does not answer: %s", text_string(&reply));
    return NULL;
}

const char *simple_switch_command(Arena *arena, SimpleSwitch *device, const char *text) {
    const char *line = string_format(arena, "%s\n", text);
    if (socket_send(device->cli->socket, line, strlen(line)))
        return await_prompt(arena, device);
    report_fault(device->diagnostics, "simple_switch_CLI has ended");
    return NULL;
}

static void close_wire(void *object) {
    close(((SimpleSwitch *)object)->wire);
}

static bool connect_wire(Arena *arena, SimpleSwitch *device, const struct sockaddr_un *address) {
    device->wire = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    arena_defer(arena, close_wire, device);
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (connect(device->wire, (const struct sockaddr *)address, sizeof *address) != 0)
        if (!child_is_running(device->process) || clock_seconds() > deadline ||
            usleep(START_PAUSE_MICROSECONDS) != 0)
            return false;
    uint8_t greeting[sizeof GREETING];
    return socket_send(device->wire, GREETING, sizeof GREETING) &&
           socket_receive(device->wire, greeting, sizeof greeting) &&
           catch_up(arena, device, &(P4Packets){0});
}

static Child *start(Arena *arena, const ChildSetup *setup, Diagnostics *diagnostics) {
    Child *child = child_start(arena, setup);
    if (!child)
        report_fault(diagnostics, "cannot start %s: %s", setup->arguments[0], strerror(errno));
    return child;
}

SimpleSwitch *simple_switch_start(Arena *arena, const char *compiled, const char *stem,
                                  Diagnostics *diagnostics) {
    SimpleSwitch *device = NEW(arena, SimpleSwitch);
    device->diagnostics = diagnostics;
    device->log = string_format(arena, "%s.log", stem);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *wire = string_format(arena, "%s.in", stem);
    if (strlen(wire) >= sizeof address.sun_path) {
        report_fault(diagnostics, "'%s' is too long for a socket; set a shorter TMPDIR", wire);
        return NULL;
    }
    memcpy(address.sun_path, wire, strlen(wire));
    const char *arguments[] = {"simple_switch",
                               "--packet-in",
                               string_format(arena, "ipc://%s", wire),
                               "--notifications-addr",
                               string_format(arena, "ipc://%s.ev", stem),
                               compiled,
                               NULL};
    device->process = start(arena, &(ChildSetup){arguments, true, NULL, device->log}, diagnostics);
    if (!device->process || !(connect_wire(arena, device, &address) || fail_switch(device)))
        return NULL;
    const char *cli[] = {"simple_switch_CLI", NULL};
    device->cli = start(arena, &(ChildSetup){cli, false, device->process, NULL}, diagnostics);
    return device->cli && await_prompt(arena, device) ? device : NULL;
}
