// What the control plane has set. It never changes once it is built, so copies of a switch share
// it.
#pragma once

#include "p4lib/control_plane/multicast.h"
#include "p4lib/interpret/code.h"

// The cells of a register, counter or meter that have been written.
typedef struct {
    Map offsets; // from an index to where its words start
    Words words;
} Cells;

enum { COUNTER_PACKETS, COUNTER_BYTES, COUNTER_WORDS };

// A meter's cell is two of these: the committed rate, then the peak.
typedef struct {
    double rate; // a microsecond
    Word burst, spent, granted;
} Bucket;

enum { METER_WORDS = 2 * sizeof(Bucket) / sizeof(Word) };

// Stands for every cell that has none of its own.
#define ALL_CELLS UINT64_MAX

// The entries that have one mask.
typedef struct {
    const Word *mask;
    int best;
    size_t count;
    Map chains; // from a masked key to the best entry that has it
} MaskGroup;

typedef VEC(const P4Command *) History;

typedef struct {
    History history; // the commands that made it
    Entries entries;
    Entry otherwise;
    VEC(MaskGroup) masks; // by their best entries
    int *next;            // the next best entry in each one's chain, or -1
    VEC(Choice) members;  // of a profile
    VEC(Ints) groups;
    Cells cells;
} Contents;

typedef struct {
    int64_t id;
    int port, group; // one of them is -1
} MirrorSession;

typedef struct {
    Contents *contents; // by object
    History history;    // the commands that made the rest
    P4Multicast multicast;
    VEC(MirrorSession) sessions;
} Settings;

// Those of `earlier`, which may be NULL, followed by the commands. Only the objects that the
// commands name are built again.
MUST_CHECK const Settings *settings_build(Arena *arena, const Code *code, const Settings *earlier,
                                          const P4Commands *commands, Diagnostics *diagnostics);
// NULL if there is none.
const MirrorSession *settings_session(const Settings *settings, int64_t id);

void contents_index(Arena *arena, const Table *table, Contents *contents);
// The entry that wins, or -1. `scratch` has room for a key.
int contents_find(const Table *table, const Contents *contents, const Word *key, Word *scratch);

Word *cells_find(const Cells *cells, Word index);
Word *cells_add(Arena *arena, Cells *cells, Word index, const Word *initial, int words);
