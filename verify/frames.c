#include "verify/frames.h"

enum { PORT_BITS = 9, MAC_BYTES = 6, TYPE_AT = 12, IP_AT = 14, FULL_FRAME_BYTES = IP_AT + 1500 };
enum {
    SERVICE_TYPE = 0x88B5,
    SERVICE_PROTOCOL = 253,
    IPV4_CHECKSUM_AT = 10,
    PORT_BYTES = 2,
    USUAL_TTL = 64
};

// Offsets are from the start of the IP header.
typedef struct {
    unsigned ether_type, version;
    size_t header_bytes; // without options
    size_t length_at, uncounted_bytes, ttl_at, protocol_at, source_at, address_bytes;
} IpFormat;

static const IpFormat IPV4 = {0x0800, 4, 20, 2, 0, 8, 9, 12, 4};
static const IpFormat IPV6 = {0x86DD, 6, 40, 4, 40, 7, 6, 8, 16};

static unsigned get16(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

static void put16(uint8_t *bytes, size_t value) {
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

// Gives the frame bytes of its own, and returns them.
static uint8_t *make_editable(Arena *arena, P4Packet *frame) {
    uint8_t *bytes = arena_copy(arena, frame->bytes, frame->length);
    frame->bytes = bytes;
    return bytes;
}

int port_in(P4Value value) {
    return value.bits == PORT_BITS ? (int)get16(value.bytes) : -1;
}

bool frames_equal(P4Packet a, P4Packet b) {
    return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static unsigned ether_type(P4Packet frame) {
    return frame.length < IP_AT ? 0 : get16(frame.bytes + TYPE_AT);
}

bool frame_has_service_type(P4Packet frame) {
    return ether_type(frame) == SERVICE_TYPE;
}

P4Packet frame_with_service_type(Arena *arena, P4Packet frame) {
    if (frame.length >= IP_AT)
        put16(make_editable(arena, &frame) + TYPE_AT, SERVICE_TYPE);
    return frame;
}

// NULL unless the frame has IP's EtherType and room for its header.
static const IpFormat *ip_format(P4Packet frame) {
    const IpFormat *format = ether_type(frame) == IPV4.ether_type ? &IPV4 : &IPV6;
    bool fits = frame.length >= IP_AT + format->header_bytes;
    return fits && ether_type(frame) == format->ether_type ? format : NULL;
}

size_t frame_header_offset(P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    return IP_AT + (format ? format->header_bytes : 0);
}

static size_t header_length(const IpFormat *format, const uint8_t *ip) {
    return format == &IPV4 ? 4 * (size_t)(ip[0] & 15) : format->header_bytes;
}

static size_t stated_length(const IpFormat *format, const uint8_t *ip) {
    return get16(ip + format->length_at) + format->uncounted_bytes;
}

static unsigned ipv4_sum(const uint8_t *ip) {
    unsigned sum = 0;
    for (size_t at = 0; at < header_length(&IPV4, ip); at += 2)
        sum += get16(ip + at);
    sum = (sum & 0xFFFF) + (sum >> 16);
    return (sum + (sum >> 16)) & 0xFFFF;
}

static void update_checksum(const IpFormat *format, uint8_t *ip) {
    if (format != &IPV4)
        return;
    put16(ip + IPV4_CHECKSUM_AT, 0);
    put16(ip + IPV4_CHECKSUM_AT, ~ipv4_sum(ip));
}

static bool is_valid_ip(P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    if (!format)
        return false;
    const uint8_t *ip = frame.bytes + IP_AT;
    size_t header = header_length(format, ip);
    size_t length = stated_length(format, ip);
    return ip[0] >> 4 == format->version && header >= format->header_bytes && length >= header &&
           length <= frame.length - IP_AT && (format != &IPV4 || ipv4_sum(ip) == 0xFFFF);
}

bool frame_has_service_protocol(P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    return format && frame.bytes[IP_AT + format->protocol_at] == SERVICE_PROTOCOL;
}

// Link-local addresses, and IPv6's neighbour solicitations and advertisements.
static bool stays_on_link(const IpFormat *format, const uint8_t *ip, size_t length) {
    const uint8_t *to = ip + format->source_at + format->address_bytes;
    if (format == &IPV4)
        return (get16(to) == 0xE000 && to[2] == 0) || (get16(to) & get16(to + 2)) == 0xFFFF;
    const uint8_t *icmp = ip + format->header_bytes;
    return get16(to) == 0xFF02 || (get16(to) & 0xFFC0) == 0xFE80 ||
           (ip[format->protocol_at] == 58 && length > format->header_bytes &&
            (*icmp == 135 || *icmp == 136));
}

bool frame_is_routable(P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    return format && is_valid_ip(frame) &&
           !stays_on_link(format, frame.bytes + IP_AT, frame.length - IP_AT);
}

// Gives the frame bytes of its own, cut or padded to that length, and returns them.
static uint8_t *resize(Arena *arena, P4Packet *frame, size_t length) {
    uint8_t *bytes = arena_allocate(arena, length, 1);
    memcpy(bytes, frame->bytes, MIN(frame->length, length));
    *frame = (P4Packet){frame->port, bytes, length};
    return bytes;
}

// `length` is that of the IP packet, for which the frame must have room.
static void repair_header(const IpFormat *format, uint8_t *ip, size_t length) {
    size_t header = header_length(format, ip);
    if (header < format->header_bytes || header > length)
        ip[0] = (uint8_t)(format->header_bytes / 4);
    ip[0] = (uint8_t)(format->version << 4 | (ip[0] & 15));
    put16(ip + format->length_at, length - format->uncounted_bytes);
    if (ip[format->ttl_at] < USUAL_TTL / 4)
        ip[format->ttl_at] += USUAL_TTL;
    update_checksum(format, ip);
}

P4Packet frame_made_valid_ip(Arena *arena, P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    if (!format)
        return frame;
    // The length that it states may be what reaches an entry, so that stays if it can.
    size_t length = stated_length(format, frame.bytes + IP_AT);
    if (length < format->header_bytes || IP_AT + length > FULL_FRAME_BYTES)
        length = frame.length - IP_AT;
    repair_header(format, resize(arena, &frame, MAX(frame.length, IP_AT + length)) + IP_AT, length);
    return frame;
}

P4Packet frame_at_full_size(Arena *arena, P4Packet frame) {
    uint8_t *bytes = resize(arena, &frame, FULL_FRAME_BYTES);
    const IpFormat *format = ip_format(frame);
    if (format)
        repair_header(format, bytes + IP_AT, FULL_FRAME_BYTES - IP_AT);
    return frame;
}

bool frame_route(Arena *arena, P4Packet *frame) {
    const IpFormat *format = ip_format(*frame);
    if (!format || !frame_is_routable(*frame) || frame->bytes[IP_AT + format->ttl_at] <= 1)
        return false;
    uint8_t *ip = make_editable(arena, frame) + IP_AT;
    ip[format->ttl_at]--;
    update_checksum(format, ip);
    return true;
}

P4Packet frame_addressed_like(Arena *arena, P4Packet frame, P4Packet other, bool also_ip) {
    if (MIN(frame.length, other.length) < IP_AT)
        return frame;
    const IpFormat *format = ip_format(frame);
    bool was_valid = is_valid_ip(frame);
    uint8_t *bytes = make_editable(arena, &frame);
    memcpy(bytes, other.bytes, MAC_BYTES);
    if (!also_ip || !format || format != ip_format(other))
        return frame;
    size_t at = IP_AT + format->source_at + format->address_bytes;
    memcpy(bytes + at, other.bytes + at, format->address_bytes);
    if (was_valid)
        update_checksum(format, bytes + IP_AT);
    return frame;
}

static void swap_with_next(uint8_t *field, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t kept = field[i];
        field[i] = field[size + i];
        field[size + i] = kept;
    }
}

P4Packet frame_answer(Arena *arena, P4Packet frame) {
    const IpFormat *format = ip_format(frame);
    if (!format)
        return frame;
    uint8_t *ip = make_editable(arena, &frame) + IP_AT;
    size_t ports_at = MAX(header_length(format, ip), format->header_bytes);
    swap_with_next(ip + format->source_at, format->address_bytes);
    if (IP_AT + ports_at + 2 * PORT_BYTES <= frame.length)
        swap_with_next(ip + ports_at, PORT_BYTES);
    return frame;
}
