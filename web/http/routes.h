// The API. A route is one function, a row in routes.c and an entry in openapi.json.
#pragma once

#include "web/http/request.h"

typedef struct {
    const char *method;
    const char *pattern; // {id} stands for one step of the path, and {path} for all the rest
    Reply (*handle)(Request *request);
    bool is_public;            // it needs no token
    const char *parameters[3]; // of its query; NULL ends them
} Route;

// Finds the route and sets the request's `id` and `rest`, or refuses the request.
Reply route_find(Request *request, const Route **route);
// Refuses a parameter that the route would ignore, since the client counts on it.
Reply route_check_query(Request *request, const Route *route);

Reply submit_job(Request *request);
Reply list_jobs(Request *request);
Reply show_job(Request *request);
Reply delete_job(Request *request);
Reply send_job_text(Request *request);
Reply send_plan(Request *request);
Reply send_bundle(Request *request);
Reply send_bundle_file(Request *request);
Reply send_job_topology(Request *request);
Reply send_frontier(Request *request);

Reply check_job(Request *request);
Reply send_diff(Request *request);

Reply store_topology(Request *request);
Reply list_topologies(Request *request);
Reply send_topology(Request *request);
Reply delete_topology(Request *request);

Reply send_metrics(Request *request);
