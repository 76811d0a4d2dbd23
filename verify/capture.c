#include "verify/capture.h"

#include <pcap/pcap.h>

#include "base/lazy_library.h"

#define PCAP_FUNCTIONS(X)                                                                          \
    X(pcap_open_offline)                                                                           \
    X(pcap_close)                                                                                  \
    X(pcap_datalink) X(pcap_datalink_val_to_description_or_dlt) X(pcap_next_ex) X(pcap_geterr)
LAZY_LIBRARY(Pcap, pcap_load, PCAP_LIBRARY, PCAP_FUNCTIONS)

enum { ETHERNET_HEADER_BYTES = 14 };

typedef struct {
    Pcap pcap;
    pcap_t *file;
    const char *path;
    Diagnostics *diagnostics;
} Capture;

static bool read_frames(Arena *arena, const Capture *capture, P4Packets *packets) {
    struct pcap_pkthdr *header;
    const u_char *captured;
    int status;
    size_t skipped = 0, total = 0;
    while ((status = capture->pcap.pcap_next_ex(capture->file, &header, &captured)) == 1) {
        size_t length = MAX(header->len, header->caplen);
        if (header->caplen < ETHERNET_HEADER_BYTES || length > MAX_CAPTURED_FRAME_BYTES) {
            skipped++;
            continue;
        }
        total += length;
        if (packets->count == MAX_CAPTURED_PACKETS || total > MAX_CAPTURED_BYTES)
            return FAIL(capture->diagnostics, (Place){0},
                        "'%s' is past the limit of %d frames and %d MiB; split it with: editcap -c "
                        "%zu IN.pcap PART.pcap",
                        capture->path, MAX_CAPTURED_PACKETS, MAX_CAPTURED_BYTES >> 20,
                        packets->count);
        uint8_t *bytes = memcpy(arena_allocate(arena, length, 1), captured, header->caplen);
        PUSH(arena, packets, (P4Packet){.bytes = bytes, .length = length});
    }
    if (status == PCAP_ERROR)
        return FAIL(capture->diagnostics, (Place){0}, "cannot read '%s' after frame %zu: %s",
                    capture->path, packets->count + skipped,
                    capture->pcap.pcap_geterr(capture->file));
    if (skipped)
        report_warning(
            capture->diagnostics, (Place){0},
            "frames of under %d or over %d bytes cross no link, and are left out: %zu in '%s'",
            ETHERNET_HEADER_BYTES, MAX_CAPTURED_FRAME_BYTES, skipped, capture->path);
    return packets->count ||
           FAIL(capture->diagnostics, (Place){0}, "'%s' has no frames", capture->path);
}

static bool check_is_ethernet(const Capture *capture) {
    int link = capture->pcap.pcap_datalink(capture->file);
    return link == DLT_EN10MB ||
           FAIL(capture->diagnostics, (Place){0},
                "'%s' holds \"%s\" frames, not Ethernet; capture on one Ethernet interface",
                capture->path, capture->pcap.pcap_datalink_val_to_description_or_dlt(link));
}

bool capture_read(Arena *arena, const char *path, P4Packets *packets, Diagnostics *diagnostics) {
    Capture capture = {.path = path, .diagnostics = diagnostics};
    const char *failure = pcap_load(arena, &capture.pcap);
    if (failure) {
        report_fault(diagnostics, "reading a capture needs libpcap: %s", failure);
        return false;
    }
    char message[PCAP_ERRBUF_SIZE];
    capture.file = capture.pcap.pcap_open_offline(path, message);
    if (!capture.file)
        return FAIL(diagnostics, (Place){0}, "cannot read '%s' as a pcap or pcapng file: %s", path,
                    message);
    bool is_read = check_is_ethernet(&capture) && read_frames(arena, &capture, packets);
    capture.pcap.pcap_close(capture.file);
    return is_read;
}
