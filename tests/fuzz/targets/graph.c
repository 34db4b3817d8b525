// A graph file, and the plan for it.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    plan_arguments((char *[]){"--dry-run", "--graph", input_path(bytes, size), NULL});
    return 0;
}
