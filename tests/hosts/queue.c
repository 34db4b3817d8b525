#include "tests/hosts/queue.h"

#include "elfgen/base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t service_time, busy_until;
static int log_file;

bool queue_open(const char *log_path, uint64_t microseconds_each)
{
    service_time = microseconds_each * 1000;
    log_file = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    return log_file >= 0;
}

// Turns are booked ahead, so a thread that wakes late does not hold up those behind it.
static void wait_for_turn(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
    pthread_mutex_lock(&lock);
    uint64_t end = busy_until = max_u64(busy_until, now) + service_time;
    pthread_mutex_unlock(&lock);
    time = (struct timespec){(time_t)(end / SECOND), (long)(end % SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

void queue_serve(const char *client, const char *kind, const char *path, uint64_t offset,
                 uint64_t bytes)
{
    char line[PATH_MAX + 256];
    int size = snprintf(line, sizeof line, "%.64s %s %" PRIu64 " %" PRIu64 " %.*s\n", client, kind,
                        offset, bytes, PATH_MAX, path);
    // A count with requests missing would flatter whatever is measured.
    if (write(log_file, line, (size_t)size) != size) {
        perror("file_server: cannot write the log");
        _exit(EXIT_FAILURE);
    }
    if (service_time)
        wait_for_turn();
}
