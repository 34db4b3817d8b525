// What runs a set: the executables, the driver scripts and the run-time library.
#include "driver/build/builder.h"
#include "driver/mpi/runtime.h"
#include "elfgen/x86_64/assembler.h"
#include "pyglue/script.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PYMPI_SCRIPT "pynamic_driver.py"
#define MPI4PY_SCRIPT "pynamic_driver_mpi4py.py"

struct program {
    const char *name, *script;
    bool linked;
};

static const struct program programs[] = {
    {"pynamic-mpi4py", MPI4PY_SCRIPT, .linked = true},
    {"pynamic-pyMPI", PYMPI_SCRIPT, .linked = true},
    {"pyMPI", PYMPI_SCRIPT, .linked = false},
};

static struct library *describe(const struct builder *builder, const struct program *program,
                                struct arena *arena)
{
    const struct plan *plan = builder->plan;
    const char *python_folder = builder->request->python->library_folder;
    struct library *library = ARENA_RAW(arena, struct library, 1);
    library_init(library, program->name, plan->spec.seed, arena);
    library->file_name = program->name;
    library->linkage.run_path =
        *python_folder ? arena_join(arena, "$ORIGIN:", python_folder) : "$ORIGIN";
    if (program->linked) {
        uint32_t *all = ARENA_RAW(arena, uint32_t, plan->workload.count);
        for (uint32_t i = 0; i < plan->workload.count; i++)
            all[library->need_count++] = i;
        library->needs = all;
    }
    return library;
}

static void add_main(struct fragment *fragment, const struct interpreter *python,
                     const char *script)
{
    struct target main = asm_open(fragment, "main", STB_GLOBAL);
    asm_address(fragment, 2, fragment_string(fragment, python->executable));
    asm_address(fragment, 3, fragment_string(fragment, script));
    asm_constant(fragment, 4, 0);
    asm_call(fragment, fragment_label(fragment, RUNTIME_MAIN));
    asm_close(fragment, main);
    asm_start(fragment, main);
    // The order of Pynamic's own link line, which is the order of every lookup.
    fragment->first_need = python->soname;
    fragment->last_need = RUNTIME_LIBRARY;
}

static bool write_program(struct builder *builder, const struct program *program,
                          struct error *error)
{
    struct arena *arena = &builder->workers[0].arena;
    arena_reset(arena);
    struct fragment *fragment = fragment_new(arena, &builder->plan->workload,
                                             describe(builder, program, arena), BOUND_BY_LOADER);
    add_main(fragment, builder->request->python, program->script);
    struct image *image = image_new(arena, &fragment, 1);
    return image_lay_out(image, error) &&
           write_image(builder, ALL_WORKERS, image,
                       add_file(builder, program->name, ROLE_EXECUTABLE), error);
}

static bool write_scripts(struct builder *builder, struct error *error)
{
    const struct plan *plan = builder->plan;
    struct script_module *modules = must_calloc(plan->summary.modules, sizeof *modules);
    for (uint32_t i = 0; i < plan->summary.modules; i++)
        modules[i] =
            (struct script_module){plan->workload.libraries[i].name, builder->checksums[i]};
    char *text =
        script_text(&(struct script){modules, plan->summary.modules, plan->spec.free_threaded});
    size_t size = strlen(text);
    bool ok =
        write_bytes(builder, text, size, add_file(builder, PYMPI_SCRIPT, ROLE_SUPPORT), error) &&
        write_bytes(builder, text, size, add_file(builder, MPI4PY_SCRIPT, ROLE_SUPPORT), error);
    free(text);
    free(modules);
    return ok;
}

static bool copy_runtime(struct builder *builder, struct error *error)
{
    const char *path = builder->request->runtime;
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, errno, "cannot read %s", path);
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = arena_raw(&builder->workers[0].arena, size);
    errno = EIO;
    bool ok = (size && read(descriptor, bytes, size) == (ssize_t)size) ||
              fail_errno(error, errno, "cannot read %s", path);
    close(descriptor);
    return ok && write_bytes(builder, bytes, size, add_file(builder, RUNTIME_LIBRARY, ROLE_SUPPORT),
                             error);
}

bool write_programs(struct builder *builder, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (!write_program(builder, &programs[i], error))
            return false;
    return write_scripts(builder, error) && copy_runtime(builder, error);
}
