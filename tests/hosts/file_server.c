// Stands in for a shared file system: serves FOLDER at each MOUNT, through one queue that logs and
// delays every request. A mount is one client with its own caches, named by its last component.
//
//     file_server FOLDER LOG MICROSECONDS cached|coherent MOUNT...
//
// It prints a line once all are mounted, and runs until it is killed.
#include "elfgen/base/memory.h"
#include "tests/hosts/operations.h"
#include "tests/hosts/queue.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void *serve_mount(void *mount)
{
    fuse_loop_mt(mount, false);
    return NULL;
}

static void start_mount(const char *path, int folder, bool coherent)
{
    struct client *client = must_malloc(sizeof *client);
    *client = (struct client){.name = basename(path), .folder = folder, .coherent = coherent};
    // The kernel checks permissions from the attributes that it has, and asks nothing more.
    char *words[] = {"file_server", "-odefault_permissions"};
    struct fuse_args arguments = FUSE_ARGS_INIT(COUNT_OF(words), words);
    struct fuse *mount = fuse_new(&arguments, &operations, sizeof operations, client);
    fuse_opt_free_args(&arguments);
    pthread_t thread;
    if (!mount || fuse_mount(mount, path) || pthread_create(&thread, NULL, serve_mount, mount))
        errx(1, "cannot mount %s; it takes access to /dev/fuse", path);
}

// Every library that any client has mapped is an open file here.
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int main(int argc, char **argv)
{
    if (argc < 6)
        errx(2, "usage: file_server FOLDER LOG MICROSECONDS cached|coherent MOUNT...");
    int folder = open(argv[1], O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        err(1, "cannot open %s", argv[1]);
    if (!queue_open(argv[2], strtoull(argv[3], NULL, 10)))
        err(1, "cannot create %s", argv[2]);
    allow_many_files();
    umask(0);
    // By default each sleep may last 50 us longer than was asked.
    prctl(PR_SET_TIMERSLACK, 1);
    for (int i = 5; i < argc; i++)
        start_mount(argv[i], folder, strcmp(argv[4], "coherent") == 0);
    puts("mounted");
    fflush(stdout);
    for (;;)
        pause();
}
