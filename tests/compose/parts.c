#include "tests/compose/parts.h"

#include <ctype.h>

#include "base/random.h"

const char *filled(const char *file, const char *const *words) {
    Text text = {.arena = test_arena};
    for (const char *at = read_file("data", file); *at; at++) {
        if (*at != '$' || !isalpha((unsigned char)at[1])) {
            text_append_bytes(&text, at, 1);
            continue;
        }
        const char *const *word = words;
        while (*word && !string_starts_with(at + 1, *word))
            word += 2;
        if (!*word) {
            fail_msg("%s has no text for %.12s", file, at);
            break;
        }
        text_append(&text, word[1] ? word[1] : "");
        at += strlen(*word);
    }
    return text_string(&text);
}

const char *service_text(Parts parts) {
    return filled("service.p4",
                  (const char *[]){"ingress", parts.ingress, "locals", parts.locals, "controls",
                                   parts.controls, "parsing", parts.parsing, "egress", parts.egress,
                                   "checksum", parts.checksum, NULL});
}

const char *base_text(Parts parts) {
    const char *before = parts.before || parts.after ? parts.before : SERVICE_HERE;
    return filled("base.p4", (const char *[]){"before", before, "after", parts.after, NULL});
}

const P4Program *program_of(const char *name, const char *text) {
    const P4Program *program =
        p4_read(test_arena, source_create(test_arena, name, text, strlen(text)), &(P4Options){0},
                test_diagnostics);
    assert_succeeds(program);
    return program;
}

const Composition *merged(const P4Program *base, const P4Program *service) {
    test_diagnostics = diagnostics_create(test_arena);
    return compose(test_arena, &(Programs){&base, 1, 1},
                   &(Services){&(Service){"test", .program = service}, 1, 1}, test_diagnostics);
}

P4Commands commands_of(const P4Program *program, const char *text) {
    P4Commands commands = {0};
    assert_succeeds(p4_read_commands(test_arena, program,
                                     source_create(test_arena, "entries.txt", text, strlen(text)),
                                     &commands, test_diagnostics));
    return commands;
}

P4Switch *switch_of(const P4Program *program, const P4Commands *commands) {
    P4Switch *device = p4_switch_create(test_arena, program, test_diagnostics);
    assert_succeeds(device && (!commands || p4_switch_load(device, commands, test_diagnostics)));
    return device;
}

P4Packet pass(P4Switch *device, P4Packet packet) {
    P4Packets out = {0};
    assert_succeeds(!packet.bytes || p4_switch_process(test_arena, device, packet, &(P4Run){0},
                                                       &out, test_diagnostics));
    return out.count ? out.at[0] : (P4Packet){0};
}

const char *packet_text(P4Packet packet) {
    Text text = {.arena = test_arena};
    for (size_t i = 0; i < packet.length; i++)
        text_printf(&text, "%02x", packet.bytes[i]);
    return packet.bytes ? text_string(&text) : "dropped";
}

P4Packets assorted_packets(void) {
    enum { COUNT = 300, LENGTH = 100 };
    static const uint8_t protocols[] = {6, 17, 1};
    static const char *const links[] = {"\x08\x00",
                                        "\x08\x00",
                                        "\x08\x00",
                                        "\x86\xdd",
                                        "\x81\x00\x01\x01\x08\x00",
                                        "\x12\x34\x01\x01\x08\x00"};
    Random random = {1};
    P4Packets packets = {0};
    for (int i = 0; i < COUNT; i++) {
        uint8_t *bytes = NEW_ARRAY(test_arena, uint8_t, LENGTH);
        for (int j = 0; j < LENGTH; j++)
            bytes[j] = (uint8_t)random_next(&random);
        size_t link = i % COUNT_OF(links), link_length = link < 4 ? 2 : 6;
        memcpy(bytes + 12, links[link], link_length);
        uint8_t *ip = bytes + 12 + link_length;
        ip[0] = random_below(&random, 5) ? 0x45 : 0x46;
        ip[1] = (uint8_t)random_below(&random, 12);
        ip[9] = protocols[random_below(&random, COUNT_OF(protocols))];
        if (random_below(&random, 2)) {
            ip[22] = 0;
            ip[23] = 53;
        }
        PUSH(test_arena, &packets, (P4Packet){1, bytes, LENGTH});
    }
    return packets;
}

const char *job_with(const char *changes, const char *const *files) {
    json_t *job = parse_json(program_job(changes));
    for (; *files; files += 2)
        json_object_set_new(json_object_get(job, "files"), files[0], json_string(files[1]));
    char *text = json_dumps(job, JSON_INDENT(1));
    arena_defer(test_arena, free, text);
    return text;
}
