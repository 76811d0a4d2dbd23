// The Tofino Native Architecture, with one pipeline.
#include "p4lib/interpret/architectures.h"
#include "p4lib/interpret/lower/lower.h"
#include "p4lib/interpret/machine.h"

enum { PORT_METADATA_BITS = 64, ERROR_NO_MATCH = 1, ERROR_PARTIAL_HEADER = 2, RED = 3 };
enum { PARSER, CONTROL, DEPARSER, BLOCKS_PER_GRESS };

// Ingress or egress.
typedef struct {
    int blocks[BLOCKS_PER_GRESS];
    Pieces prefix; // the intrinsic header that the parser meets first
    Slot port;     // a field of `prefix`
    Slot timestamp, parser_error, drop;
} Gress;

typedef struct {
    Gress ingress, egress;
    Slot arrival_time, rid, first_rid, length; // fields of the prefixes
    Slot egress_port, bypass, groups[2];
    bool reads_parser_error;
    Ints sums; // the addresses of the Checksum instances
} Layout;

static const Layout *layout_of(const Machine *machine) {
    return machine->code->layout;
}

// The pipeline.

static void begin_gress(Machine *machine) {
    vm_clear(machine, LENGTH_AT, machine->code->packet_words - LENGTH_AT);
    EACH (at, layout_of(machine)->sums)
        vm_clear(machine, *at, 1);
}

// Returns the parser's error bits. As in Tofino's compiler, `transition reject` is no error.
static int parse(Machine *machine, const Gress *gress, P4Packet packet, int padding_bits) {
    BitString *bytes = &machine->device->output;
    vm_set(machine, gress->port, packet.port);
    vm_set(machine, gress->timestamp, machine->run->timestamp * 1000);
    bytes->bits = 0;
    bits_append_pieces(machine, bytes, &gress->prefix);
    bits_append(machine, bytes, &machine->memory[ZERO_AT], padding_bits);
    size_t prefix_bytes = bytes->bits / 8;
    bits_append_bytes(machine, bytes, packet);
    vm_parse(machine, gress->blocks[PARSER],
             vm_keep(machine, (P4Packet){packet.port, bytes->bytes.at, bytes->bits / 8}),
             prefix_bytes);
    int error = machine->parser_error;
    if (!error)
        return 0;
    bool is_short = error == vm_error_number(machine->code, "PacketTooShort");
    vm_set(machine, gress->parser_error, is_short ? ERROR_PARTIAL_HEADER : ERROR_NO_MATCH);
    return (int)vm_get(machine, gress->parser_error);
}

// Runs the control and the deparser. The result has no bytes if the packet is dropped.
static P4Packet finish_gress(Machine *machine, const Gress *gress) {
    vm_run(machine, gress->blocks[CONTROL]);
    P4Packet packet = vm_deparse(machine, gress->blocks[DEPARSER], vm_payload(machine));
    bool is_steered = machine->run->is_steered && gress == &layout_of(machine)->ingress;
    bool drops = is_steered ? machine->marked_code_drops : vm_get(machine, gress->drop) & 1;
    return drops ? (P4Packet){0} : packet;
}

static void egress(Machine *machine, P4Packet packet, bool is_bypassed, int rid, bool is_first) {
    const Layout *layout = layout_of(machine);
    int port = packet.port;
    if (!is_bypassed && vm_begin_pass(machine)) {
        begin_gress(machine);
        vm_set(machine, layout->rid, rid);
        vm_set(machine, layout->first_rid, is_first);
        vm_set(machine, layout->length, packet.length);
        parse(machine, &layout->egress, packet, 0);
        packet = finish_gress(machine, &layout->egress);
    }
    if (packet.bytes)
        vm_send(machine, packet, port);
}

static void multicast(Machine *machine, P4Packet packet, bool is_bypassed, Word id) {
    const Settings *settings = machine->device->settings;
    const P4MulticastGroup *group =
        id ? p4_multicast_group(&settings->multicast, (int64_t)id) : NULL;
    for (size_t i = 0; group && i < group->nodes.count; i++) {
        const P4MulticastNode *node = &settings->multicast.nodes.at[group->nodes.at[i]];
        EACH (port, node->ports) {
            packet.port = *port;
            egress(machine, packet, is_bypassed, (int)p4_replication_id(node),
                   port == node->ports.at);
        }
    }
}

static void ingress(Machine *machine, const bool *has_egress_port, P4Packet packet) {
    const Layout *layout = layout_of(machine);
    const P4Run *run = machine->run;
    begin_gress(machine);
    vm_set(machine, layout->arrival_time, run->timestamp * 1000);
    if (parse(machine, &layout->ingress, packet, PORT_METADATA_BITS) && !layout->reads_parser_error)
        return;
    packet = finish_gress(machine, &layout->ingress);
    if (!packet.bytes)
        return;
    packet = vm_keep(machine, packet);
    packet.port = run->is_steered ? run->steered_port : (int)vm_get(machine, layout->egress_port);
    bool is_bypassed = vm_get(machine, layout->bypass);
    Word groups[] = {vm_get(machine, layout->groups[0]), vm_get(machine, layout->groups[1])};
    if (run->is_steered || *has_egress_port)
        egress(machine, packet, is_bypassed, 0, false);
    for (size_t i = 0; !run->is_steered && i < COUNT_OF(groups); i++)
        multicast(machine, packet, is_bypassed, groups[i]);
}

static void process(Machine *machine, P4Packet packet) {
    bool has_egress_port = false;
    machine->pipeline = &has_egress_port;
    ingress(machine, &has_egress_port, packet);
    machine->pipeline = NULL;
}

// The blocks.

static const P4Type *library_type(Lowering *lowering, const char *gress, const char *ending) {
    const char *name = string_format(lowering->scratch, "%s_intrinsic_metadata%s_t", gress, ending);
    EACH (decl, lowering->code->program->declarations)
        if (string_equal((*decl)->name, name))
            return (*decl)->type;
    lower_lacks(lowering, "the architecture of this 'Switch'; it runs v1model and TNA");
}

enum { HEADERS, METADATA, INTRINSIC, FROM_PARSER, FOR_DEPARSER, FOR_NEXT, PREFIX, VARIABLE_COUNT };

// A gress's variables, named as its control's parameters are.
static void declare_gress(Lowering *lowering, const P4Expr *control, const char *gress,
                          const char *next, Operand *variables) {
    const char *endings[] = {"", "_from_parser", "_for_deparser", next, ""};
    const P4Decl *decl = p4_block_of(control);
    if (!decl || decl->parameters.count < INTRINSIC)
        lower_lacks(lowering, "this form of Pipeline");
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const P4Type *type = i < INTRINSIC ? lower_type(lowering, decl->parameters.at[i]->type)
                                           : library_type(lowering, gress, endings[i - INTRINSIC]);
        variables[i] = lower_variable(lowering, type,
                                      i < decl->parameters.count ? decl->parameters.at[i]->name
                                                                 : type->decl->name);
    }
}

static Slot field(Lowering *lowering, Operand whole, const char *name) {
    return operand_slot(lowering, operand_field(lowering, whole, name));
}

// After the packet, the headers and the metadata, a block's parameters go by their types.
static int lower_gress_block(Lowering *lowering, const P4Expr *argument, const Operand *variables,
                             size_t first) {
    Object *block = lower_package_argument(lowering, argument);
    P4Decls parameters = block->type->decl->parameters;
    Operand places[VARIABLE_COUNT] = {{.type = type_of_bits(lowering, 0)}};
    size_t count = first;
    places[count++] = variables[HEADERS];
    places[count++] = variables[METADATA];
    for (size_t i = count; i < MIN(parameters.count, VARIABLE_COUNT); i++)
        for (size_t j = INTRINSIC; j < PREFIX; j++)
            if (parameters.at[i]->type->decl == variables[j].type->decl)
                places[count++] = variables[j];
    return lower_block(lowering, block, places, count);
}

static void lower_gress(Lowering *lowering, Gress *gress, P4Expr *const *blocks,
                        const Operand *variables, const char *port) {
    operand_flatten(lowering, variables[PREFIX], &gress->prefix);
    EACH (piece, gress->prefix)
        piece->valid_at = ONE_AT;
    gress->port = field(lowering, variables[PREFIX], port);
    gress->timestamp = field(lowering, variables[FROM_PARSER], "global_tstamp");
    gress->parser_error = field(lowering, variables[FROM_PARSER], "parser_err");
    gress->drop = field(lowering, variables[FOR_DEPARSER], "drop_ctl");
    for (int i = 0; i < BLOCKS_PER_GRESS; i++)
        gress->blocks[i] = lower_gress_block(lowering, blocks[i], variables, i != CONTROL);
}

static const P4Expr *only_pipeline(Lowering *lowering, const P4Expr *package) {
    const P4Expr *first = package->arguments.count ? package->arguments.at[0] : NULL;
    for (size_t i = 1; first && i < package->arguments.count; i++) {
        const P4Expr *other = package->arguments.at[i];
        if (other && (other->kind != P4_EXPR_NAME || other->decl != first->decl))
            lower_lacks(lowering, "switches whose pipelines differ");
    }
    if (first && first->kind == P4_EXPR_NAME)
        first = first->decl->value;
    if (!first || first->arguments.count < (size_t)2 * BLOCKS_PER_GRESS ||
        !string_equal(first->decl->name, "Pipeline"))
        lower_lacks(lowering, "the architecture of this 'Switch'; it runs v1model and TNA");
    return first;
}

static bool is_used(const P4Program *program, const P4Decl *decl) {
    EACH (token, program->tokens)
        if (token->refers == decl)
            return true;
    return false;
}

static const void *lower_package(Lowering *lowering, const P4Expr *package) {
    Layout *layout = lowering->layout = NEW(lowering->arena, Layout);
    P4Expr *const *blocks = only_pipeline(lowering, package)->arguments.at;
    Operand in[VARIABLE_COUNT], out[VARIABLE_COUNT];
    declare_gress(lowering, blocks[CONTROL], "ingress", "_for_tm", in);
    declare_gress(lowering, blocks[BLOCKS_PER_GRESS + CONTROL], "egress", "_for_output_port", out);
    lowering->code->packet_words = (int)lowering->code->image.count;
    layout->arrival_time = field(lowering, in[PREFIX], "ingress_mac_tstamp");
    layout->egress_port = field(lowering, in[FOR_NEXT], "ucast_egress_port");
    layout->bypass = field(lowering, in[FOR_NEXT], "bypass_egress");
    layout->groups[0] = field(lowering, in[FOR_NEXT], "mcast_grp_a");
    layout->groups[1] = field(lowering, in[FOR_NEXT], "mcast_grp_b");
    layout->rid = field(lowering, out[PREFIX], "egress_rid");
    layout->first_rid = field(lowering, out[PREFIX], "egress_rid_first");
    layout->length = field(lowering, out[PREFIX], "pkt_length");
    lower_gress(lowering, &layout->ingress, blocks, in, "ingress_port");
    lower_gress(lowering, &layout->egress, blocks + BLOCKS_PER_GRESS, out, "egress_port");
    layout->reads_parser_error = is_used(
        lowering->code->program, lowering->code->labels.at[layout->ingress.parser_error.at].field);
    return layout;
}

// A packet's fate.

static void watch_drop(Machine *machine, const Call *call) {
    vm_set_drop(machine, vm_argument(machine, call, 0) & 1);
}

static void watch_egress_port(Machine *machine, const Call *call) {
    *(bool *)machine->pipeline = call->arguments[0].bits;
}

static void watch_copy_to_cpu(Machine *machine, const Call *call) {
    if (vm_argument(machine, call, 0))
        vm_fail(machine, "the interpreter lacks copy_to_cpu");
}

static Handler *watcher_of(const P4Decl *field) {
    if (!strstr(field->parent->name, "gress_intrinsic_metadata_for_"))
        return NULL;
    return string_equal(field->name, "drop_ctl")            ? watch_drop
           : string_equal(field->name, "ucast_egress_port") ? watch_egress_port
           : string_equal(field->name, "copy_to_cpu")       ? watch_copy_to_cpu
                                                            : NULL;
}

static bool is_egress_port(Lowering *lowering, Operand place) {
    const P4Decl *decl = lowering->code->labels.at[place.at].field;
    return decl && watcher_of(decl) == watch_egress_port;
}

static Operand invalidate(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    Operand place = lower_place(lowering, call->arguments.at[0]);
    if (place.is_constant)
        lower_lacks(lowering, "'invalidate' on a constant");
    lower_clear(lowering, place);
    if (is_egress_port(lowering, place))
        lower_emit_call(lowering, (Call){.run = watch_egress_port});
    return (Operand){.type = call->type};
}

static void prepare_is_validated(Lowering *lowering, Call *call) {
    if (!is_egress_port(lowering, (Operand){.at = call->arguments[0].at}))
        lower_lacks(lowering, "'is_validated' on any field but ucast_egress_port");
}

static void run_is_validated(Machine *machine, const Call *call) {
    vm_set(machine, call->result, *(bool *)machine->pipeline);
}

// Functions.

static void prepare_unpack(Lowering *lowering, Call *call) {
    call->arguments[0] = operand_slot(
        lowering, lower_number(lowering, type_of_bits(lowering, 32), PORT_METADATA_BITS));
}

static Operand extreme(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    Operand result = lower_temporary(lowering, lower_type(lowering, call->type));
    lower_store(lowering, result, lower_value(lowering, call->arguments.at[0], result.type));
    Operand other = lower_value(lowering, call->arguments.at[1], result.type);
    int done = lower_mark(lowering);
    lower_jump_if(lowering, lower_operation(lowering, P4_OP_LESS, result, other),
                  string_equal(call->decl->name, "min"), done, true);
    lower_store(lowering, result, other);
    lower_place_mark(lowering, done);
    return result;
}

static Operand size_in(Lowering *lowering, const P4Expr *call, Object *object) {
    (void)object;
    int bits = p4_type_bits(lower_type(lowering, call->arguments.at[0]->type));
    return lower_number(lowering, call->type,
                        strstr(call->decl->name, "Bytes") ? (bits + 7) / 8 : bits);
}

static void run_random(Machine *machine, const Call *call) {
    vm_set(machine, call->result, vm_random(machine, call));
}

// Hashes and checksums.

static void construct_polynomial(Lowering *lowering, Object *object) {
    enum { COEFFICIENTS, REVERSED, FROM_TOP, EXTENDED, INITIAL, FINAL_XOR, COUNT };
    Word values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = *operand_words(lowering, object->arguments.at[i]);
    int bits = type_width(object->type->arguments.at[0]) / 8 * 8;
    if (values[FROM_TOP] || values[EXTENDED] || bits < 8 || bits > WORD_BITS)
        lower_lacks(lowering, "CRCs with 'msb' or 'extended', or outside 8 to 64 bits");
    object->hash = (Hash){
        HASH_CRC, bits, values[COEFFICIENTS], values[INITIAL], values[FINAL_XOR], values[REVERSED]};
}

// A Hash takes its function from a polynomial, and a selector from a Hash.
static void construct_hash(Lowering *lowering, Object *object) {
    const Object *source = object->arguments.count > 1 ? object->arguments.at[1].object : NULL;
    object->hash = source ? source->hash : lower_hash(lowering, object->arguments.at[0]);
}

static void prepare_hash(Lowering *lowering, Call *call) {
    if (call->result.words > 1)
        lower_lacks(lowering, "hashes of more than 64 bits");
}

static void run_hash(Machine *machine, const Call *call) {
    vm_set(machine, call->result,
           vm_hash(machine, &call->object->hash, &call->data, (P4Packet){0}));
}

static void construct_checksum(Lowering *lowering, Object *object) {
    object->initial = operand_slot(lowering, lower_temporary(lowering, type_of_bits(lowering, 16)));
    PUSH(lowering->arena, &((Layout *)lowering->layout)->sums, object->initial.at);
}

// The complement of the data's sum.
static Word checksum_of(Machine *machine, const Call *call) {
    return vm_hash(machine, &(Hash){.kind = HASH_CHECKSUM}, &call->data, (P4Packet){0});
}

static void run_sum(Machine *machine, const Call *call) {
    Word flip = string_equal(call->expr->decl->name, "add") ? UINT16_MAX : 0;
    Word sum = vm_get(machine, call->object->initial) + (checksum_of(machine, call) ^ flip);
    vm_set(machine, call->object->initial, sum + (sum >> 16));
}

static void run_get_sum(Machine *machine, const Call *call) {
    vm_set(machine, call->result, vm_get(machine, call->object->initial));
}

// True means that the checksum is wrong.
static void run_verify(Machine *machine, const Call *call) {
    vm_set(machine, call->result, vm_get(machine, call->object->initial) != UINT16_MAX);
}

static void run_update(Machine *machine, const Call *call) {
    Word sum = checksum_of(machine, call);
    vm_set(machine, call->result, !sum && vm_argument(machine, call, 1) ? UINT16_MAX : sum);
}

// State. A direct extern has no index among its arguments, and uses the entry that was hit.

static bool is_direct(const Object *object) {
    return string_starts_with(object->type->decl->name, "Direct");
}

static Word index_of(const Machine *machine, const Call *call) {
    return is_direct(call->object) ? (Word)machine->entry : vm_argument(machine, call, 0);
}

static void run_count(Machine *machine, const Call *call) {
    vm_count(machine, call->object, index_of(machine, call));
}

static void prepare_meter(Lowering *lowering, Call *call) {
    if (call->object->arguments.count > 2 ||
        call->expr->operands.count - 1 > !is_direct(call->object))
        lower_lacks(lowering, "meters with colours of their own or adjusted lengths");
}

static void run_meter(Machine *machine, const Call *call) {
    vm_meter(machine, call->object, index_of(machine, call), call->result, RED);
}

static void run_read(Machine *machine, const Call *call) {
    vm_set(machine, call->result, 0);
    vm_read_cell(machine, call->object, index_of(machine, call), call->result);
}

static void run_write(Machine *machine, const Call *call) {
    vm_write_cell(machine, call->object, index_of(machine, call),
                  call->arguments[!is_direct(call->object)]);
}

static Operand execute_action(Lowering *lowering, const P4Expr *expr, Object *action) {
    const Object *cells = action->arguments.at[0].object;
    const P4Decl *apply = NULL;
    EACH (member, action->decl->members)
        if ((*member)->kind == P4_DECL_FUNCTION && string_equal((*member)->name, "apply"))
            apply = *member;
    if (!cells || !apply || apply->parameters.count < 1 || apply->parameters.count > 2)
        lower_lacks(lowering, "this form of register action");
    Call call = {run_read, expr, .object = cells};
    if (expr->arguments.count)
        call.arguments[0] = operand_slot(
            lowering, lower_snapshot(lowering, lower_value(lowering, expr->arguments.at[0], NULL)));
    Operand places[] = {lower_temporary(lowering, apply->parameters.at[0]->type),
                        lower_temporary(lowering, expr->type)};
    Slot cell = call.result = operand_slot(lowering, places[0]);
    lower_emit_call(lowering, call);
    if (apply->parameters.count > 1)
        places[1] = lower_temporary(lowering, apply->parameters.at[1]->type);
    lower_clear(lowering, places[1]);
    lower_inline(lowering, apply, NULL, places);
    call = (Call){run_write, expr, cells, .arguments = {call.arguments[0]}};
    call.arguments[!is_direct(cells)] = cell;
    lower_emit_call(lowering, call);
    return places[1];
}

static void construct_direct_register(Lowering *lowering, Object *object) {
    Operand initial = object->arguments.count ? object->arguments.at[0] : (Operand){0};
    object->arguments.count = 0;
    PUSH(lowering->arena, &object->arguments, (Operand){0});
    if (initial.type)
        PUSH(lowering->arena, &object->arguments, initial);
    construct_register(lowering, object);
}

static Operand read_parameter(Lowering *lowering, const P4Expr *call, Object *object) {
    return lower_convert(lowering, object->arguments.at[0], call->type);
}

static const ExternType types[] = {{"Counter", construct_counter},
                                   {"DirectCounter", construct_counter},
                                   {"Meter", construct_meter},
                                   {"DirectMeter", construct_meter},
                                   {"Register", construct_register},
                                   {"DirectRegister", construct_direct_register},
                                   {"RegisterAction", NULL},
                                   {"DirectRegisterAction", NULL},
                                   {"RegisterParam", NULL},
                                   {"CRCPolynomial", construct_polynomial},
                                   {"Hash", construct_hash},
                                   {"Checksum", construct_checksum},
                                   {"Random", NULL},
                                   {"ActionProfile", NULL},
                                   {"ActionSelector", construct_hash},
                                   {"Digest", NULL},
                                   {"ParserPriority", NULL},
                                   {0}};

static const Extern externs[] = {
    {NULL, "port_metadata_unpack", vm_advance, .prepare = prepare_unpack},
    {NULL, "verify", .run = NULL}, // Tofino's compiler leaves it out
    {NULL, "invalidate", .lower = invalidate},
    {NULL, "is_validated", run_is_validated, .prepare = prepare_is_validated},
    {NULL, "min", .lower = extreme},
    {NULL, "max", .lower = extreme},
    {NULL, "sizeInBits", .lower = size_in},
    {NULL, "sizeInBytes", .lower = size_in},
    {"Counter", "count", .run = run_count},
    {"DirectCounter", "count", .run = run_count},
    {"Meter", "execute", run_meter, .prepare = prepare_meter},
    {"DirectMeter", "execute", run_meter, .prepare = prepare_meter},
    {"Register", "read", .run = run_read},
    {"Register", "write", .run = run_write},
    {"DirectRegister", "read", .run = run_read},
    {"DirectRegister", "write", .run = run_write},
    {"RegisterAction", "execute", .lower = execute_action},
    {"DirectRegisterAction", "execute", .lower = execute_action},
    {"RegisterParam", "read", .lower = read_parameter},
    {"Hash", "get", run_hash, 1, .prepare = prepare_hash},
    {"Checksum", "add", run_sum, .data = 1},
    {"Checksum", "subtract", run_sum, .data = 1},
    {"Checksum", "get", .run = run_get_sum},
    {"Checksum", "verify", .run = run_verify},
    {"Checksum", "update", run_update, .data = 1},
    {"Random", "get", run_random, .prepare = prepare_random},
    {"Digest", "pack", .run = NULL},
    {"ParserPriority", "set", .run = NULL},
    {0}};

static const NamedHash hashes[] = {{"IDENTITY", {.kind = HASH_LOW_BITS}},
                                   {"XOR8", {HASH_XOR, .bits = 8}},
                                   {"XOR16", {HASH_XOR, .bits = 16}},
                                   {"XOR32", {HASH_XOR, .bits = 32}},
                                   {"CRC8", {HASH_CRC, 8, .polynomial = 0x07}},
                                   {"CRC16", HASH_CRC16},
                                   {"CRC32", HASH_CRC32},
                                   {0}};

const Architecture tna_architecture = {"Switch", "NoMatch",     types,      externs,
                                       hashes,   lower_package, watcher_of, process};
