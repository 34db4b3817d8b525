// The paths whose attributes a client has had lately. A zeroed set is empty.
#pragma once

#include "elfgen/base/name_table.h"

#include <time.h>

struct fresh {
    struct arena arena;
    struct name_table paths;
    VECTOR(time_t) until;
};

void fresh_add(struct fresh *fresh, const char *path, int seconds);
bool fresh_has(const struct fresh *fresh, const char *path);
