#include "driver/mpi/runtime.h"

#include "driver/mpi/cpython.h"
#include "driver/mpi/crash.h"
#include "driver/mpi/job.h"
#include "driver/mpi/module.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const char *action, int code)
{
    fprintf(stderr, "dsoforge: cannot %s: %s\n", action, strerror(code));
    exit(EXIT_FAILURE);
}

static void add_builtins(const struct builtin_module *modules)
{
    for (; modules && modules->name; modules++)
        if (PyImport_AppendInittab(modules->name, modules->init) != 0)
            give_up("add the built-in modules", ENOMEM);
}

// The same folder as the loader's $ORIGIN, wherever the set has been moved.
static char *beside_executable(const char *name)
{
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable)
        give_up("find the set's folder through /proc/self/exe", errno);
    int folder_length = (int)(strrchr(executable, '/') - executable);
    char *path;
    if (asprintf(&path, "%.*s/%s", folder_length, executable, name) < 0)
        give_up("name the driver script", ENOMEM);
    free(executable);
    return path;
}

static bool is_time(const char *argument)
{
    return argument[strspn(argument, "0123456789.")] == '\0';
}

// Python finds its standard library from its first argument, so naming its own program there
// makes it ignore PATH. The rest is Python's usual command line.
static int run_python(const char *python, const char *script, int argc, char **argv)
{
    char **arguments = calloc(argc + 3, sizeof *arguments);
    if (!arguments)
        give_up("start Python", ENOMEM);
    int count = 0;
    arguments[count++] = (char *)python;
    if (script)
        arguments[count++] = (char *)script;
    for (int i = 1; i < argc; i++)
        arguments[count++] = argv[i];
    int status = Py_BytesMain(count, arguments);
    free(arguments);
    return status;
}

__attribute__((visibility("default"))) int dsoforge_main(int argc, char **argv, const char *python,
                                                         const char *default_script,
                                                         const struct builtin_module *modules)
{
    if (!job_join(&argc, &argv))
        return EXIT_FAILURE;
    crash_install_handlers();
    add_builtins(mpi_modules);
    add_builtins(modules);

    bool names_script = argc > 1 && !is_time(argv[1]);
    char *script = names_script ? NULL : beside_executable(default_script);
    int status = run_python(python, script, argc, argv);
    free(script);
    return status;
}
