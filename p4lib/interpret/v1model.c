// The v1model architecture, as BMv2's simple_switch runs it.
#include <stdlib.h>

#include "p4lib/interpret/architectures.h"
#include "p4lib/interpret/explore/trace.h"
#include "p4lib/interpret/lower/lower.h"
#include "p4lib/interpret/machine.h"

enum { DROP_PORT = 511, SESSION_MASK = 0x7FFF, RED = 2 };
enum { PARSER, VERIFY_CHECKSUM, INGRESS, EGRESS, COMPUTE_CHECKSUM, DEPARSER, BLOCK_COUNT };

typedef enum {
    NORMAL,
    INGRESS_CLONE,
    EGRESS_CLONE,
    RECIRCULATED = 4,
    REPLICATED,
    RESUBMITTED
} InstanceType;

#define STANDARD_FIELDS(X)                                                                         \
    X(ingress_port)                                                                                \
    X(egress_spec)                                                                                 \
    X(egress_port)                                                                                 \
    X(instance_type)                                                                               \
    X(packet_length)                                                                               \
    X(enq_timestamp)                                                                               \
    X(ingress_global_timestamp)                                                                    \
    X(egress_global_timestamp)                                                                     \
    X(mcast_grp)                                                                                   \
    X(egress_rid)                                                                                  \
    X(checksum_error)                                                                              \
    X(parser_error)                                                                                \
    X(priority)
#define DECLARE_FIELD(name) Slot name;
#define FIND_FIELD(name)                                                                           \
    layout->name = operand_slot(lowering, operand_field(lowering, layout->standard, #name));

// In memory the headers come first, then the user's metadata, then the standard metadata.
typedef struct {
    int blocks[BLOCK_COUNT];
    Operand metadata, standard;
    STANDARD_FIELDS(DECLARE_FIELD)
} Layout;

// A packet that waits for ingress, or for egress with its headers parsed.
typedef struct {
    bool is_parsed;
    P4Packet packet; // the payload, if it is parsed
    size_t saved;    // its headers and metadata
    size_t truncation;
} Waiting;

// What the program has asked for in this pass. Each call's data is the metadata to keep.
typedef struct {
    const Call *clone, *resubmit, *recirculate;
    Word session;
    size_t truncation;
} Requests;

typedef struct {
    Requests requests;
    VEC(Waiting) queue;
} Pipeline;

static const Layout *layout_of(const Machine *machine) {
    return machine->code->layout;
}

static Requests *requests_of(const Machine *machine) {
    return &((Pipeline *)machine->pipeline)->requests;
}

// The pipeline.

static void enqueue(Machine *machine, bool is_parsed, P4Packet packet, int port) {
    Pipeline *pipeline = machine->pipeline;
    packet.port = port;
    // A switch has one queue for each port, so there is none for any other priority.
    if (!is_parsed || !vm_get(machine, layout_of(machine)->priority))
        PUSH(machine->arena, &pipeline->queue,
             (Waiting){is_parsed, packet, vm_save(machine), pipeline->requests.truncation});
}

static void multicast(Machine *machine, P4Packet payload, Word id) {
    const Settings *settings = machine->device->settings;
    const P4MulticastGroup *group = p4_multicast_group(&settings->multicast, (int64_t)id);
    for (size_t i = 0; group && i < group->nodes.count; i++) {
        const P4MulticastNode *node = &settings->multicast.nodes.at[group->nodes.at[i]];
        vm_set(machine, layout_of(machine)->egress_rid, (int)p4_replication_id(node));
        EACH (port, node->ports)
            enqueue(machine, true, payload, *port);
    }
}

static void clear_from(Machine *machine, int at) {
    vm_clear(machine, at, machine->code->packet_words - at);
}

static void restore_all(Machine *machine, size_t saved) {
    vm_restore(machine, saved, LENGTH_AT, machine->code->packet_words - LENGTH_AT);
}

// Clears the metadata, except what the call keeps of `saved`.
static void keep_fields(Machine *machine, size_t saved, const Call *call, InstanceType type) {
    const Layout *layout = layout_of(machine);
    clear_from(machine, layout->metadata.at);
    EACH (piece, call->data)
        if (piece->at >= layout->metadata.at && piece->at < machine->code->packet_words)
            vm_restore(machine, saved, piece->at, words_for(piece->bits) + piece->is_varbit);
    vm_set(machine, layout->instance_type, type);
}

static void go_round(Machine *machine, const Call *call, InstanceType type, P4Packet packet) {
    size_t saved = vm_save(machine);
    clear_from(machine, LENGTH_AT);
    keep_fields(machine, saved, call, type);
    enqueue(machine, false, packet, 0);
}

static void clone_packet(Machine *machine, InstanceType type, P4Packet packet) {
    const Requests *requests = requests_of(machine);
    const MirrorSession *session =
        requests->clone ? settings_session(machine->device->settings, (int64_t)requests->session)
                        : NULL;
    if (!session)
        return;
    size_t saved = vm_save(machine);
    if (type == INGRESS_CLONE) {
        clear_from(machine, LENGTH_AT);
        machine->memory[LENGTH_AT] = packet.length;
        vm_set(machine, layout_of(machine)->ingress_port, packet.port);
        vm_parse(machine, layout_of(machine)->blocks[PARSER], packet, 0);
        packet = vm_payload(machine);
    }
    keep_fields(machine, saved, requests->clone, type);
    if (session->port >= 0)
        enqueue(machine, true, packet, session->port);
    else
        multicast(machine, packet, session->group);
    restore_all(machine, saved);
}

// Returns the payload if the packet goes straight on to egress, with its port; else a port of -1.
static P4Packet ingress(Machine *machine, P4Packet packet) {
    const Layout *layout = layout_of(machine);
    const P4Run *run = machine->run;
    machine->memory[LENGTH_AT] = packet.length;
    vm_set(machine, layout->packet_length, packet.length);
    if (machine->trace)
        trace_length(machine->trace, LENGTH_AT, layout->packet_length.at);
    vm_parse(machine, layout->blocks[PARSER], packet, 0);
    P4Packet payload = vm_payload(machine);
    vm_set(machine, layout->parser_error, machine->parser_error);
    vm_run(machine, layout->blocks[VERIFY_CHECKSUM]);
    vm_run(machine, layout->blocks[INGRESS]);
    bool marked_code_drops = machine->marked_code_drops;
    clone_packet(machine, INGRESS_CLONE, packet);
    if (run->is_steered) {
        vm_set(machine, layout->egress_spec, marked_code_drops ? DROP_PORT : run->steered_port);
        vm_set(machine, layout->mcast_grp, 0);
    }
    Word group = vm_get(machine, layout->mcast_grp), port = vm_get(machine, layout->egress_spec);
    payload.port = -1;
    if (requests_of(machine)->resubmit) {
        go_round(machine, requests_of(machine)->resubmit, RESUBMITTED, packet);
    } else if (group) {
        vm_set(machine, layout->instance_type, REPLICATED);
        multicast(machine, payload, group);
    } else if (run->is_steered ? !marked_code_drops : port != DROP_PORT) {
        vm_set(machine, layout->instance_type, NORMAL);
        payload.port = run->is_steered ? run->steered_port : (int)port;
    }
    return payload;
}

static void egress(Machine *machine, P4Packet payload) {
    const Layout *layout = layout_of(machine);
    const Requests *requests = requests_of(machine);
    vm_set(machine, layout->enq_timestamp, machine->run->timestamp);
    vm_set(machine, layout->egress_global_timestamp, machine->run->timestamp);
    vm_set(machine, layout->egress_port, payload.port);
    vm_clear(machine, layout->egress_spec.at, 1);
    vm_set(machine, layout->packet_length, machine->memory[LENGTH_AT]);
    vm_run(machine, layout->blocks[EGRESS]);
    clone_packet(machine, EGRESS_CLONE, payload);
    if (vm_get(machine, layout->egress_spec) == DROP_PORT)
        return;
    machine->input = payload; // for checksums over the payload
    machine->cursor = 0;
    vm_run(machine, layout->blocks[COMPUTE_CHECKSUM]);
    P4Packet packet = vm_deparse(machine, layout->blocks[DEPARSER], payload);
    packet.length = MIN(packet.length, requests->truncation);
    if (requests->recirculate)
        go_round(machine, requests->recirculate, RECIRCULATED, vm_keep(machine, packet));
    else
        vm_send(machine, packet, payload.port);
}

static void forward(Machine *machine, P4Packet packet) {
    Pipeline *pipeline = machine->pipeline;
    P4Packet payload = ingress(machine, packet);
    if (payload.port < 0)
        return;
    if (pipeline->queue.count || vm_get(machine, layout_of(machine)->priority)) {
        enqueue(machine, true, payload, payload.port);
    } else if (vm_begin_pass(machine)) {
        pipeline->requests = (Requests){.truncation = pipeline->requests.truncation};
        egress(machine, payload);
    }
}

static void process(Machine *machine, P4Packet packet) {
    Pipeline pipeline = {.requests.truncation = SIZE_MAX};
    machine->pipeline = &pipeline;
    clear_from(machine, LENGTH_AT);
    vm_set(machine, layout_of(machine)->ingress_port, packet.port);
    vm_set(machine, layout_of(machine)->ingress_global_timestamp, machine->run->timestamp);
    forward(machine, packet);
    for (size_t i = 0; i < pipeline.queue.count && vm_begin_pass(machine); i++) {
        Waiting next = pipeline.queue.at[i];
        restore_all(machine, next.saved);
        pipeline.requests = (Requests){.truncation = next.is_parsed ? next.truncation : SIZE_MAX};
        next.packet.port = next.is_parsed ? next.packet.port : packet.port;
        (next.is_parsed ? egress : forward)(machine, next.packet);
    }
    machine->pipeline = NULL;
}

static const void *lower_package(Lowering *lowering, const P4Expr *package) {
    Layout *layout = NEW(lowering->arena, Layout);
    const P4Decl *control = package->arguments.count == BLOCK_COUNT
                                ? p4_block_of(package->arguments.at[INGRESS])
                                : NULL;
    if (!control || control->parameters.count < 3)
        lower_lacks(lowering, "this form of V1Switch");
    Operand places[4] = {{.type = type_of_bits(lowering, 0)}};
    for (size_t i = 0; i < 3; i++) {
        const P4Decl *parameter = control->parameters.at[i];
        const P4Type *type = parameter->type->is_open && i < package->type->arguments.count
                                 ? package->type->arguments.at[i]
                                 : parameter->type;
        places[i + 1] = lower_variable(lowering, type, parameter->name);
    }
    lowering->code->packet_words = (int)lowering->code->image.count;
    lowering->layout = layout;
    layout->metadata = places[2];
    layout->standard = places[3];
    STANDARD_FIELDS(FIND_FIELD)
    for (int i = 0; i < BLOCK_COUNT; i++) {
        bool has_packet = i == PARSER || i == DEPARSER;
        layout->blocks[i] =
            lower_block(lowering, lower_package_argument(lowering, package->arguments.at[i]),
                        places + !has_packet, 3 + has_packet);
    }
    return layout;
}

// A packet's fate.

static void watch_egress_spec(Machine *machine, const Call *call) {
    vm_set_drop(machine, vm_argument(machine, call, 0) == DROP_PORT);
}

static Handler *watcher_of(const P4Decl *field) {
    return string_equal(field->name, "egress_spec") &&
                   string_equal(field->parent->name, "standard_metadata_t")
               ? watch_egress_spec
               : NULL;
}

static Operand mark_to_drop(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    Operand standard = call->arguments.count ? lower_place(lowering, call->arguments.at[0])
                                             : ((const Layout *)lowering->layout)->standard;
    Operand port = operand_field(lowering, standard, "egress_spec");
    lower_assign(lowering, port, lower_number(lowering, port.type, DROP_PORT));
    lower_clear(lowering, operand_field(lowering, standard, "mcast_grp"));
    return (Operand){.type = call->type};
}

// The value of a number in an annotation, or of a constant or enum member that it names; or -1.
static int64_t annotated_number(const P4Program *program, const P4Token *token) {
    if (token->kind == P4_TOKEN_NUMBER && token[-1].kind != P4_TOKEN_LESS) {
        const char *width = strchr(token->text, 'w');
        return strtol(width ? width + 1 : token->text, NULL, 0);
    }
    bool is_member = token[-1].kind == P4_TOKEN_DOT;
    EACH (decl, program->declarations) {
        if ((*decl)->name != token[is_member ? -2 : 0].text)
            continue;
        if ((*decl)->kind == P4_DECL_CONSTANT)
            return (int64_t)(*decl)->value->constant;
        EACH (member, (*decl)->members)
            if (is_member && (*member)->name == token->text && (*member)->value)
                return (int64_t)(*member)->value->constant;
    }
    return -1;
}

static bool is_listed(const P4Program *program, const P4Decl *field, int64_t list) {
    EACH (annotation, field->annotations)
        for (int i = annotation->body.first; i <= annotation->body.last; i++)
            if (string_equal(annotation->name, "field_list") &&
                annotated_number(program, &program->tokens.at[i]) == list)
                return true;
    return false;
}

static void gather_listed(Lowering *lowering, Operand metadata, int64_t list, Pieces *pieces) {
    for (size_t i = 0; i < metadata.type->fields.count; i++) {
        Operand field = operand_part(lowering, metadata, i);
        if (is_listed(lowering->code->program, metadata.type->fields.at[i].decl, list))
            operand_flatten(lowering, field, pieces);
        else
            gather_listed(lowering, field, list, pieces);
    }
}

static void prepare_field_list(Lowering *lowering, Call *call) {
    Operand list = lower_value(lowering, LAST(call->expr->arguments), NULL);
    gather_listed(lowering, ((const Layout *)lowering->layout)->metadata,
                  (int64_t)*operand_words(lowering, list), &call->data);
}

static void run_clone(Machine *machine, const Call *call) {
    requests_of(machine)->clone = call;
    requests_of(machine)->session = vm_argument(machine, call, 1) & SESSION_MASK;
}

static void run_resubmit(Machine *machine, const Call *call) {
    requests_of(machine)->resubmit = call;
}

static void run_recirculate(Machine *machine, const Call *call) {
    requests_of(machine)->recirculate = call;
}

static void run_truncate(Machine *machine, const Call *call) {
    Requests *requests = requests_of(machine);
    requests->truncation = MIN(requests->truncation, vm_argument(machine, call, 0));
}

static void run_assert(Machine *machine, const Call *call) {
    if (!vm_argument(machine, call, 0))
        vm_fail(machine, "this does not hold, so the switch stops");
}

// Hashes, checksums and chance.

static void prepare_hash(Lowering *lowering, Call *call) {
    EACH (argument, call->expr->arguments) {
        const P4Decl *type = *argument ? (*argument)->type->decl : NULL;
        if (type && string_equal(type->name, "HashAlgorithm"))
            call->hash = lower_hash(lowering, lower_value(lowering, *argument, NULL));
    }
}

static void run_hash(Machine *machine, const Call *call) {
    Word hash = vm_hash(machine, &call->hash, &call->data, (P4Packet){0});
    Word limit = MAX(1, vm_argument(machine, call, 4));
    vm_set(machine, call->arguments[0], vm_argument(machine, call, 2) + hash % limit);
}

static void run_random(Machine *machine, const Call *call) {
    Word low = vm_argument(machine, call, 1), span = vm_argument(machine, call, 2) - low + 1;
    Word chance = vm_random(machine, call);
    vm_set(machine, call->arguments[0], low + (span ? chance % span : chance));
}

static Word checksum_of(Machine *machine, const Call *call) {
    bool has_payload = strstr(call->expr->decl->name, "_with_payload");
    Word sum = vm_hash(machine, &call->hash, &call->data,
                       has_payload ? vm_payload(machine) : (P4Packet){0});
    return sum & word_mask(call->arguments[2].bits);
}

// BMv2 does not check a field of an invalid header.
static void prepare_verify_checksum(Lowering *lowering, Call *call) {
    prepare_hash(lowering, call);
    int valid_at = lower_value(lowering, call->expr->arguments.at[2], NULL).valid_at;
    call->arguments[4] = (Slot){.at = valid_at ? valid_at : ONE_AT};
}

static void run_verify_checksum(Machine *machine, const Call *call) {
    if (vm_argument(machine, call, 0) && vm_argument(machine, call, 4) &&
        checksum_of(machine, call) != vm_argument(machine, call, 2))
        vm_set(machine, layout_of(machine)->checksum_error, 1);
}

static void run_update_checksum(Machine *machine, const Call *call) {
    if (vm_argument(machine, call, 0))
        vm_set(machine, call->arguments[2], checksum_of(machine, call));
}

// State.

static void run_read(Machine *machine, const Call *call) {
    vm_read_cell(machine, call->object, vm_argument(machine, call, 1), call->arguments[0]);
}

static void run_write(Machine *machine, const Call *call) {
    vm_write_cell(machine, call->object, vm_argument(machine, call, 0), call->arguments[1]);
}

static void run_count(Machine *machine, const Call *call) {
    vm_count(machine, call->object, vm_argument(machine, call, 0));
}

static void run_meter(Machine *machine, const Call *call) {
    vm_meter(machine, call->object, vm_argument(machine, call, 0), call->arguments[1], RED);
}

static void run_direct_meter(Machine *machine, const Call *call) {
    if (machine->entry >= 0)
        vm_meter(machine, call->object, machine->entry, call->arguments[0], RED);
}

static void construct_selector(Lowering *lowering, Object *object) {
    object->hash = lower_hash(lowering, object->arguments.at[0]);
}

static const ExternType types[] = {
    {"register", construct_register},        {"counter", construct_counter},
    {"direct_counter", construct_counter},   {"meter", construct_meter},
    {"direct_meter", construct_meter},       {"action_profile", NULL},
    {"action_selector", construct_selector}, {0}};

static const Extern externs[] = {
    {NULL, "mark_to_drop", .lower = mark_to_drop},
    {NULL, "truncate", .run = run_truncate},
    {NULL, "clone", .run = run_clone},
    {NULL, "clone3", run_clone, .data = 3},
    {NULL, "clone_preserving_field_list", run_clone, .prepare = prepare_field_list},
    {NULL, "resubmit", run_resubmit, .data = 1},
    {NULL, "resubmit_preserving_field_list", run_resubmit, .prepare = prepare_field_list},
    {NULL, "recirculate", run_recirculate, .data = 1},
    {NULL, "recirculate_preserving_field_list", run_recirculate, .prepare = prepare_field_list},
    {NULL, "hash", run_hash, 4, .prepare = prepare_hash},
    {NULL, "random", run_random, .prepare = prepare_random},
    {NULL, "verify_checksum", run_verify_checksum, 2, .prepare = prepare_verify_checksum},
    {NULL, "verify_checksum_with_payload", run_verify_checksum, 2,
     .prepare = prepare_verify_checksum},
    {NULL, "update_checksum", run_update_checksum, 2, .prepare = prepare_hash},
    {NULL, "update_checksum_with_payload", run_update_checksum, 2, .prepare = prepare_hash},
    {NULL, "assert", .run = run_assert},
    {NULL, "assume", .run = run_assert},
    {NULL, "digest", .run = NULL},
    {NULL, "log_msg", .run = NULL},
    {"register", "read", .run = run_read},
    {"register", "write", .run = run_write},
    {"counter", "count", .run = run_count},
    {"direct_counter", "count", .run = NULL},
    {"meter", "execute_meter", .run = run_meter},
    {"direct_meter", "read", .run = run_direct_meter},
    {0}};

static const NamedHash hashes[] = {{"crc16", HASH_CRC16},
                                   {"crc16_custom", HASH_CRC16},
                                   {"crc32", HASH_CRC32},
                                   {"crc32_custom", HASH_CRC32},
                                   {"identity", {.kind = HASH_IDENTITY}},
                                   {"csum16", {.kind = HASH_CHECKSUM}},
                                   {"xor16", {HASH_XOR, .bits = 16}},
                                   {0}};

const Architecture v1model_architecture = {"V1Switch", "NoError",     types,      externs,
                                           hashes,     lower_package, watcher_of, process};
