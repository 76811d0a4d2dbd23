// Two random parsers cut the same bytes into different headers. Each program writes a digest of all
// that it has parsed into one address, and the service also changes its fields. Merged, they must
// give what they give in a row.
#include <stdio.h>

#include "base/random.h"
#include "tests/compose/parts.h"

enum { ROUNDS = 200, PACKETS = 60, STATES = 5, MOST_FIELDS = 6, LENGTH = 60 };

typedef struct {
    int widths[MOST_FIELDS], count;
} Header;

// Every four bits of a packet are 0 or 1, so that selects often match.
static unsigned random_value(Random *random, int bits) {
    unsigned value = 0;
    for (; bits > 0; bits -= 4)
        value = value << 4 | (unsigned)random_below(random, 2);
    return value;
}

static Header random_header(Random *random) {
    Header header = {{0}, 0};
    for (int left = 2 * (1 + random_below(random, 3)), take; left; left -= take) {
        take = 1 + random_below(random, MIN(left, 3));
        header.widths[header.count++] = 4 * take;
    }
    return header;
}

static const char *random_target(Random *random, int state) {
    int next = state + 1 + random_below(random, 2);
    if (next < STATES && random_below(random, 6))
        return string_format(test_arena, "s%d", next);
    return random_below(random, 4) ? "accept" : "reject";
}

static void add_state(Random *random, int state, const Header *header, Text *text) {
    int field = random_below(random, header->count), bits = header->widths[field];
    text_printf(
        text,
        "state s%d { packet.extract(hdr.h%d); meta.seen = meta.seen * 3 + (bit<48>)hdr.h%d.f0;\n",
        state, state, state);
    if (!random_below(random, 8))
        text_printf(text, "verify(hdr.h%d.f0 != 1, error.NoMatch);\n", state);
    if (!random_below(random, 4)) {
        bits = 4 * (1 + random_below(random, 3));
        text_printf(text, "transition select((bit<%d>)hdr.h%d.f%d) {", bits, state, field);
    } else if (random_below(random, 5)) {
        text_printf(text, "transition select(hdr.h%d.f%d) {", state, field);
    } else {
        text_append(text, "transition select(packet.lookahead<bit<4>>()) {");
        bits = 4;
    }
    for (int cases = 1 + random_below(random, 3); cases; cases--) {
        text_printf(text, " %u", random_value(random, bits));
        if (!random_below(random, 3))
            text_printf(text, " &&& %u", random_value(random, bits));
        text_printf(text, ": %s;", random_target(random, state));
    }
    if (random_below(random, 4))
        text_printf(text, " default: %s;", random_target(random, state));
    text_append(text, " } }\n");
}

static const P4Program *random_program(Random *random, bool is_service) {
    Text types = {.arena = test_arena}, fields = types, states = types, ingress = types;
    for (int i = 0; i < STATES; i++) {
        Header header = random_header(random);
        text_printf(&types, "header h%d_t {", i);
        text_printf(&fields, "h%d_t h%d; ", i, i);
        text_printf(&ingress, "if (hdr.h%d.isValid()) {\n", i);
        for (int j = 0; j < header.count; j++) {
            text_printf(&types, " bit<%d> f%d;", header.widths[j], j);
            text_printf(&ingress, "meta.seen = meta.seen * 5 + %d + (bit<48>)hdr.h%d.f%d;\n", i, i,
                        j);
        }
        text_append(&types, " }\n");
        text_append(&ingress, "}\n");
        if (is_service)
            text_printf(&ingress, "hdr.h%d.f%d = %d;\n", i, random_below(random, header.count),
                        9 + i);
        add_state(random, i, &header, &states);
    }
    const char *code = string_format(test_arena,
                                     is_service ? MARKED("%s hdr.ethernet.from = meta.seen;")
                                                : "%s hdr.ethernet.to = meta.seen;" SERVICE_HERE,
                                     text_string(&ingress));
    const char *parser = text_string(&states);
    return program_of(
        is_service ? "service.p4" : "base.p4",
        filled("random.p4.in",
               (const char *[]){"types", text_string(&types), "fields", text_string(&fields),
                                "states", parser, "ingress", code, NULL}));
}

static P4Packet random_packet(Random *random) {
    uint8_t *bytes = NEW_ARRAY(test_arena, uint8_t, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        bytes[i] = (uint8_t)random_value(random, 8);
    return (P4Packet){1, bytes, LENGTH};
}

TEST(merged_parsers_see_what_each_sees_alone) {
    Random random = {7};
    for (int round = 0; round < ROUNDS; round++) {
        const P4Program *base = random_program(&random, false),
                        *service = random_program(&random, true);
        const Composition *composition = merged(base, service);
        assert_succeeds(composition);
        P4Switch *first = switch_of(base, NULL), *second = switch_of(service, NULL);
        P4Switch *both = switch_of(composition->program, NULL);
        for (int i = 0; i < PACKETS; i++) {
            P4Packet packet = random_packet(&random);
            const char *wanted = packet_text(pass(second, pass(first, packet))),
                       *found = packet_text(pass(both, packet));
            if (!string_equal(wanted, found))
                printf("%s\n%s\n%s\nsent %s\n", base->text, service->text,
                       composition->program->text, packet_text(packet));
            assert_string_equal(found, wanted);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(merged_parsers_see_what_each_sees_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
