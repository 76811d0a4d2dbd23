// A job file, read and checked, with the program and the network that it names.
#pragma once

#include "codegen/codegen.h"
#include "job/stored_plan.h"
#include "planner/planner.h"

// What happens to a packet that leaves the network before its segments are finished.
typedef enum { UNFINISHED_UNSTATED, UNFINISHED_DROP, UNFINISHED_FORWARD } Unfinished;

// One end of a link between switches.
typedef struct {
    int port, peer, peer_port;
    bool is_assigned; // the topology gave none, so p4span chose it
} FabricPort;

typedef VEC(FabricPort) FabricPorts;

typedef struct {
    int port;
    const char *mac, *ip;
} LabHost;

typedef VEC(LabHost) LabHosts;

// The ids of a program's segments start at this many times its id less 1, so that they stay as they
// are while other programs come and go.
enum { SEGMENT_IDS_PER_PROGRAM = 1000 };

typedef struct {
    json_t *json; // its item of "programs"; NULL in a job without that
    const char *name;
    int id; // from 1 to MAX_PROGRAMS: an admitted packet has bit id - 1 of the header's program id
    int segment_offset; // what was added to the ids that its own file gives its segments
    Bits segments;
    Traffic traffic;
    Unfinished unfinished;
    int model_stages; // the "stages" that p4span chose for its model, or 0
    Resources share;  // by resource, the fraction of each switch that it may take; all if unlisted
    ModelVersion model;
    AutoCuts auto_cuts;
} JobProgram;

typedef struct {
    const JsonDocument *document;
    Files files;
    Strings inputs;        // the names of the files that the job file led to
    size_t selected_count; // how many switches its selectors have named, with repeats

    Segments segments;
    const Topology *topology;
    Resources *capacity;      // by node
    VEC(JobProgram) programs; // one, unless the job has "programs"
    Traffic traffic; // with several programs, all their flows and the least of their `min_switches`
    const StoredPlan *previous; // NULL if the job has none
    const StoredPlan *deployed; // as given to job_read_deployed, or NULL
    // As in Problem, and zero where the job does not state them.
    Bits *barred;
    double *latency;
    int max_hops, max_header_bytes;
    const FailureKind *survives;
    bool is_best_effort;
    Weights weights;
    double time_limit, gap;
    bool verifies, writes_p4runtime;
    const char *cut_advice; // as in Problem
    Strings notes;          // sentences on what p4span decided for the user

    // NULL for a job that lists "segments", and the rest is then unset.
    const Slicing *slicing;    // what the slicings of all the software have in common
    const Software **software; // by node; NULL for a passive one
    P4Commands *forwarding;    // by node
    FabricPorts *ports;        // by node, in order of port
    FabricPorts *gateways;     // the same, for the links that leave the network on host ports
    LabHosts *hosts;           // by node, if p4span made a lab's entries; otherwise NULL
    int cpu_port;
    FileList
        auto_marked; // the files that automatic slicing cut, with markers on lines of their own
} Job;

// File names start at `folder`. With NULL there, the job reads only the files that it supplies.
MUST_CHECK const Job *job_read(Arena *arena, const Source *source, const char *folder,
                               Strings controllers, Diagnostics *diagnostics);
// The same, for a job that is to be held against a plan: automatic slicing keeps that plan's cuts.
MUST_CHECK const Job *job_read_deployed(Arena *arena, const Source *source, const char *folder,
                                        Strings controllers, const StoredPlan *deployed,
                                        Diagnostics *diagnostics);
// The part of job_read that opens no file: the top-level keys, the plain settings and "files".
MUST_CHECK Job *job_read_outline(Arena *arena, const JsonDocument *document,
                                 Diagnostics *diagnostics);
// For a job that was read from the disk: its own file, and those that it led to.
Strings job_input_paths(Arena *arena, const Job *job);

// Where the job file has a top-level key, or where the file starts if it lacks the key.
Place job_key_place(const Job *job, const char *key);
static inline bool job_lists_programs(const Job *job) {
    return job->programs.count && job->programs.at->json;
}
// "traffic", or "paths" for a job that has only those, or "programs".
const char *traffic_key(const Job *job);
// By node: the first node with the same software, which may be itself; -1 for one that has none.
const int *job_first_with_software(Arena *arena, const Job *job);
// What each switch keeps of a resource for the header; the job's `capacity` is what is left.
double job_reserved(const Job *job, const char *resource);
// "drop" or "forward".
const char *unfinished_name(Unfinished unfinished);
