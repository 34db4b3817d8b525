#include "driver/plan/roster.h"

#include "elfgen/base/name_table.h"
#include "elfgen/base/version.h"
#include "pyglue/module.h"

#include <stdio.h>
#include <string.h>

// Without FILES, a set is a scale model of the llnl preset, with libraries of the same size.
static void count_files(const struct spec *spec, struct plan_summary *summary)
{
    const struct spec llnl = spec_preset(PRESET_LLNL);
    uint64_t files = spec->files, utilities = spec->utilities == UNSET ? 0 : spec->utilities;
    if (files == UNSET) {
        files = llnl.files;
        for (int kind = 0; kind < SIZE_CLASSES; kind++)
            if (spec->targets.of[kind] && spec->targets.of[kind] != UNSET)
                files = min_u64(files,
                                scaled(llnl.files, spec->targets.of[kind], llnl.targets.of[kind]));
        if (spec->utilities == UNSET)
            utilities = scaled(files, llnl.utilities, llnl.files);
        files = max_u64(files, utilities + 1);
    }
    summary->modules = (uint32_t)(files - utilities);
    summary->utilities = (uint32_t)utilities;
}

// Every field that decides the bytes, and the version that writes them.
static uint64_t identity_of(const struct spec *spec)
{
    uint64_t key = gnu_hash(GNU_HASH_SEED, DSOFORGE_VERSION, sizeof DSOFORGE_VERSION);
    for (const struct field *field = spec_fields; field->option; field++) {
        if (field->type == FIELD_FLAG)
            key = keyed(key, *(const bool *)field_of(field, spec));
        else if (field->type != FIELD_TEXT)
            key = keyed(key, *(const uint64_t *)field_of(field, spec));
    }
    return keyed(key, spec->free_threaded);
}

static struct library *add_library(struct plan *plan, const char *name)
{
    const struct spec *spec = &plan->spec;
    struct library *library = &plan->workload.libraries[plan->workload.count++];
    library_init(library, name, spec->seed, &plan->arena);
    library->stripped = spec->targets.of[SIZE_SYMTAB] == 0 || spec->targets.of[SIZE_STRTAB] == 0;
    library->linkage.run_path = "$ORIGIN";
    return library;
}

static struct library *add_numbered(struct plan *plan, const char *kind, uint32_t number)
{
    char name[sizeof plan->workload.libraries->name];
    snprintf(name, sizeof name, "lib%s%u", kind, number);
    return add_library(plan, name);
}

void roster_create(struct plan *plan)
{
    const struct spec *spec = &plan->spec;
    struct workload *workload = &plan->workload;
    count_files(spec, &plan->summary);
    uint32_t modules = plan->summary.modules, files = plan_files(plan);
    workload->libraries = ARENA_RAW(&plan->arena, struct library, files + 2);
    workload->depth = (uint32_t)spec->depth;
    workload->print = spec->print;
    workload->identity = identity_of(spec);
    library_init(&workload->shared, "shared", spec->seed, &plan->arena);

    uint32_t *all = ARENA_RAW(&plan->arena, uint32_t, files + 2);
    for (uint32_t i = 0; i < files + 2; i++)
        all[i] = i;
    plan->everyone = all;
    for (uint32_t i = 0; i < modules; i++) {
        struct library *module = add_numbered(plan, "module", i);
        module->needs = all + modules;
        module->need_count = plan->summary.utilities;
        module->functions_import = module->need_count > 0;
        module->has_entry = true;
        module->has_extern = spec->extern_calls;
        module->predecessor = spec->extern_calls && i ? i - 1 : NONE;
    }
    for (uint32_t i = 0; i < plan->summary.utilities; i++)
        add_numbered(plan, "utility", i);
    struct library *begin = add_library(plan, "libmodulebegin");
    begin->needs = all;
    begin->need_count = modules;
    add_library(plan, "libmodulefinal");
}

bool roster_is_open(const struct plan *plan)
{
    return plan->spec.functions == UNSET ||
           (plan->summary.utilities && plan->spec.utility_functions == UNSET);
}

// From a half to one and a half. Each library has a partner that is as far off the other way, so
// the mean is exact without any count leaving that range.
static uint64_t weight_of(const struct library *group, uint32_t count, uint32_t index)
{
    enum { ONE = 1 << 16 };
    uint32_t partner = count - 1 - index;
    if (index == partner)
        return ONE;
    uint64_t weight = ONE / 2 + below(library_key(&group[min_u64(index, partner)], FOR_COUNT), ONE);
    return index < partner ? weight : UINT64_C(2) * ONE - weight;
}

static uint64_t deal_functions(struct library *group, uint32_t count, uint64_t given, uint64_t mean)
{
    uint64_t total = given == UNSET ? mean * count / MEAN_UNIT : given * count;
    // Two make the shortest chain that is one.
    uint32_t least = total >= UINT64_C(2) * count ? 2 : 1;
    struct dealer dealer = {.amount = total - (uint64_t)least * count};
    for (uint32_t i = 0; i < count; i++)
        dealer.weight += weight_of(group, count, i);
    for (uint32_t i = 0; i < count; i++)
        group[i].exported = group[i].functions =
            least + (uint32_t)deal(&dealer, weight_of(group, count, i));
    return total;
}

// Pynamic draws a callee for each function and so draws some twice. This is how many different
// ones to expect, to second order.
static uint64_t different_draws(uint64_t draws, uint64_t pool)
{
    return divide_up(2 * draws * pool, 2 * pool + draws);
}

void roster_populate(struct plan *plan, uint64_t mean)
{
    const struct spec *spec = &plan->spec;
    struct plan_summary *summary = &plan->summary;
    struct library *libraries = plan->workload.libraries;
    summary->module_functions = deal_functions(libraries, summary->modules, spec->functions, mean);
    summary->utility_functions = deal_functions(libraries + summary->modules, summary->utilities,
                                                spec->utility_functions, mean);
    uint64_t capacity = import_capacity(&plan->workload, libraries->needs, libraries->need_count);
    uint32_t name_length = spec->name_length == UNSET ? 0 : (uint32_t)spec->name_length;
    for (struct library *library = libraries; library < libraries + plan_files(plan); library++) {
        if (library->functions_import)
            library->imports = (uint32_t)min_u64(
                capacity, different_draws(library->functions, summary->utility_functions));
        library_set_names(library, NAMES_C, name_length);
    }
}

// The figures are those of Pynamic's standard set, built by gcc 12. A function that calls into a
// utility is longer, and brings its callee's name and a variable named after it into the debug
// data.
uint64_t natural_code_size(const struct library *library)
{
    return (uint64_t)library_bodies(library) * (library->functions_import ? 196 : 161);
}

uint64_t natural_debug_size(const struct library *library, uint64_t function_names)
{
    uint64_t functions = library_bodies(library);
    return library->functions_import ? 412 * functions + scaled(function_names, 405, 100)
                                     : 331 * functions + scaled(function_names, 191, 100);
}

struct fragment *plan_fragment(const struct plan *plan, const struct library *library,
                               enum binding_time binding, struct arena *arena)
{
    struct fragment *fragment = fragment_new(arena, &plan->workload, library, binding);
    uint32_t index = (uint32_t)(library - plan->workload.libraries), files = plan_files(plan);
    if (index < plan->summary.modules)
        add_entry_module(fragment, plan->spec.free_threaded);
    else if (index >= files)
        add_marker_module(fragment, index == files ? "begin_break_here" : "break_here",
                          plan->spec.free_threaded);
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
    program->linkage.run_path = "$ORIGIN";
    stpcpy(program->name, "main");
    library_set_names(program, NAMES_C, 0);
    if (big) {
        program->functions = BIG_FUNCTIONS;
        program->bulk.code = BIG_CODE_SIZE;
    }
    return program;
}
