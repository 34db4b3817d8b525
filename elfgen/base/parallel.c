#include "elfgen/base/parallel.h"

#include "elfgen/base/memory.h"
#include "elfgen/base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Tasks keep their bulk in arenas. Small stacks let many workers start under `ulimit -v`.
enum { STACK_SIZE = 512 << 10, MOST_CPUS = 1 << 14 };

struct loop {
    parallel_task *task;
    void *context;
    size_t items;
    struct error *error;
    atomic_size_t next_item;
    atomic_uint next_worker;
    atomic_bool failed;
};

static void *work(void *argument)
{
    struct loop *loop = argument;
    unsigned worker = loop->next_worker++;
    struct error error;
    for (size_t item; !loop->failed && (item = loop->next_item++) < loop->items;)
        if (!loop->task(loop->context, item, worker, &error) &&
            !atomic_exchange(&loop->failed, true))
            *loop->error = error;
    return NULL;
}

static _Atomic uint64_t parallel_nanoseconds;

double seconds_in_parallel(void)
{
    return (double)parallel_nanoseconds / 1e9;
}

bool parallel_for(unsigned workers, size_t items, parallel_task *task, void *context,
                  struct error *error)
{
    struct loop loop = {.task = task, .context = context, .items = items, .error = error};
    double start = seconds_now();
    size_t wanted = excess(min_u64(workers, items), 1), started = 0;
    pthread_t *threads = must_calloc(wanted, sizeof *threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (started < wanted && pthread_create(&threads[started], &attributes, work, &loop) == 0)
        started++;
    pthread_attr_destroy(&attributes);

    work(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    if (items > 1)
        parallel_nanoseconds += (uint64_t)((seconds_now() - start) * 1e9);
    return !loop.failed;
}

// A container's share, from cgroup v2's "QUOTA PERIOD"; the quota reads "max" where there is none.
static uint64_t quota_cores(void)
{
    char line[64] = "", *rest;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    uint64_t quota = strtoull(line, &rest, 10), period = strtoull(rest, NULL, 10);
    return quota && period ? divide_up(quota, period) : MOST_CPUS;
}

unsigned usable_cores(void)
{
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (unsigned)min_u64((uint64_t)CPU_COUNT_S(sizeof allowed, allowed), quota_cores());
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
