// gen's command line, and the plan for it.
#include "elfgen/base/memory.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    // A word may name a file to read, which must not be a device or the terminal.
    if (memchr(bytes, '/', size) || !freopen("/dev/null", "r", stdin))
        return 0;
    char *text = input_text(bytes, size), *rest = text;
    char **words = must_calloc(size + 3, sizeof *words);
    words[0] = "--dry-run";
    for (char **word = words + 1; rest && *rest; word++)
        *word = strsep(&rest, " \n");
    plan_arguments(words);
    free(words);
    free(text);
    return 0;
}
