#include "compose/bits.h"

int field_start(const P4Type *header, const char *field) {
    int start = 0;
    for (const P4Field *at = header->fields.at; !string_equal(at->name, field); at++)
        start += p4_type_bits(at->type);
    return start;
}

void add_pieces(Arena *arena, const Placement *placement, int start, int bits, Pieces *pieces) {
    EACH (cell, placement->cells) {
        int end = cell->start + cell->bits;
        Piece piece = {cell, end - 1 - MAX(start, cell->start), end - MIN(start + bits, end)};
        if (piece.high < piece.low)
            continue;
        if (pieces->count && LAST(*pieces).cell == cell && LAST(*pieces).low == piece.high + 1)
            LAST(*pieces).low = piece.low;
        else
            PUSH(arena, pieces, piece);
    }
}

bool piece_is_whole(const Piece *piece) {
    return piece->high - piece->low + 1 == piece->cell->bits;
}

const char *cell_text(Arena *arena, const char *headers, const Cell *cell) {
    return string_format(arena, "%s%s.%s", headers, cell->header, cell->field);
}

static const char *piece_text(Arena *arena, const char *headers, const Piece *piece) {
    const char *text = cell_text(arena, headers, piece->cell);
    if (piece->cell->type->kind != P4_TYPE_BIT)
        text = string_format(arena, "((bit<%d>)%s)", piece->cell->bits, text);
    return piece_is_whole(piece) ? text
                                 : string_format(arena, "%s[%d:%d]", text, piece->high, piece->low);
}

const char *bits_to_read(Merge *merge, const Placement *placement, const char *headers, int start,
                         const P4Type *type) {
    Arena *arena = merge->arena;
    Pieces pieces = {0};
    add_pieces(arena, placement, start, p4_type_bits(type), &pieces);
    if (placement->is_own && pieces.count == 1)
        return cell_text(arena, headers, pieces.at[0].cell);
    Text joined = {.arena = arena};
    EACH (piece, pieces)
        text_printf(&joined, "%s%s", joined.length ? " ++ " : "",
                    piece_text(arena, headers, piece));
    const char *text = string_format(arena, pieces.count > 1 ? "(%s)" : "%s", text_string(&joined));
    return type->kind == P4_TYPE_BIT
               ? text
               : string_format(arena, "((%s)%s)", type_text(merge, &merge->service, type), text);
}

static void write_piece(Merge *merge, const char *headers, const Piece *piece, const char *value,
                        Text *text) {
    const Cell *cell = piece->cell;
    const char *target = cell_text(merge->arena, headers, cell);
    if (cell->type->kind == P4_TYPE_BIT) {
        text_printf(text, " %s = %s;", piece_text(merge->arena, headers, piece), value);
        return;
    }
    const char *bits = fresh_name(merge, "bits");
    text_printf(text, " bit<%d> %s = (bit<%d>)%s; %s[%d:%d] = %s; %s = (%s)%s;", cell->bits, bits,
                cell->bits, target, bits, piece->high, piece->low, value, target,
                type_text(merge, &merge->base, cell->type), bits);
}

void append_bit_writes(Merge *merge, const Placement *placement, const char *headers, int start,
                       const P4Type *type, const char *variable, Text *text) {
    Arena *arena = merge->arena;
    int left = p4_type_bits(type);
    Pieces pieces = {0};
    add_pieces(arena, placement, start, left, &pieces);
    if (placement->is_own) {
        text_printf(text, " %s = %s;", bits_to_read(merge, placement, headers, start, type),
                    variable);
        return;
    }
    if (type->kind != P4_TYPE_BIT)
        variable = string_format(arena, "((bit<%d>)%s)", left, variable);
    EACH (piece, pieces) {
        int low = left - (piece->high - piece->low + 1);
        write_piece(merge, headers, piece,
                    pieces.count > 1 ? string_format(arena, "%s[%d:%d]", variable, left - 1, low)
                                     : variable,
                    text);
        left = low;
    }
}
