// A model, or a manifest given as one, and the plan for it.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    plan_arguments((char *[]){"--dry-run", "--model", input_path(bytes, size), NULL});
    return 0;
}
