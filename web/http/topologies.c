// The routes under /v1/topologies.
#include "job/to_json.h"
#include "topologies/generators.h"
#include "topologies/values.h"
#include "web/encode.h"
#include "web/http/errand.h"
#include "web/http/multipart.h"
#include "web/http/routes.h"
#include "web/log.h"
#include "web/work/channel.h"

enum { MAX_NAME_BYTES = 255 };

typedef struct {
    const char *source; // a generator, or the file's name
    File file;
} Upload;

// The topology is the body, or the one part of a form. Without a name it may be a generator.
static Reply read_upload(const Request *request, Upload *upload) {
    Arena *arena = request->arena;
    File file = request_body(request);
    if (request_is_form(request)) {
        Form form = {0};
        Reply refusal = form_parse(request, &form);
        if (refusal.status)
            return refusal;
        if (form.count != 1)
            return reply_error(request, MHD_HTTP_BAD_REQUEST, "the form must have one part");
        file = form.at[0].file;
    }
    const char *name = request_query(request, "name");
    if (!name)
        name = file.name;
    if (!name && file.length <= MAX_NAME_BYTES) {
        const char *text = source_create(arena, "", file.bytes, file.length)->text;
        const char *line = string_copy(arena, text, strcspn(text, "\n"));
        name = generator_is_named(line) ? line : NULL;
    } else if (name && (generator_is_named(name) || strlen(name) > MAX_NAME_BYTES)) {
        return reply_error(request, MHD_HTTP_BAD_REQUEST,
                           "a file's name has at most %d bytes, and is no generator's",
                           MAX_NAME_BYTES);
    }
    json_t *source = json_owned_by(arena, text_to_json(name && *name ? name : "topology"));
    *upload = (Upload){json_string_value(source), {MESSAGE_READ_TOPOLOGY, file.bytes, file.length}};
    return (Reply){0};
}

// A job reads the file as it was sent, since node-link JSON need not hold all that it says.
static File job_fragment(Arena *arena, const Upload *upload) {
    if (generator_is_named(upload->source))
        return encode_json(arena, NULL, json_pack("{ss}", "topology", upload->source));
    const char *name = string_format(arena, "stored/%s", basename(upload->source));
    return encode_json(
        arena, NULL,
        json_pack("{ss s{so}}", "topology", name, "files", name, encode_file(arena, upload->file)));
}

static json_t *summary_of(Arena *arena, const TopologyRecord *topology) {
    json_t *summary =
        json_pack("{ss ss}", "id", topology->id, "created", time_text(arena, topology->created_at));
    json_object_update_new(summary, json_loads(topology->report, 0, NULL));
    return summary;
}

// The reply is one object: the summary's members, then the network's.
static Reply reply_stored(const Request *request, const TopologyRecord *topology, File network) {
    Text body = {.arena = request->arena};
    text_append(&body, "{");
    text_append_json(&body, summary_of(request->arena, topology), JSON_COMPACT | JSON_EMBED);
    text_printf(&body, ",%s\n", network.bytes + 1);
    return (Reply){MHD_HTTP_CREATED,
                   "application/json",
                   {NULL, body.bytes, body.length},
                   MHD_HTTP_HEADER_LOCATION,
                   string_format(request->arena, "/v1/topologies/%s", topology->id)};
}

static Reply read_and_store(Request *request, Arena *scratch, const Upload *upload,
                            bool is_preview) {
    File task[] = {upload->file, {"source", upload->source, strlen(upload->source)}};
    Run run;
    Reply refusal =
        run_errand(request, scratch, (FileList){task, COUNT_OF(task), COUNT_OF(task)}, &run);
    if (refusal.status)
        return refusal;
    if (is_preview)
        return reply_part(request, &run);
    File forms[] = {[TOPOLOGY_FRAGMENT] = job_fragment(scratch, upload),
                    [TOPOLOGY_NODE_LINK] = run.parts.at[0]};
    const TopologyRecord *topology = topologies_add(&request->session, run.report, forms);
    return topology ? reply_stored(request, topology, forms[TOPOLOGY_NODE_LINK])
                    : reply_missing(request, "topology");
}

Reply store_topology(Request *request) {
    Upload upload = {0};
    const char *preview = request_query(request, "preview");
    Truth is_preview = preview ? text_truth(preview) : TRUTH_FALSE;
    if (is_preview == TRUTH_UNCLEAR)
        return reply_error(request, MHD_HTTP_BAD_REQUEST, "\"preview\" is true or false");
    Reply reply = read_upload(request, &upload);
    if (!upload.source)
        return reply;
    Arena *scratch = arena_child(request->arena);
    reply = read_and_store(request, scratch, &upload, is_preview);
    arena_destroy(scratch);
    return reply;
}

Reply list_topologies(Request *request) {
    Page page;
    Reply refusal = request_page(request, &page);
    if (refusal.status)
        return refusal;
    TopologyRecords topologies = topologies_list(&request->session, page);
    json_t *items = json_array();
    EACH (topology, topologies)
        json_array_append_new(items, summary_of(request->arena, *topology));
    return reply_page(request, page, "topologies", items);
}

Reply send_topology(Request *request) {
    const File *network = topologies_read(&request->session, request->id, TOPOLOGY_NODE_LINK);
    return network ? reply_file("application/json", *network) : reply_missing(request, "topology");
}

Reply delete_topology(Request *request) {
    return topologies_remove(&request->session, request->id)
               ? (Reply){.status = MHD_HTTP_NO_CONTENT}
               : reply_missing(request, "topology");
}
