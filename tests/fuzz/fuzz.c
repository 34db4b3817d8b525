#include "tests/fuzz/fuzz.h"

#include "driver/cli/gen_options.h"
#include "driver/plan/model.h"

#include <sys/mman.h>
#include <unistd.h>

char *input_path(const uint8_t *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    bool written =
        ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, size, 0) == (ssize_t)size;
    assert(written);
    return path;
}

FILE *input_stream(const uint8_t *bytes, size_t size)
{
    FILE *stream = fopen(input_path(bytes, size), "re");
    assert(stream);
    return stream;
}

char *input_text(const uint8_t *bytes, size_t size)
{
    return memcpy(must_calloc(size + 1, 1), bytes, size);
}

bool explained(bool ok, const struct error *error)
{
    assert(ok || *error->message);
    return ok;
}

// The solver's time follows the number of libraries, which it derives from sizes if it is not told.
static bool is_small(const struct spec *spec)
{
    enum { FEW_FILES = 40, FEW_BYTES = 50 << 20 };
    if (spec->model)
        return model_scaled_libraries(spec->model, spec->scale) <= FEW_FILES;
    if (spec->files != UNSET)
        return spec->files <= FEW_FILES;
    for (int kind = 0; kind < SIZE_CLASSES; kind++)
        if (spec->targets.of[kind] != UNSET && spec->targets.of[kind] > FEW_BYTES)
            return false;
    return spec->utilities == UNSET || spec->utilities <= FEW_FILES;
}

static void check_targets(const struct plan *plan)
{
    for (int kind = 0; kind < SIZE_CLASSES; kind++) {
        uint64_t target = plan->spec.targets.of[kind], planned = plan->summary.sizes.of[kind];
        uint64_t slack = kind == SIZE_SYMTAB ? sizeof(Elf64_Sym) / 2 : 0;
        assert(target == UNSET || (planned <= target + slack && target <= planned + slack));
    }
}

void plan_arguments(char *const *words)
{
    struct gen_options options;
    struct plan plan = {0};
    struct error error = {0};
    bool parsed = explained(gen_options_parse(&options, words, &error), &error) && !options.help;
    options.spec.folder = "/set";
    if (parsed && is_small(&options.spec) &&
        explained(plan_solve(&plan, &options.spec, 1, &error), &error))
        check_targets(&plan);
    plan_free(&plan);
    gen_options_free(&options);
}
