// The description of a Python.
#include "pyglue/interpreter.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct interpreter python;
    struct error error = {0};
    if (explained(interpreter_load(&python, input_path(bytes, size), &error), &error))
        assert(*python.executable && *python.version && *python.soname && python.library_folder);
    interpreter_free(&python);
    return 0;
}
