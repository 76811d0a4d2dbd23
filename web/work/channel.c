// On the wire: the message's size, then for each file its name, a NUL, its size, its bytes, a NUL.
#include "web/work/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "job/disk.h"

bool channel_send(int channel, const File *files, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(files[i].name) + 1 + sizeof size + files[i].length + 1;
    Arena *scratch = arena_create();
    char *message = arena_allocate(scratch, sizeof size + size, 1);
    char *end = mempcpy(message, &size, sizeof size);
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(stpcpy(end, files[i].name) + 1, &files[i].length, sizeof size);
        end = (char *)mempcpy(end, files[i].bytes, files[i].length) + 1;
    }
    bool is_sent = disk_write_all(channel, message, end - message);
    arena_destroy(scratch);
    return is_sent;
}

static bool receive_exactly(int channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(channel, (char *)bytes + done, size - done, 0));
        if (got <= 0)
            return false;
        done += got;
    }
    return true;
}

FileList channel_receive(Arena *arena, int channel) {
    FileList files = {0};
    size_t size;
    if (!receive_exactly(channel, &size, sizeof size))
        return files;
    char *message = arena_allocate(arena, size, 1);
    if (!receive_exactly(channel, message, size))
        return files;
    for (const char *at = message; at < message + size;) {
        File file = {.name = at};
        at += strlen(at) + 1;
        memcpy(&file.length, at, sizeof size);
        file.bytes = at + sizeof size;
        at = file.bytes + file.length + 1;
        PUSH(arena, &files, file);
    }
    return files;
}
