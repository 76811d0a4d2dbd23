// The names by which the control plane knows a program's objects, as p4c gives them.
#pragma once

#include "p4lib/p4lib.h"

typedef enum {
    P4_OBJECT_TABLE,
    P4_OBJECT_ACTION,
    P4_OBJECT_PROFILE,
    P4_OBJECT_REGISTER,
    P4_OBJECT_COUNTER,
    P4_OBJECT_METER,
    P4_OBJECT_VALUE_SET,
} P4ObjectKind;

// A declaration inside a control makes one object for each instance of that control.
typedef struct P4Object {
    P4ObjectKind kind;
    const char *name;
    const P4Decl *decl;             // for a profile made in a table's property, the table
    VEC(struct P4Object *) actions; // of a table or profile
    struct P4Object *profile;       // of a table that has an `implementation`
    struct P4Object *members;       // the profile that a TNA selector was given
    VEC(const P4Decl *) tables;     // that use a profile
} P4Object;

typedef VEC(P4Object *) P4Objects;

// The objects that `main` reaches. p4c drops the others.
MUST_CHECK bool p4_list_objects(Arena *arena, const P4Program *program, P4Objects *objects,
                                Diagnostics *diagnostics);
// Whether `suffix` is the name, or what follows one of its dots.
bool p4_name_ends_with(const char *name, const char *suffix);
// What @name says, or `otherwise`.
const char *p4_local_name(Arena *arena, const P4Program *program, const P4Annotations *annotations,
                          const char *otherwise);
// Of what `decl` makes in the instance called `owner`, which is NULL at the top level.
const char *p4_full_name(Arena *arena, const P4Program *program, const char *owner,
                         const P4Decl *decl);
