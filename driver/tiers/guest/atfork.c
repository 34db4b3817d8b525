#include "driver/tiers/guest/atfork.h"

#include <dlfcn.h>
#include <pthread.h>

typedef void handler(void);

static int register_next(const struct fork_handlers *handlers, void *owner)
{
    int (*next)(handler *, handler *, handler *, void *) = dlsym(RTLD_NEXT, "__register_atfork");
    return next(handlers->before, handlers->in_parent, handlers->in_child, owner);
}

static void register_ours(void)
{
    register_next(&heap_fork_handlers, NULL);
}

void fork_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_ours);
}

static bool has_next_malloc(const Dl_info *library)
{
    Dl_info next;
    return dladdr(dlsym(RTLD_NEXT, "malloc"), &next) && next.dli_fbase == library->dli_fbase;
}

// What pthread_atfork calls. The heap rests on the next malloc, whose handlers therefore go first.
__attribute__((visibility("default"))) int __register_atfork(handler *before, handler *in_parent,
                                                             handler *in_child, void *owner)
{
    struct fork_handlers handlers = {before, in_parent, in_child};
    Dl_info library;
    bool known = before && dladdr(before, &library);
    if (!known || !has_next_malloc(&library))
        fork_prepare();
    return known && heap_adopts(&handlers, library.dli_fname) ? 0 : register_next(&handlers, owner);
}
