// What one client's mount does: each request passes through to a folder, by way of the queue.
#pragma once

#include "tests/hosts/fresh.h"

#define FUSE_USE_VERSION 31
#include <fuse.h>
#include <stdbool.h>

// The private data of a mount.
struct client {
    const char *name;
    int folder;
    bool coherent;
    struct fresh fresh;
};

extern const struct fuse_operations operations;
