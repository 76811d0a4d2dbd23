// Spells bits of a service's header in terms of the merged program's fields. `headers` is how the
// code at that point names the struct that holds those.
#pragma once

#include "compose/merge.h"

// Some bits of a cell, counted from its least significant.
typedef struct {
    const Cell *cell;
    int high, low;
} Piece;

typedef VEC(Piece) Pieces;

// Where a field starts in its header.
int field_start(const P4Type *header, const char *field);
// Appends the pieces for the placement's bits from `start` on, joining one that continues the last.
void add_pieces(Arena *arena, const Placement *placement, int start, int bits, Pieces *pieces);
bool piece_is_whole(const Piece *piece);
const char *cell_text(Arena *arena, const char *headers, const Cell *cell);

// An expression of that type for the placement's bits from `start` on.
const char *bits_to_read(Merge *merge, const Placement *placement, const char *headers, int start,
                         const P4Type *type);
// Appends statements that store a variable of that type there.
void append_bit_writes(Merge *merge, const Placement *placement, const char *headers, int start,
                       const P4Type *type, const char *variable, Text *text);
