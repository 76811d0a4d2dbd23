// Wakes the threads that wait for a change in the store. An event is only a hint to look again:
// every waiter also looks now and then, so one that is missed costs time and nothing else.
#pragma once

#include <poll.h>
#include <pthread.h>

#include "base/base.h"

// The topic for "a job waits in the queue". That for "this job has ended" is the job's id.
#define TOPIC_QUEUE "queue"

typedef struct {
    pthread_mutex_t lock;
    struct Watch *watches;
} Events;

typedef struct Watch {
    Events *events;
    const char *topic;
    int bell; // an eventfd
    struct Watch *next;
} Watch;

// With NULL for the topic, wakes everyone.
void events_announce(Events *events, const char *topic);

// Start the watch before looking at the store, so that nothing falls between the two.
void watch_start(Watch *watch, Events *events, const char *topic);
void watch_stop(Watch *watch);

typedef enum { WOKEN_BY_TIME, WOKEN_BY_EVENT, WOKEN_BY_OTHER } Waking;

// Sleeps until an event on the topic, or on `other`. Either may be NULL.
Waking watch_wait(const Watch *watch, const struct pollfd *other, double seconds);
