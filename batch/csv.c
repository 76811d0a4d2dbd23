// The summary for a spreadsheet: RFC 4180, with a column for each axis of the matrix.
#include "batch/summary.h"
#include "job/to_json.h"

// Spreadsheets take no more in a cell.
enum { MAX_CELL_BYTES = 32000 };

// Each is a key of the record or of its metrics.
static const char *const COLUMNS[] = {
    "status",        "cost",           "lower_bound", "paths",        "switches_used",
    "copies",        "resource_units", "mean_hops",   "header_bytes", "unrouted_count",
    "exposed_count", "seconds",        "bundle",
};

const char *record_message(Arena *arena, const json_t *record) {
    const char *detail = json_string_value(json_object_get(record, "reason")), *file = NULL;
    int line = 0;
    json_unpack(json_object_get(record, "error"), "{ss s?s s?i}", "detail", &detail, "file", &file,
                "line", &line);
    if (file && line)
        return string_format(arena, "%s:%d: %s", file, line, detail);
    if (file)
        return string_format(arena, "%s: %s", file, detail);
    return detail ? detail : "";
}

// An apostrophe keeps text from being a formula. Some countries' spreadsheets start a cell after
// each semicolon, so those places get one too.
static void append_text(Text *csv, const char *text) {
    bool starts_cell = true;
    text_append(csv, "\"");
    for (const char *at = text; *at && (at - text < MAX_CELL_BYTES || !starts_character(*at));
         at++) {
        char byte = (uint8_t)*at < ' ' ? ' ' : *at;
        if (starts_cell && strchr("=+-@", byte))
            text_append(csv, "'");
        starts_cell = byte == ';' || (starts_cell && (byte == ' ' || byte == '"'));
        text_append_bytes(csv, byte == '"' ? "\"\"" : &byte, byte == '"' ? 2 : 1);
    }
    text_append(csv, "\"");
}

static void append_value(Text *csv, json_t *value) {
    Text written = {.arena = csv->arena};
    if (json_is_string(value)) {
        append_text(csv, json_string_value(value));
    } else if (json_is_number(value)) {
        text_append_json(csv, json_incref(value), 0);
    } else if (value) {
        text_append_json(&written, json_incref(value), 0);
        append_text(csv, text_string(&written));
    }
    text_append(csv, ",");
}

void csv_append_headings(Text *csv, const Batch *batch) {
    text_append(csv, "name,");
    EACH (axis, batch->axes) {
        append_text(csv, axis->key);
        text_append(csv, ",");
    }
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        text_printf(csv, "%s,", COLUMNS[i]);
    text_append(csv, "warnings,message\r\n");
}

void csv_append_row(Text *csv, const Batch *batch, const json_t *record) {
    append_value(csv, json_object_get(record, "name"));
    EACH (axis, batch->axes)
        append_value(csv, json_object_get(json_object_get(record, "matrix"), axis->key));
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        json_t *metric = json_object_get(json_object_get(record, "metrics"), COLUMNS[i]);
        append_value(csv, metric ? metric : json_object_get(record, COLUMNS[i]));
    }
    text_printf(csv, "%zu,", json_array_size(json_object_get(record, "warnings")));
    append_text(csv, record_message(csv->arena, record));
    text_append(csv, "\r\n");
}
