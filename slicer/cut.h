// Where a program is cut: all that a code generator needs to rewrite it for one switch.
// A `value` is an index into Cut.values, or NONE.
#pragma once

#include "p4lib/queries.h"
#include "slicer/slicer.h"

enum { NONE = -1 };

// A variable of the user's, spelled as code at that point names it.
typedef struct {
    const char *name;
    const P4Type *type;
    bool is_validity; // of the header `name`
} Variable;

// A copy between a variable and the carried value that stands for it.
typedef struct {
    Variable variable;
    int value;
} Transfer;

typedef VEC(Transfer) Transfers;

// Whole statements that are neighbours in the text.
typedef struct {
    P4Range range;
    bool is_bare;         // the body of an `if` or `else`, without braces
    const char *metadata; // the name of the program's metadata there; NULL below a Descent
} Stretch;

// Code that runs when its segment does: a marked region, or the condition of an unmarked `if` that
// holds only marked code and tests what a segment computed.
typedef struct {
    int segment;
    Stretch stretch;
    const P4Expr *condition; // NULL for a region
    int outcome;             // the value that keeps the condition's result
    P4Decls outliving;       // declared in the region and used after it
    VEC(Variable) saved;     // overwritten by the loads, and put back afterwards
    Transfers loads, stores;
    int reached;     // as its site's
    Ints skipped_by; // values that say that an earlier segment returned or exited
    P4Stmts jumps;   // the stores and restores must come before these too
    int leaves_by;   // the value that says so of this region
} Part;

// The place of parts that may run after the first switch.
typedef struct {
    Stretch stretch;
    Bits segments;
    Transfers captures; // the first switch makes them here
    int reached;        // the value that says that the first switch got here
    // A later switch may not take the same way here, so the code moves to just after this
    // statement. NULL if it stays.
    const Stretch *moves_after;
} Site;

// An application of a control that has parts in it, but cannot write the whole metadata.
typedef struct {
    const P4Expr *call;
    const char *metadata; // the caller's, as in a Stretch
} Descent;

typedef VEC(Descent) Descents;

// A statement that extracts or emits the Ethernet header.
typedef struct {
    const P4Stmt *statement;
    const char *packet, *headers; // `headers` is the struct that holds the Ethernet header
    const char *metadata;         // NULL if the program's metadata has no name there
    const char *standard;         // NULL if the standard metadata has no name there
} EthernetUse;

typedef struct {
    const P4Field *field;    // the Ethernet header, in `holder`
    const P4Decl *holder;    // a struct
    const char *holder_path; // from the program's headers: "" or ".outer"
    const P4Field *type;     // the EtherType; NULL if the header ends with the addresses
    bool type_is_copied;     // the program sets it from a field or variable, as when it pops a tag
    VEC(EthernetUse) extracts, emits;
    Strings emitted_before; // paths of the headers that, if valid, come before it on the wire
} Ethernet;

// The program's own header for one version of IP.
typedef struct {
    const char *path; // from the program's headers; NULL if it does not parse that version
    const P4Type *type;
    bool protocol_is_written;
} IpHeader;

typedef struct {
    IpHeader by_version[2]; // as in slicer/ip.h
} IpHeaders;

// TNA's egress, with its own parser, deparser and metadata.
typedef struct {
    const P4Decl *parser, *control, *deparser, *metadata;
    Ethernet ethernet;     // all zero if the parser takes nothing from the frame
    const P4Stmt *prelude; // the parser's own statement that takes the intrinsic metadata, or NULL
    P4Stmts exits;         // those after which the packet is still sent
    bool is_bypassed;      // ingress may skip it, and it does nothing
} SecondPass;

// A field of the metadata that only segments use, so it can travel as it is, without the value's
// captures, loads and stores. Its name is the path from the metadata: ".vote".
typedef struct {
    Variable variable;
    int value;
    // It cannot simply lie in the header: the parser sets it, or it is summed and does not fill
    // whole bytes, which Tofino allows only in a container of its own.
    bool is_copied;
} Resident;

// A field of the metadata that segments write, and that Tofino's compiler might put in one
// container with others: it does not fill whole bytes, or is small and a table or a branch sets it.
typedef struct {
    const char *path; // as a Resident's name
    Bits writers;
} SmallField;

typedef struct Cut {
    const P4Decl *ingress, *deparser, *metadata;
    const P4Decl *egress;     // NULL for TNA
    const SecondPass *second; // NULL for v1model
    Ethernet ethernet;
    const IpHeaders *ip;      // NULL unless the header must travel inside IP
    VEC(CarriedValue) values; // also those that only one segment uses
    VEC(Part) parts;          // in order of execution
    VEC(Site) sites;
    Descents descents;
    VEC(Resident) residents; // in order of value
    VEC(SmallField) small_fields;
    P4Stmts exits; // from the last control before the deparser, with the packet still to be sent
    VEC(const P4Decl *) roaming; // tables and state that a later switch may use for the first
    bool reads_packet_length;
    P4Exprs cpu_ports; // constant ports on which packets do not start with their Ethernet header
} Cut;

// The members of an `error` or a plain enum, as code names them. Such a value travels as its
// index here. Empty for any other type.
Strings cut_named_values(Arena *arena, const P4Program *program, const P4Type *type);
// The resident that stands for the value, or NULL.
const Resident *cut_resident(const Cut *cut, int value);
