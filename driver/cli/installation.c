#include "driver/cli/installation.h"

#include "driver/mpi/runtime.h"
#include "elfgen/base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool check_installed(const char *path, struct error *error)
{
    return access(path, R_OK) == 0 ||
           fail(error,
                "cannot read %.800s: %s; keep lib/ beside the bin/ that holds dsoforge, or run "
                "make again",
                path, strerror(errno));
}

bool installation_load(struct installation *installation, struct error *error)
{
    *installation = (struct installation){0};
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return fail_errno(error, errno, "cannot find this program through /proc/self/exe");

    const char *prefix = dirname(dirname(program));
    installation->runtime = must_format("%s/lib/dsoforge/" RUNTIME_LIBRARY, prefix);
    char *description = must_format("%s/lib/dsoforge/python.conf", prefix);
    bool ok = check_installed(installation->runtime, error) &&
              check_installed(description, error) &&
              interpreter_load(&installation->python, description, error);
    free(description);
    return ok;
}

void installation_free(struct installation *installation)
{
    free(installation->runtime);
    interpreter_free(&installation->python);
}
