#include "web/store/events.h"

#include <math.h>
#include <sys/eventfd.h>
#include <unistd.h>

void events_announce(Events *events, const char *topic) {
    pthread_mutex_lock(&events->lock);
    for (const Watch *watch = events->watches; watch; watch = watch->next)
        if (!topic || string_equal(topic, watch->topic))
            eventfd_write(watch->bell, 1);
    pthread_mutex_unlock(&events->lock);
}

void watch_start(Watch *watch, Events *events, const char *topic) {
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_lock(&events->lock);
    *watch = (Watch){events, topic, bell, events->watches};
    events->watches = watch;
    pthread_mutex_unlock(&events->lock);
}

void watch_stop(Watch *watch) {
    pthread_mutex_lock(&watch->events->lock);
    Watch **link = &watch->events->watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    pthread_mutex_unlock(&watch->events->lock);
    close(watch->bell);
}

Waking watch_wait(const Watch *watch, const struct pollfd *other, double seconds) {
    struct pollfd polled[] = {{.fd = watch ? watch->bell : -1, .events = POLLIN},
                              other ? *other : (struct pollfd){.fd = -1}};
    if (poll(polled, COUNT_OF(polled), (int)ceil(MAX(seconds, 0) * 1000)) <= 0)
        return WOKEN_BY_TIME;
    if (polled[1].revents)
        return WOKEN_BY_OTHER;
    eventfd_read(polled[0].fd, &(eventfd_t){0});
    return WOKEN_BY_EVENT;
}
