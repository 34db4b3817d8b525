#include "tests/hosts/fresh.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void fresh_add(struct fresh *fresh, const char *path, int seconds)
{
    pthread_mutex_lock(&lock);
    uint32_t number;
    if (!name_table_find(&fresh->paths, path, &number)) {
        number = name_table_intern(&fresh->paths, &fresh->arena,
                                   arena_format(&fresh->arena, "%s", path), fresh->until.count);
        *VECTOR_PUSH(&fresh->arena, fresh->until) = 0;
    }
    fresh->until.items[number] = time(NULL) + seconds;
    pthread_mutex_unlock(&lock);
}

bool fresh_has(const struct fresh *fresh, const char *path)
{
    pthread_mutex_lock(&lock);
    uint32_t number;
    bool has =
        name_table_find(&fresh->paths, path, &number) && time(NULL) < fresh->until.items[number];
    pthread_mutex_unlock(&lock);
    return has;
}
