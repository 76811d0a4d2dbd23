#include "topologies/formats/table.h"

#include <csv.h>
#include <ctype.h>
#include <strings.h>

#include "base/lazy_library.h"
#include "topologies/formats/draft.h"

#define CSV_FUNCTIONS(X) X(csv_init) X(csv_set_delim) X(csv_parse) X(csv_fini) X(csv_free)
LAZY_LIBRARY(Csv, csv_load, "libcsv.so.3", CSV_FUNCTIONS)

enum { HEADER_REACH = 64 << 10, MAX_COLUMNS = 2048 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0", BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

// Whether the heading has the letters and digits of the name that ends at a space.
static bool has_letters_of(const char *heading, const char *name) {
    for (;; heading++, name++) {
        while (*heading && isascii(*heading) && !isalnum((unsigned char)*heading))
            heading++;
        name += *name == '_';
        if (!*heading || !*name || *name == ' ')
            return !*heading && (!*name || *name == ' ');
        if (tolower((unsigned char)*heading) != *name)
            return false;
    }
}

int column_named(const Strings *headings, const char *names) {
    for (const char *name = names; *name; name += strcspn(name, " "), name += *name == ' ')
        EACH (heading, *headings)
            if (has_letters_of(*heading, name))
                return (int)(heading - headings->at);
    return -1;
}

typedef struct {
    Arena *arena;
    Csv csv;
    HeaderTest *is_header;
    Table table;
    Row row;           // the one being read
    size_t cell_count; // in the rows that are kept
    bool is_blank;
} Splitter;

static size_t space_at(const char *at, size_t length) {
    if (length >= 2 && !memcmp(at, NO_BREAK_SPACE, 2))
        return 2;
    return length && isspace((unsigned char)*at);
}

static bool is_too_large(const Splitter *splitter) {
    return splitter->table.rows.count > MAX_LINKS ||
           splitter->cell_count + splitter->row.cells.count > MAX_FILE_VALUES;
}

static void take_cell(void *bytes, size_t length, void *context) {
    Splitter *splitter = context;
    if (is_too_large(splitter))
        return;
    const char *text = bytes;
    for (size_t space; (space = space_at(text, length)); length -= space)
        text += space;
    while (length &&
           (space_at(text + length - 1, 1) || (length >= 2 && space_at(text + length - 2, 2) == 2)))
        length -= space_at(text + length - 1, 1) ? 1 : 2;
    splitter->is_blank &= !length;
    PUSH(splitter->arena, &splitter->row.cells,
         length ? string_copy(splitter->arena, text, length) : "");
}

static void take_row(int terminator __attribute__((unused)), void *context) {
    Splitter *splitter = context;
    Table *table = &splitter->table;
    if (is_too_large(splitter))
        return;
    if (table->header.cells.count && !splitter->is_blank) {
        PUSH(splitter->arena, &table->rows, splitter->row);
        splitter->cell_count += splitter->row.cells.count;
    } else if (!table->header.cells.count && splitter->is_header(&splitter->row.cells)) {
        table->header = splitter->row;
    } else { // the next row takes over its room
        splitter->row.cells.count = 0;
        splitter->is_blank = true;
        return;
    }
    splitter->row.cells = (Strings){0};
    splitter->is_blank = true;
}

// Feeds libcsv a line at a time, so that rows know their place. Returns false at a quote that is
// never closed.
static bool split(Splitter *splitter, const Source *source, size_t length, char delimiter) {
    const Csv *csv = &splitter->csv;
    struct csv_parser parser;
    csv->csv_init(&parser, CSV_STRICT_FINI);
    csv->csv_set_delim(&parser, (unsigned char)delimiter);
    splitter->table = (Table){.delimiter = delimiter};
    splitter->row = (Row){0};
    splitter->cell_count = 0;
    splitter->is_blank = true;
    for (size_t start = 0, size; start < length && !is_too_large(splitter); start += size) {
        const char *line = source->text + start, *end = memchr(line, '\n', length - start);
        size = end ? (size_t)(end + 1 - line) : length - start;
        if (!splitter->row.cells.count && !parser.quoted)
            splitter->row.place = (Place){source, start};
        // Each of the files that were joined into this one may start with a mark.
        size_t mark = strlen(BYTE_ORDER_MARK);
        mark = size >= mark && !memcmp(line, BYTE_ORDER_MARK, mark) ? mark : 0;
        csv->csv_parse(&parser, line + mark, size - mark, take_cell, take_row, splitter);
    }
    // libcsv heeds CSV_STRICT_FINI only in strict mode, which would refuse a stray quote too.
    parser.options |= CSV_STRICT;
    bool is_closed = csv->csv_fini(&parser, take_cell, take_row, splitter) == 0;
    csv->csv_free(&parser);
    return is_closed;
}

// The one that gives the widest header, or 0 if none gives any.
static char find_delimiter(Splitter *splitter, const Source *source) {
    char best = 0;
    size_t widest = 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        split(splitter, source, MIN(source->length, HEADER_REACH), *delimiter);
        if (splitter->table.header.cells.count > widest) {
            widest = splitter->table.header.cells.count;
            best = *delimiter;
        }
    }
    return best;
}

bool table_has_header(const char *text, HeaderTest *is_header) {
    Splitter splitter = {arena_create(), .is_header = is_header};
    bool has_header = csv_load(splitter.arena, &splitter.csv) ||
                      find_delimiter(&splitter, &(Source){"", text, strnlen(text, HEADER_REACH)});
    arena_destroy(splitter.arena);
    return has_header;
}

static bool check_header(Table *table, Diagnostics *diagnostics) {
    Strings *headings = &table->header.cells;
    while (headings->count && !*LAST(*headings))
        headings->count--;
    if (headings->count > MAX_COLUMNS || headings->count * table->rows.count > MAX_FILE_VALUES)
        return FAIL(diagnostics, table->header.place,
                    "the table is past the limit of %d columns or %d cells", MAX_COLUMNS,
                    MAX_FILE_VALUES);
    EACH (heading, *headings)
        for (const char **earlier = headings->at; earlier < heading; earlier++)
            if (**heading && !strcasecmp(*earlier, *heading))
                return FAIL(diagnostics, table->header.place, "two columns are called '%s'",
                            *heading);
    return true;
}

static bool repeats_header(const Row *row, const Strings *headings) {
    for (size_t i = 0; i < headings->count; i++)
        if (strcasecmp(row->cells.at[i], headings->at[i]) != 0)
            return false;
    return true;
}

// Tables that were pasted together repeat their header, and comments start with '#'.
static bool even_out_rows(Arena *arena, Table *table, Diagnostics *diagnostics) {
    const Strings *headings = &table->header.cells;
    size_t kept = 0;
    EACH (row, table->rows) {
        if (string_starts_with(row->cells.at[0], "# "))
            continue;
        while (row->cells.count > headings->count && !*LAST(row->cells))
            row->cells.count--;
        if (row->cells.count > headings->count)
            return FAIL(diagnostics, row->place,
                        "this row has %zu cells, but the header has %zu; quote a value that holds "
                        "the separator",
                        row->cells.count, headings->count);
        while (row->cells.count < headings->count)
            PUSH(arena, &row->cells, "");
        if (!repeats_header(row, headings))
            table->rows.at[kept++] = *row;
    }
    table->rows.count = kept;
    return true;
}

static bool read_table(Splitter *splitter, const Source *source, const char *wanted,
                       Diagnostics *diagnostics) {
    char delimiter = find_delimiter(splitter, source);
    if (!delimiter)
        return FAIL(diagnostics, ((Place){source, WHOLE_FILE}), "no row is a header with %s",
                    wanted);
    bool is_closed = split(splitter, source, source->length, delimiter);
    if (is_too_large(splitter))
        return FAIL(diagnostics, splitter->row.place,
                    "the table is past the limit of %d rows or %d cells", MAX_LINKS,
                    MAX_FILE_VALUES);
    if (!is_closed)
        return FAIL(diagnostics, splitter->row.place, "a quote in this row is never closed");
    return check_header(&splitter->table, diagnostics) &&
           even_out_rows(splitter->arena, &splitter->table, diagnostics);
}

const Table *table_read(Arena *arena, const Source *source, HeaderTest *is_header,
                        const char *wanted, Diagnostics *diagnostics) {
    Splitter splitter = {arena, .is_header = is_header};
    const char *failure = csv_load(arena, &splitter.csv);
    if (failure) {
        report_fault(diagnostics, "%s", failure);
        return NULL;
    }
    bool is_read =
        check_utf8(source, diagnostics) && read_table(&splitter, source, wanted, diagnostics);
    return is_read ? arena_copy(arena, &splitter.table, sizeof(Table)) : NULL;
}

bool table_check_number(const Table *table, const Row *row, size_t column,
                        Diagnostics *diagnostics) {
    const char *cell = row->cells.at[column];
    size_t whole = strspn(cell, "0123456789");
    if (table->delimiter != ';' || *cell == '0' || !whole || whole > 3 || cell[whole] != '.' ||
        strlen(cell + whole + 1) != 3)
        return true;
    return FAIL(diagnostics, row->place,
                "'%s' is ambiguous in a file with semicolons; write %.*s%s, or %s0 for a fraction",
                cell, (int)whole, cell, cell + whole + 1, cell);
}
