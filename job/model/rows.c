#include "job/model/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "topologies/formats/table.h"

static bool is_not_empty(const Strings *cells) {
    return cells->count;
}

// A title above the header fills only one cell.
static bool has_several_names(const Strings *cells) {
    int names = 0;
    EACH (cell, *cells)
        names += **cell != '\0';
    return names > 1;
}

// "" if the text starts with a header, and otherwise one to put above it.
static const char *missing_header(Arena *arena, const char *text) {
    text += strspn(text, " \t\n");
    size_t length = strcspn(text, "\n");
    // A name does not start like a number, and only a row's last cell, its label, may be a word.
    size_t numbers = strspn(text, "0123456789.eE+-,;\t \"");
    if (!isdigit((unsigned char)text[*text == '"']) ||
        (numbers < length &&
         (numbers + strcspn(text + numbers, ",;\t\n") < length || strcspn(text, ",;\t") > numbers)))
        return "";
    while (length && strchr(",;\t ", text[length - 1]))
        length--;
    const char *delimiter = memchr(text, ';', length)   ? ";"
                            : memchr(text, ',', length) ? ","
                                                        : "\t";
    Text header = {.arena = arena};
    text_append(&header, "column 0");
    for (size_t i = 0; i < length; i++)
        if (text[i] == *delimiter)
            text_printf(&header, "%scolumn %zu", delimiter, i + 1);
    return string_format(arena, "%s\n", text_string(&header));
}

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Model *model;
    const int *bits;
    Ints columns; // by feature
    int label_column;
} RowReader;

static int find_heading(const Strings *headings, const char *name) {
    EACH (heading, *headings)
        if (!strcasecmp(*heading, name))
            return (int)(heading - headings->at);
    return -1;
}

// Whether it is really a row, whose first cell is damaged or which has a title above it.
static bool has_numbers(const Strings *headings) {
    EACH (heading, *headings)
        if (**heading && !(*heading)[strspn(*heading, "0123456789.+-")])
            return true;
    return false;
}

static bool choose_columns(RowReader *r, const Row *header) {
    const Strings *headings = &header->cells;
    int features = r->model->feature_count;
    int first = !*headings->at[0]; // a data frame's index has no name
    int count = (int)headings->count - first;
    if (has_numbers(headings) && !(first && string_equal(headings->at[1], "0")))
        return FAIL(r->diagnostics, header->place,
                    "this is neither a header nor a row; without a header, the file must start "
                    "with a row of numbers");
    const char *missing = NULL;
    EACH (name, r->model->feature_names) {
        int column = find_heading(headings, *name);
        if (column < 0)
            missing = *name;
        else
            PUSH(r->arena, &r->columns, column);
    }
    if (r->columns.count && missing)
        return FAIL(r->diagnostics, header->place, "no column has the model's feature '%s'",
                    missing);
    if (!r->columns.count && count != features && count != features + 1)
        return FAIL(r->diagnostics, header->place,
                    "the rows have %d columns; the model needs its %d features with commas between "
                    "them, and a label may follow",
                    count, features);
    int named_label = count > features ? column_named(headings, "label class target") : -1;
    for (int column = first; (int)r->columns.count < features; column++)
        if (column != named_label)
            PUSH(r->arena, &r->columns, column);
    r->label_column = -1;
    for (int column = first; count == features + 1 && column < first + count; column++)
        if (!ints_contain(&r->columns, column))
            r->label_column = column;
    return true;
}

static bool read_row(const RowReader *r, const Row *row, ModelRow *out) {
    out->features = NEW_ARRAY(r->arena, uint32_t, r->columns.count);
    out->label = r->label_column < 0 ? NULL : row->cells.at[r->label_column];
    for (size_t i = 0; i < r->columns.count; i++) {
        const char *cell = row->cells.at[r->columns.at[i]];
        char *end;
        double value = strtod(cell, &end), most = ldexp(1, r->bits[i]) - 1;
        if (end == cell || *end || !(value >= 0 && value <= most) || value != floor(value))
            return FAIL(r->diagnostics, row->place,
                        "column %d has '%s', but a feature of %d bits is a whole number from 0 to "
                        "%.0f",
                        r->columns.at[i] + 1, cell, r->bits[i], most);
        out->features[i] = (uint32_t)value;
    }
    return true;
}

static bool read_rows(RowReader *r, const Source *source, ModelRows *rows) {
    const Table *table =
        table_read(r->arena, source, r->model->feature_count > 1 ? has_several_names : is_not_empty,
                   "a column for each feature, with commas between them", r->diagnostics);
    if (!table || !choose_columns(r, &table->header))
        return false;
    EACH (row, table->rows) {
        PUSH(r->arena, rows, (ModelRow){0});
        if (!read_row(r, row, &LAST(*rows)))
            return false;
    }
    return rows->count || FAIL(r->diagnostics, table->header.place, "there are no rows");
}

// A data frame without column names is saved under 0, 1, 2 and so on.
static bool counts_from_zero(const ModelRow *row, int features) {
    for (int i = 0; i < features; i++)
        if (row->features[i] != (uint32_t)i)
            return false;
    return features > 2;
}

bool model_rows_read(Arena *arena, const Source *source, const Model *model, const int *bits,
                     ModelRows *rows, Diagnostics *diagnostics) {
    const char *header = missing_header(arena, source->text);
    const char *text = string_format(arena, "%s%s", header, source->text);
    RowReader reader = {arena, diagnostics, model, .bits = bits};
    if (read_rows(&reader, source_create(arena, source->name, text, strlen(text)), rows))
        return !*header || !counts_from_zero(rows->at, model->feature_count) ||
               FAIL(diagnostics, ((Place){source, 0}),
                    "this may be a row, or the columns' numbers; start the file with a header of "
                    "names");
    Place *place = &diagnostics->error->place;
    if (place->source && place->offset != WHOLE_FILE)
        *place = (Place){source, place->offset - MIN(place->offset, strlen(header))};
    return false;
}
