// What a file is for, beyond its workload: a Python module, a place to stop, or a program.
#include "driver/plan/shape.h"
#include "pyglue/module.h"

#include <string.h>

const char *plan_marker(const struct plan *plan, size_t index)
{
    if (index < plan_files(plan))
        return NULL;
    return index == plan_files(plan) ? "begin_break_here" : "break_here";
}

bool plan_is_importable(const struct plan *plan, size_t index)
{
    return !plan->spec.no_python && (index < plan->summary.modules || plan_marker(plan, index));
}

struct fragment *plan_fragment(const struct plan *plan, const struct library *library,
                               enum binding_time binding, struct arena *arena)
{
    struct fragment *fragment = fragment_new(arena, &plan->workload, library, binding);
    size_t index = (size_t)(library - plan->workload.libraries);
    if (plan_marker(plan, index))
        add_marker_module(fragment, plan_marker(plan, index), plan->spec.free_threaded);
    else if (plan_is_importable(plan, index))
        add_entry_module(fragment, plan->spec.free_threaded);
    return fragment;
}

struct library *plan_program(const struct plan *plan, const char *name, bool big,
                             struct arena *arena)
{
    enum { BIG_FUNCTIONS = 100 };
    struct library *program = ARENA_RAW(arena, struct library, 1);
    library_init(program, name, plan->spec.seed, arena);
    program->file_name = name;
    program->stripped = plan->workload.libraries->stripped;
    program->linkage = shape_program(plan, arena);
    stpcpy(program->name, "main");
    library_set_names(program, NAMES_C, 0);
    if (big) {
        program->functions = BIG_FUNCTIONS;
        program->bulk.code = BIG_CODE_SIZE;
    }
    return program;
}
