// CSV as people and spreadsheets save it, read with libcsv: commas, semicolons or tabs, with titles
// above the header and blank rows anywhere.
#pragma once

#include "base/base.h"

typedef struct {
    Place place;
    Strings cells; // trimmed, and as many as the header has
} Row;

typedef struct {
    Row header;
    VEC(Row) rows; // those below the header that are not blank
    char delimiter;
} Table;

// The header is the first row that passes this test.
typedef bool HeaderTest(const Strings *cells);

// Whether one of the text's first rows is a header. Also true if libcsv is missing, which
// table_read then reports.
bool table_has_header(const char *text, HeaderTest *is_header);
// `wanted` describes the header, for the message if there is none.
MUST_CHECK const Table *table_read(Arena *arena, const Source *source, HeaderTest *is_header,
                                   const char *wanted, Diagnostics *diagnostics);

// Refuses a number such as 1.200 between semicolons, where the point may be a thousands separator.
MUST_CHECK bool table_check_number(const Table *table, const Row *row, size_t column,
                                   Diagnostics *diagnostics);

// The first column that has the earliest of the names, which have spaces between them; or -1. Only
// letters and digits count, in any letter case: "Source Port" is "source_port".
int column_named(const Strings *headings, const char *names);
